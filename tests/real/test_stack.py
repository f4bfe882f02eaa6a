"""The whole path: lightrag-server, the adapter and real Docling."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, product
from types import SimpleNamespace

import docx
import httpx
import pytest

from tests import documents
from tests.bundle import hiding
from tests.peers.adapter import Adapter, eventually, free_port
from tests.peers.docling import Atlas, Loopback, real_docling
from tests.peers.stock_docling import stock_docling
from tests.real import language_model
from tests.real.programs import PEERS, running, wait_for_url

pytestmark = [pytest.mark.stack, pytest.mark.timeout(600)]

FACTS = [f"Kittiwake{number:02} carries {100 + number} crates." for number in range(15)]
PLAIN_FACTS, HIDING_FACTS = FACTS[:10], FACTS[10:]
MODES = ["naive", "local", "global", "hybrid", "mix"]


def lightrag_server(version, folder, port, adapter, model):
    (folder / ".env").touch()
    bindings = {}
    for role in ("LLM", "EMBEDDING"):
        bindings |= {
            f"{role}_BINDING": "openai",
            f"{role}_BINDING_HOST": f"{model.url}/v1",
            f"{role}_BINDING_API_KEY": "unused",
            f"{role}_MODEL": "scripted",
        }
    return running(
        [PEERS / f"lightrag-{version}/bin/lightrag-server"],
        folder / "server.log",
        HOST="127.0.0.1",
        PORT=port,
        NO_PROXY="127.0.0.1",
        DOCLING_ENDPOINT=adapter.url,
        LIGHTRAG_PARSER="*:docling-P",
        EMBEDDING_DIM=language_model.DIMENSIONS,
        TIKTOKEN_CACHE_DIR=PEERS / "tiktoken/llama_index/core/_static/tiktoken_cache",
        **bindings,
    )


@contextmanager
def lightrag_with(files, version, folder, adapter):
    """Yields a client of a LightRAG that was sent all the files at once, and has processed them."""
    port = free_port()
    folder.mkdir()
    with (
        Loopback(language_model.respond) as model,
        lightrag_server(version, folder, port, adapter, model),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
        ThreadPoolExecutor(len(files)) as pool,
    ):
        wait_for_url(f"{http.base_url}/health")
        for upload in pool.map(lambda f: http.post("/documents/upload", files={"file": f}), files):
            assert upload.json()["status"] == "success", upload.text

        def ended():
            counts = http.get("/documents/status_counts").json()["status_counts"]
            is_over = counts.get("processed", 0) + counts.get("failed", 0) == len(files)
            return is_over and counts

        assert eventually(ended, seconds=300).get("processed") == len(files)
        assert adapter.metric('outcomes_total{cause="delivered"}') == len(files)
        yield http
    adapter.wait_until_empty()


def check_answers(http, facts):
    for fact in facts:
        for mode in MODES:
            question = {"query": f"What is on board {fact.split()[0]}?", "mode": mode}
            assert fact in http.post("/query", json=question).json()["response"], mode


def handbook():
    """It has no title. Each section is long enough to be a chunk of its own."""
    document = docx.Document()
    for heading, level in [("Sweden", 1), ("Germany", 1), ("Wells", 3), ("Poland", 1)]:
        document.add_heading(heading, level)
        for number in range(110):
            document.add_paragraph(
                f"Rule {number} of {heading} is read out at the start of spring."
            )
        if heading == "Wells":
            cell = document.add_table(rows=1, cols=2).cell(0, 1).paragraphs[0]
            cell.add_run("3 x 10")
            cell.add_run("5").font.superscript = True
    return documents.saved(document)


PLAIN = [
    (f"log-{number}{suffix}", suffix, fact)
    for number, (fact, suffix) in enumerate(zip(PLAIN_FACTS, cycle(documents.MAKERS)))
]


def convert_as_atlas(upload):
    """With its stock options, Docling needs models for a PDF."""
    return (real_docling if upload.name.startswith("log-") else stock_docling)(upload)


@pytest.fixture(
    scope="module", params=product(["1.5.4", "1.5.7"], ["local", "atlas"]), ids="-".join
)
def stack(request, tmp_path_factory):
    """A LightRAG that has processed the documents of all the tests below."""
    version, upstream = request.param
    home = tmp_path_factory.mktemp("stack")
    files = [(name, documents.MAKERS[suffix](fact)) for name, suffix, fact in PLAIN]
    for (name, make), fact in zip(hiding.MAKERS.items(), HIDING_FACTS, strict=True):
        files.append((name, make(fact)))
    files.append(("handbook.docx", handbook()))
    with Atlas() as atlas:
        atlas.convert = convert_as_atlas
        with Adapter(home, **(atlas.settings if upstream == "atlas" else {})) as adapter:
            with lightrag_with(files, version, home / "lightrag", adapter) as http:
                yield SimpleNamespace(http=http, folder=home / "lightrag")
            assert adapter.stop() == 0
            assert not re.search("SECRET|Traceback|unexpected|crashed|ignored", adapter.log)


def test_documents_that_come_at_once_are_processed_and_found(stack):
    pictures = list(stack.folder.rglob("log-*.blocks.assets/*.png"))
    assert len(pictures) == sum(suffix != ".pdf" for _, suffix, _ in PLAIN)
    check_answers(stack.http, PLAIN_FACTS)


def test_facts_that_lightrag_would_skip_are_found(stack):
    check_answers(stack.http, HIDING_FACTS)


def test_the_chunks_say_what_the_document_does(stack):
    [store] = stack.folder.rglob("kv_store_text_chunks.json")
    chunks = list(json.loads(store.read_text()).values())

    def path_of(words):
        [heading] = [chunk["heading"] for chunk in chunks if words in chunk["content"]]
        return [*heading["parent_headings"], heading["heading"]]

    for country in ("Sweden", "Germany", "Poland"):
        assert path_of(f"Rule 50 of {country}") == [country]
    assert path_of("3 x 10<sup>5</sup>") == ["Germany", "Wells"]
