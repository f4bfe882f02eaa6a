"""The README's own lines, from a fresh clone to LightRAG's answer about a scan.

Three things are replaced: the ports, the language model, and the downloads, for which this
environment's libraries and build/peers stand. The folder gets files that cannot be indexed whole.
"""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from email.message import EmailMessage

import openpyxl
import pytest
from reportlab.pdfgen.canvas import Canvas

from tests import ROOT, documents
from tests.peers.adapter import eventually, free_port
from tests.peers.docling import Loopback
from tests.real import language_model
from tests.real.installing import PIP, git_url_of_a_copy, output, wheel_of
from tests.real.programs import PEERS, running, wait_for_url

pytestmark = [pytest.mark.stack, pytest.mark.timeout(600)]

INSTALLATION = r"python3 -m venv venv && venv/bin/pip install 'lightrag-hku\[api\]==([\d.]+)'"


def recipe(heading):
    """The lines for each terminal."""
    readme = (ROOT / "README.md").read_text()
    section = readme.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    lines = re.search(r"```sh\n(.+?)```", section, re.DOTALL)[1]
    return lines.split("\n\n")


def respond(request):
    """The model repeats the scan's sentence, which it can only have from LightRAG's prompt."""
    if request.path.endswith("/embeddings"):
        return language_model.respond(request)
    prompt = request.read_body().decode()
    if "high_level_keywords" in prompt:
        text = json.dumps({"high_level_keywords": ["ferry"], "low_level_keywords": ["Kittiwake"]})
    elif "<|COMPLETE|>" in prompt:
        text = "entity<|#|>Kittiwake<|#|>artifact<|#|>A ferry.\n<|COMPLETE|>"
    else:
        text = " ".join(re.findall(r"The ferry \w+ left at \w+\.", prompt)) or "Nothing found."
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    return request.answer(200, json.dumps({"choices": [choice]}).encode())


def add_hard_files(folder):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "ada@example.org", "bo@example.org", "Dues"
    mail.set_content("The dues for the north quay have gone up.")
    (folder / "mail").mkdir()
    (folder / "mail/dues.eml").write_bytes(bytes(mail))

    workbook = openpyxl.Workbook()
    for row in [("Ship", "Crates"), ("Petrel", 12), ("Smuggler", 99), ("Gannet", 7)]:
        workbook.active.append(row)
    workbook.active.row_dimensions[3].hidden = True
    (folder / "2025/q1").mkdir(parents=True)
    (folder / "2025/q1/cargo.xlsx").write_bytes(documents.saved(workbook))

    locked = Canvas(str(folder / "2025/wages.pdf"), encrypt="tide")
    locked.drawString(72, 700, "The pilot's wages.")
    locked.save()

    (folder / "chart.qzx").write_bytes(bytes(range(256)))


def install(way, home):
    """Makes `.venv`, and returns the line that serves from it, or None for the README's own."""
    venv = home / ".venv"
    output(sys.executable, "-m", "venv", "--without-pip", venv, cwd=home)
    [libraries] = venv.glob("lib/*/site-packages")
    # Python reads no .pth file of a folder that is added so, and thus misses the checkout.
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [*PIP, "--python", venv / "bin/python", "install", "--no-deps", "--ignore-installed"]
    url = git_url_of_a_copy(home)
    if way == "clone":
        for name in ("Makefile", "pyproject.toml", "locks"):
            (home / name).symlink_to(ROOT / name)
        output(*pip, "--editable", home / "source", cwd=home)
        for stamp in (".created", ".local"):  # so that make installs nothing more
            (venv / stamp).touch()
        return None
    output(*pip, wheel_of(url, home) if way == "wheel" else url, cwd=home)
    shutil.rmtree(home / "source")
    return ".venv/bin/docling-lightrag-adapter serve"


def table_in(shown):
    rows = re.findall(r"^(\w+) +examples/(\S+) +(.+)$", shown, re.MULTILINE)
    return {path: f"{outcome}: {reason}" for outcome, path, reason in rows}


@pytest.mark.parametrize(
    ("way", "version"),
    [("clone", "1.5.7"), ("clone", "1.5.4"), ("wheel", "1.5.4"), ("git URL", "1.5.7")],
)
def test_a_folder_ends_in_an_answer_and_a_table_of_its_losses(tmp_path, monkeypatch, way, version):
    for name in ("PYTHONPATH", "LIGHTRAG_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    adapter_port, port = free_port(), free_port()
    add_hard_files(shutil.copytree(ROOT / "examples", tmp_path / "examples"))

    def terminal(name, lines):
        return running(
            ["sh", "-c", lines],
            tmp_path / f"{name}.log",
            MAKEFLAGS="",
            NO_PROXY="127.0.0.1",
            no_proxy="127.0.0.1",
            TMPDIR=tmp_path,
            XDG_CACHE_HOME=tmp_path / "cache",
            DOCLING_ADAPTER_PORT=adapter_port,
            PORT=port,
            LLM_BINDING_HOST=f"{model.url}/v1",
            EMBEDDING_BINDING_HOST=f"{model.url}/v1",
            EMBEDDING_DIM=language_model.DIMENSIONS,
            TIKTOKEN_CACHE_DIR=PEERS / "tiktoken/llama_index/core/_static/tiktoken_cache",
        )

    serve, start_lightrag, ask = recipe("From a folder to an answer")
    assert re.search(INSTALLATION, start_lightrag)[1] == "1.5.7"
    link = shlex.join(["ln", "-s", str(PEERS / f"lightrag-{version}"), "venv"])
    ask = ask.replace("9621", str(port)).replace(
        "adapter load", f"adapter load --url 127.0.0.1:{port}"
    )
    with (
        Loopback(respond) as model,
        terminal("adapter", install(way, tmp_path) or serve),
        terminal("lightrag", re.sub(INSTALLATION, link, start_lightrag)),
    ):
        wait_for_url(f"http://127.0.0.1:{adapter_port}/health")
        wait_for_url(f"http://127.0.0.1:{port}/health")
        with terminal("user", ask) as user:
            eventually(lambda: user.poll() is not None, seconds=300)

    shown = (tmp_path / "user.log").read_text()
    assert '"response":"The ferry Kittiwake left at dawn.' in shown, shown
    expected = {
        "ferries/scanned-notice.pdf": "indexed: .*read by OCR",
        "2025/q1/cargo.xlsx": "indexed: .*hidden",
        "2025/wages.pdf": "failed: .*password",
        "chart.qzx": "refused: .*does not take the file's type",
    }
    if version == "1.5.4":
        expected["mail/dues.eml"] = "refused: .*does not take the file's type.*1.5.7"
    table = table_in(shown)
    assert table.keys() == expected.keys(), shown
    for path, words in expected.items():
        assert re.match(words, table[path]), shown

    [store] = tmp_path.rglob("kv_store_text_chunks.json")
    indexed = store.read_text()
    assert "Gannet" in indexed
    assert "Smuggler" not in indexed
    assert ("have gone up" in indexed) == (version == "1.5.7")
