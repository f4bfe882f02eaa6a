"""The real docling-serve, from the environment that `make test-docling-serve` installs."""

from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.peers.adapter import TOKEN, free_port
from tests.real.programs import PEERS, running, wait_for_url

# The ways to launch it, each as a program for its own Python.
UNCHANGED = "from docling_serve.__main__ import main; main()"
WITH_STAND_IN_LAYOUT = Path(__file__).with_name("stand_in_layout.py").read_text()
# It loads the PDF models for every job, and Office formats need none of them.
WITHOUT_PDF = f"""
from docling.document_converter import DocumentConverter
DocumentConverter.initialize_pipeline = lambda *_, **__: None
{UNCHANGED}
"""


def launch(log, *arguments, launcher=WITHOUT_PDF, **variables):
    return running(
        [PEERS / "docling-serve/bin/python", "-c", launcher, *arguments],
        log,
        HF_HUB_OFFLINE="1",
        ORT_DISABLE_TELEMETRY="1",
        DOCLING_SERVE_ENG_LOC_SHARE_MODELS="true",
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
