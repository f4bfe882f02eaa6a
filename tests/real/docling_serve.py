"""The real docling-serve, from the environment that `make test-docling-serve` installs."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.peers.adapter import TOKEN, free_port
from tests.real.programs import PEERS, running, wait_for_url

# It loads the PDF models for every job, and Office formats need none of them.
LAUNCHER = """
from docling.document_converter import DocumentConverter
DocumentConverter.initialize_pipeline = lambda *_, **__: None
from docling_serve.__main__ import main
main()
"""


def launch(log, *arguments, **variables):
    return running(
        [PEERS / "docling-serve/bin/python", "-c", LAUNCHER, *arguments],
        log,
        HF_HUB_OFFLINE="1",
        DOCLING_SERVE_API_KEY=TOKEN,
        DOCLING_SERVE_LOAD_MODELS_AT_BOOT="false",
        **variables,
    )


@contextmanager
def serving(folder, port=None, **variables):
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    with launch(folder / "serve.log", "run", "--host", "127.0.0.1", "--port", port, **variables):
        wait_for_url(f"{url}/ready")
        settings = {
            "adapter_upstream_kind": "docling-serve",
            "adapter_upstream_endpoint": url,
            "api_token": TOKEN,
        }
        yield SimpleNamespace(url=url, settings=settings)


@pytest.fixture(scope="module")
def real_docling_serve(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("docling-serve")) as server:
        yield server
