"""The whole path: lightrag-server, the adapter and real Docling."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import httpx
import pytest

from tests import documents
from tests.peers.adapter import eventually, free_port
from tests.peers.docling import Loopback, real_docling
from tests.real import language_model
from tests.real.programs import PEERS, running, wait_for_url

pytestmark = [pytest.mark.stack, pytest.mark.timeout(600)]

FACTS = [f"Kittiwake{number:02} carries {100 + number} crates." for number in range(10)]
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
        LIGHTRAG_PARSER="*:docling",
        EMBEDDING_DIM=language_model.DIMENSIONS,
        TIKTOKEN_CACHE_DIR=PEERS / "tiktoken/llama_index/core/_static/tiktoken_cache",
        **bindings,
    )


@pytest.mark.parametrize("upstream", ["local", "atlas"])
@pytest.mark.parametrize("version", ["1.5.4", "1.5.7"])
def test_ten_documents_at_once_are_processed_and_found(start, atlas, tmp_path, version, upstream):
    atlas.convert = real_docling
    adapter = start(atlas if upstream == "atlas" else None)
    folder, port = tmp_path / "lightrag", free_port()
    folder.mkdir()
    files = [
        (f"log-{number}{suffix}", documents.MAKERS[suffix](fact))
        for number, (fact, suffix) in enumerate(zip(FACTS, cycle(documents.MAKERS)))
    ]
    with (
        Loopback(language_model.respond) as model,
        lightrag_server(version, folder, port, adapter, model),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
        ThreadPoolExecutor(10) as pool,
    ):
        wait_for_url(f"{http.base_url}/health")
        for upload in pool.map(lambda f: http.post("/documents/upload", files={"file": f}), files):
            assert upload.json()["status"] == "success", upload.text

        def ended():
            counts = http.get("/documents/status_counts").json()["status_counts"]
            is_over = counts.get("processed", 0) + counts.get("failed", 0) == 10
            return is_over and counts

        assert eventually(ended, seconds=300).get("processed") == 10
        assert adapter.metric('outcomes_total{cause="delivered"}') == 10
        pictures = list(folder.rglob("*.blocks.assets/*.png"))
        assert len(pictures) == sum(not name.endswith(".pdf") for name, _ in files)

        for fact in FACTS:
            for mode in MODES:
                question = {"query": f"What is on board {fact.split()[0]}?", "mode": mode}
                assert fact in http.post("/query", json=question).json()["response"], mode
    adapter.wait_until_empty()
