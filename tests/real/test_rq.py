"""docling-serve with 50 documents: on its RQ engine with two workers, and through a restart."""

import re
import time
from contextlib import ExitStack

import psutil
import pytest

from tests import documents
from tests.peers import lightrag
from tests.peers.adapter import eventually, free_port
from tests.real.docling_serve import launch, serving
from tests.real.programs import running

pytestmark = [pytest.mark.docling_serve, pytest.mark.timeout(900)]


@pytest.fixture
def engine(tmp_path):
    port = free_port()
    rq = {
        "DOCLING_SERVE_ENG_KIND": "rq",
        "DOCLING_SERVE_ENG_RQ_REDIS_URL": f"redis://127.0.0.1:{port}/",
        "DOCLING_SERVE_LOG_LEVEL": "INFO",
    }
    logs = [tmp_path / f"worker-{number}.log" for number in range(2)]
    with ExitStack() as stack:
        redis = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
        stack.enter_context(running(redis, tmp_path / "redis.log"))
        workers = [stack.enter_context(launch(log, "rq-worker", **rq)) for log in logs]
        server = stack.enter_context(serving(tmp_path, **rq))
        eventually(lambda: all("Listening on" in log.read_text() for log in logs), seconds=170)
        server.workers = [psutil.Process(worker.pid) for worker in workers]
        server.finished = lambda: [len(re.findall("Job OK", log.read_text())) for log in logs]
        server.first_log = logs[0]
        yield server


@pytest.fixture
def files(tmp_path):
    suffixes = [".docx", ".pptx", ".xlsx"]
    return [documents.write(tmp_path / f"{n}{suffixes[n % 3]}", f"Entry {n}.") for n in range(50)]


def test_two_workers_convert_50_documents_and_none_is_lost(engine, start, files):
    adapter = start(engine, adapter_max_jobs=4)
    results = lightrag.parse(adapter.url, files, parallel=4)
    for number, result in enumerate(results):
        assert result["error"] is None
        assert f"Entry {number}." in result["text"] + str(result["tables"])
        assert result["pictures"] == [list(documents.COLOUR)]
    eventually(lambda: sum(engine.finished()) == 50)
    assert min(engine.finished()) > 0
    adapter.wait_until_empty()
    seconds = max(r["ended"] for r in results) - min(r["began"] for r in results)
    print(f"\n50 documents in {seconds:.1f} s; the workers took {engine.finished()}")


def test_a_killed_worker_costs_no_document(engine, start, files):
    adapter = start(engine, adapter_max_jobs=4, inference_timeout_seconds=300)
    client = lightrag.start(adapter.url, files, parallel=4)
    worker = engine.workers[0]

    def is_caught_converting():
        """Stopped while its log is read, or it might finish the document before the kill."""
        worker.suspend()
        eventually(lambda: worker.status() == psutil.STATUS_STOPPED)
        log = engine.first_log.read_text()
        if log.rfind("Processing document") > log.rfind("Finished converting"):
            return True
        worker.resume()
        return False

    eventually(lambda: engine.finished()[0] >= 5, seconds=120)
    eventually(is_caught_converting)
    worker.kill()
    killed = time.monotonic()
    found = [result["error"] for result in lightrag.results_of(client)]
    waited = time.monotonic() - killed
    assert found == [None] * 50
    assert adapter.log.count("sent once more") == 1
    adapter.wait_until_empty()
    print(f"\nno document was lost; the run ended {waited:.0f} s after the kill")


def test_a_docling_serve_that_is_killed_and_restarted_costs_no_document(start, files, tmp_path):
    port = free_port()
    with serving(tmp_path, port) as server:
        adapter = start(server)
        client = lightrag.start(adapter.url, files, parallel=2)
        eventually(lambda: adapter.metric('outcomes_total{cause="delivered"}') >= 15)
    adapter.wait_for_metric("upstream_outage", 1)
    with serving(tmp_path, port):
        results = lightrag.results_of(client)
    for number, result in enumerate(results):
        assert result["error"] is None
        assert f"Entry {number}." in result["text"] + str(result["tables"])
    assert (adapter.log.count("Docling is out"), adapter.log.count("Docling is back")) == (1, 1)
    adapter.wait_until_empty()
