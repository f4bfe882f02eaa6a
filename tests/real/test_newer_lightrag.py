"""From LightRAG 1.5.4 to 1.5.7 on the same storage, each set up by `lightrag-env`."""

import subprocess

import httpx
import pytest

from tests import documents
from tests.real.lightrag_server import ENCODINGS, serving_lightrag
from tests.real.programs import PEERS

pytestmark = [pytest.mark.stack, pytest.mark.timeout(600)]

FACTS = [f"Kittiwake{number:02} carries {100 + number} crates." for number in range(4)]
EARLIER_FILES = {
    "ships.docx": documents.make_docx(FACTS[0]),
    "ships.md": documents.make_md(FACTS[1]),
    "ships.csv": f"Note,Berth\n{FACTS[2]},4\n".encode(),  # 1.5.4 keeps it for its own parser
    "no-entities.md": b"Nothing here has a name.",
    "corrupt.docx": b"corrupt",
}
MAIL = f"From: a@example.org\nSubject: Cargo\n\n{FACTS[3]}\n".encode()


def answer_about(lightrag, fact, mode):
    question = {"query": f"What is on board {fact.split()[0]}?", "mode": mode}
    return lightrag.post("/query", json=question).json()["response"]


def check_that_it_is_closed(lightrag):
    with httpx.Client(base_url=lightrag.base_url, trust_env=False) as stranger:
        upload = stranger.post("/documents/upload", files={"file": ("a.md", b"Text")})
        assert upload.status_code == stranger.get("/api/tags").status_code == 403
        foreign = stranger.get("/health", headers={"Origin": "https://elsewhere.example"})
        assert "access-control-allow-origin" not in foreign.headers


def check_that_it_parses_anew(lightrag, adapter, name):
    delivered = 'outcomes_total{cause="delivered"}'
    before = adapter.metric(delivered)
    lightrag.delete_document(name, with_file=False)  # which leaves the cached result too
    lightrag.index({name: EARLIER_FILES[name]})
    assert adapter.metric(delivered) == before + 1


def repair(folder):
    """The manual's upgrade step."""
    python = PEERS / "lightrag-1.5.7/bin/python"
    command = [python, "-m", "lightrag.tools.kg_integrity_repair", "--apply"]
    subprocess.run(command, cwd=folder, env={"TIKTOKEN_CACHE_DIR": ENCODINGS}, check=True)


def test_what_the_older_one_stored_is_whole_and_can_be_deleted(start, tmp_path):
    adapter, folder = start(), tmp_path / "lightrag"
    with serving_lightrag("1.5.4", folder, adapter) as older:
        check_that_it_is_closed(older)
        older.index(EARLIER_FILES)
        states, chunks = older.states(), older.chunks()
        entities = older.get("/graph/label/list").json()
        assert [name for name in states if states[name] != "processed"] == ["corrupt.docx"]

    with serving_lightrag("1.5.7", folder, adapter) as newer:
        check_that_it_is_closed(newer)
        assert (newer.states(), newer.chunks()) == (states, chunks)
        assert newer.get("/graph/label/list").json() == entities
        newer.index({"cargo.eml": MAIL})
        for fact in FACTS:
            for mode in ("naive", "local", "global"):
                assert fact in answer_about(newer, fact, mode)
        check_that_it_parses_anew(newer, adapter, "ships.md")
        for name in EARLIER_FILES:
            newer.delete_document(name)
        assert newer.states().keys() == {"cargo.eml", "no-entities.md"}

    repair(folder)
    with serving_lightrag("1.5.7", folder, adapter) as repaired:
        repaired.delete_document("no-entities.md")
        assert repaired.states() == {"cargo.eml": "processed"}
        assert [fact for fact in FACTS if fact in repaired.chunks()] == [FACTS[3]]
        assert repaired.get("/graph/label/list").json() == ["Berth of Kittiwake03", "Kittiwake03"]
