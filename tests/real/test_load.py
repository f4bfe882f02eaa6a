"""`load` against the real servers, whose habits the stand-in of the quicker tests copies."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests import documents
from tests.commands.load.user import User, write
from tests.peers.adapter import PATIENCE, Adapter, eventually, free_port
from tests.peers.docling import Loopback
from tests.real import language_model
from tests.real.programs import wait_for_url
from tests.real.test_stack import lightrag_server

pytestmark = [pytest.mark.stack, pytest.mark.timeout(600)]

KEY = "SECRET-key"


class Server:
    """A LightRAG that can be restarted, with a model that can be made to wait."""

    def __init__(self, stack, version, folder, adapter):
        self.may_answer, self.is_asked = threading.Event(), threading.Event()
        self.may_answer.set()
        self.adapter, self.folder, port = adapter, folder, free_port()
        self.url = f"http://127.0.0.1:{port}"
        # Only 1.5.7 knows the limit, past which it answers 429.
        (folder / ".env").write_text(f"LIGHTRAG_API_KEY={KEY}\nMAX_PENDING_DOCUMENTS=6\n")
        model = stack.enter_context(Loopback(self._respond))
        self._launch = lambda: stack.enter_context(
            lightrag_server(version, folder, port, adapter, model)
        )
        self.start()

    def start(self):
        self.process = self._launch()
        wait_for_url(f"{self.url}/health")

    def _respond(self, request):
        self.is_asked.set()
        self.may_answer.wait(PATIENCE)
        language_model.respond(request)

    def rows(self):
        page = httpx.post(
            f"{self.url}/documents/paginated",
            json={"page_size": 200},
            headers={"X-API-Key": KEY},
            trust_env=False,
            timeout=PATIENCE,
        )
        return {row["file_path"]: row for row in page.json()["documents"]}

    def text_of(self, name):
        [store] = self.folder.rglob("kv_store_text_chunks.json")
        chunks = json.loads(store.read_text()).values()
        return " ".join(chunk["content"] for chunk in chunks if chunk["file_path"] == name)


@pytest.fixture(scope="module")
def adapter(tmp_path_factory):
    with Adapter(tmp_path_factory.mktemp("adapter")) as adapter:
        yield adapter


@pytest.fixture(scope="module", params=["1.5.4", "1.5.7"])
def lightrag(request, tmp_path_factory, adapter):
    with ExitStack() as stack:
        yield Server(stack, request.param, tmp_path_factory.mktemp("lightrag"), adapter)


@pytest.fixture
def user(lightrag, tmp_path, monkeypatch):
    return User(tmp_path, monkeypatch, lightrag.url, lightrag.adapter.url, KEY)


def test_a_restart_in_mid_batch_loses_nothing(user, lightrag):
    files = {f"restart/{n}.md": f"Kittiwake{n:02} has docked." for n in range(4)}
    write(files)
    lightrag.is_asked.clear()
    lightrag.may_answer.clear()

    def restart():
        eventually(lambda: lightrag.is_asked.is_set() and "restart__3.md" in lightrag.rows())
        os.killpg(lightrag.process.pid, signal.SIGKILL)
        lightrag.process.wait()
        lightrag.may_answer.set()
        lightrag.start()

    with ThreadPoolExecutor() as pool:
        restarted = pool.submit(restart)
        assert user.load() == dict.fromkeys(files, "indexed")
        restarted.result()
    assert "stopped answering" in user.result.stderr
    for path, text in files.items():
        assert text in lightrag.text_of(path.replace("/", "__"))


def test_awkward_names_arrive_as_they_were_sent_and_their_warnings_are_found(user, lightrag):
    paths = [
        "2024/first quarter/log.MD",
        "-Überblick; $(a), 'b' \"c\": \\d 50%22.md",
        " and so on...md",
        "plan.[draft].md",
        "_manifest.md",
        "__tmp__a.md",
        os.fsdecode(b"K\xe4se\n.md"),
        f"{'見' * 80}/{'積' * 80}.docx",
    ]
    for number, path in enumerate(paths):
        write({path: documents.MAKERS[Path(path).suffix.lower()](f"Name number {number}.")})
    assert list(user.load().values()) == ["indexed"] * len(paths)
    rows = lightrag.rows()
    for file in user.files.values():
        assert rows[file["name"]]["status"] == "processed"
        assert file["warnings"] == []


def test_later_runs_repair_and_replace(user, lightrag):
    same = "The tide turns at noon."
    write({"a.txt": same, "b.txt": same, "c.txt": same, "kept.md": "The old timetable."})
    write({"cut.docx": b"PK\x03\x04"})
    copies = {"a.txt": "indexed", "b.txt": "duplicate", "c.txt": "duplicate"}
    assert user.load() == copies | {"cut.docx": "failed", "kept.md": "indexed"}
    assert user.files["cut.docx"]["reason"].startswith("Docling could not convert")
    before = lightrag.rows()

    write({"cut.docx": documents.make_docx("It is whole again."), "kept.md": "The new timetable."})
    assert user.load() == copies | {"cut.docx": "indexed", "kept.md": "changed"}
    assert "It is whole again." in lightrag.text_of("cut.docx")
    after = lightrag.rows()
    assert all(after[name] == before[name] for name in ["kept.md", *copies])

    write({"a.txt": "The tide turns at dusk."})
    outcomes = user.load(".", "--replace")
    assert outcomes == dict.fromkeys(outcomes, "indexed") | {"c.txt": "duplicate"}
    assert lightrag.text_of("b.txt") == same
    assert "new timetable" in lightrag.text_of("kept.md")
    assert "old timetable" not in lightrag.text_of("kept.md")


def test_a_replacement_is_parsed_anew_though_lightrag_has_cached_the_file(user, lightrag):
    write({"cached.md": "The harbour dues."})
    user.load()
    next(user.cache.glob("*/*")).unlink()
    before = lightrag.adapter.metric('outcomes_total{cause="delivered"}')
    assert user.load(".", "--replace") == {"cached.md": "unrecorded"}
    assert user.load("cached.md", "--replace") == {"cached.md": "indexed"}
    assert lightrag.adapter.metric('outcomes_total{cause="delivered"}') == before + 1
