"""LightRAG, the adapter, and a docling-serve with a real model, started as the manual says.

The ports, the installation and LightRAG's language model are replaced. docling-serve is not.
"""

import json
import os
import re
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests import ROOT
from tests.local.pdfs import Page, pdf_of
from tests.peers.adapter import SUBMIT, Adapter, eventually, free_port
from tests.peers.docling import Loopback
from tests.real import language_model, pages_to_read
from tests.real.programs import PEERS, running, wait_for_url
from tests.real.test_stack import check_answers, lightrag_server
from trio_adapter.causes import errors

pytestmark = [pytest.mark.models, pytest.mark.timeout(1800)]

INSTALLATION = r"python3 -m venv docling && docling/bin/pip install 'docling-serve\S*'"
CONVERTING = 'phase_duration_seconds_sum{phase="converting"}'


def recipe():
    """The lines for docling-serve and for the adapter, each with its setting for the model."""
    manual = (ROOT / "docs/upstreams.md").read_text().partition("\n## Running docling-serve\n")[2]
    start, settings = re.findall(r"```sh\n(.+?)```", manual, re.DOTALL)[:2]
    preset, choice = settings.strip().rsplit("\n", 1)
    start_docling, start_adapter = start.split("\n\n")
    return f"{preset}\n{start_docling}", f"{choice}\n{start_adapter}"


@contextmanager
def full_docling(folder):
    port = str(free_port())
    start_docling, start_adapter = (lines.replace("5001", port) for lines in recipe())
    start_docling, replaced = re.subn(INSTALLATION, "", start_docling)
    assert replaced
    (folder / "docling").symlink_to(PEERS / "docling-serve")
    start_adapter = start_adapter.replace("\ndocling-lightrag", "\nexec docling-lightrag")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with running(["sh", "-ec", start_docling], folder / "docling-serve.log"):
        wait_for_url(f"http://127.0.0.1:{port}/ready")
        assert httpx.post(f"http://127.0.0.1:{port}{SUBMIT}", trust_env=False).status_code == 401
        with Adapter(folder, ["sh", "-ec", start_adapter], PATH=path) as adapter:
            yield adapter


def test_facts_that_only_a_model_can_read_are_found(tmp_path):
    folder, port = tmp_path / "lightrag", free_port()
    folder.mkdir()
    files = [("scan.pdf", pages_to_read.scan()), ("report.pdf", pages_to_read.report())]
    with (
        full_docling(tmp_path) as adapter,
        Loopback(language_model.respond) as model,
        lightrag_server("1.5.7", folder, port, adapter, model),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        wait_for_url(f"{http.base_url}/health")

        def count(*states):
            time.sleep(0.5)  # the model needs every core
            counts = http.get("/documents/status_counts").json()["status_counts"]
            return sum(counts.get(state, 0) for state in states)

        for number, file in enumerate(files, 1):
            before = adapter.metric(CONVERTING)
            http.post("/documents/upload", files={"file": file}).raise_for_status()
            eventually(lambda n=number: count("processed", "failed") == n, seconds=900)
            assert count("processed") == number, adapter.log
            seconds = adapter.metric(CONVERTING) - before
            print(f"\n{file[0]}: one page in {seconds:.0f} s, with the loading of the model")

        check_answers(http, [pages_to_read.SCANNED_FACT, *pages_to_read.SENTENCES])
        assert "WARNING" not in adapter.log
        locked = pdf_of(Page("Rates"), password="secret")
        assert adapter.failure(locked) == errors.EncryptedPdf.message

    [store] = folder.rglob("kv_store_text_chunks.json")
    chunks = [chunk["content"] for chunk in json.loads(store.read_text()).values()]
    print(*chunks, sep="\n---\n")
    for row in pages_to_read.TABLE:
        assert any(json.dumps(row) in chunk for chunk in chunks)
    [blocks] = folder.rglob("report*.blocks.jsonl")
    _, *blocks = map(json.loads, blocks.read_text().splitlines())
    for heading, sentence in zip(pages_to_read.HEADINGS, pages_to_read.SENTENCES, strict=True):
        [block] = [block for block in blocks if sentence in block["content"]]
        assert [*block["parent_headings"], block["heading"]] == [heading]
