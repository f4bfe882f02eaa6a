"""Plain `serve` and LightRAG's own client, with the real waits. No document may be lost."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import documents
from tests.peers import lightrag
from tests.peers.adapter import TOKEN, Adapter, eventually, free_port
from tests.peers.docling import SMALL_BUNDLE, Atlas

pytestmark = pytest.mark.stack
TROUBLE_SECONDS = 30


def after_a_restart_of_lightrag(folder, file, version):
    with Atlas() as atlas, Adapter(folder, **atlas.settings) as adapter:
        atlas.gate.clear()
        with lightrag.start(adapter.url, [file] * 2, parallel=2, version=version) as predecessor:
            adapter.wait_for_metric('jobs{phase="queued"}', 1)
            predecessor.kill()
        atlas.gate.set()
        return lightrag.parse(adapter.url, [file] * 8, parallel=2, version=version)


def with_four_parsers(folder, file, version):
    with Atlas() as atlas, Adapter(folder, **atlas.settings) as adapter:
        atlas.convert = lambda upload: time.sleep(2) or SMALL_BUNDLE
        return lightrag.parse(adapter.url, [file] * 12, parallel=4, version=version)


def with_a_docling_that_comes_up_late(folder, file, version):
    port = free_port()
    settings = {"adapter_upstream_endpoint": f"http://127.0.0.1:{port}", "api_token": TOKEN}
    with Adapter(folder, **settings) as adapter:
        client = lightrag.start(adapter.url, [file] * 8, parallel=2, version=version)
        eventually(lambda: "accepted" in adapter.log)
        time.sleep(TROUBLE_SECONDS)
        with Atlas(port):
            return lightrag.results_of(client)


def behind_an_atlas_that_is_busy(folder, file, version):
    with Atlas() as atlas, Adapter(folder, **atlas.settings) as adapter:
        with atlas.permits:
            client = lightrag.start(adapter.url, [file] * 6, parallel=2, version=version)
            eventually(lambda: atlas.refused_as_busy)
            time.sleep(TROUBLE_SECONDS)
        return lightrag.results_of(client)


COUNTS = {
    after_a_restart_of_lightrag: 8,
    with_four_parsers: 12,
    with_a_docling_that_comes_up_late: 8,
    behind_an_atlas_that_is_busy: 6,
}


def test_lightrag_loses_no_document(tmp_path):
    """The cases mostly wait, so they run side by side."""
    file = documents.write(tmp_path / "small.pdf")
    runs = [(case, version) for case in COUNTS for version in lightrag.VERSIONS]

    def delivered(case, version):
        (folder := tmp_path / f"{case.__name__}-{version}").mkdir()
        return sum(not result["error"] for result in case(folder, file, version))

    with ThreadPoolExecutor(len(runs)) as pool:
        counts = dict(zip(runs, pool.map(lambda run: delivered(*run), runs), strict=True))
    assert counts == {(case, version): COUNTS[case] for case, version in runs}
