"""The faults of tests/harness/test_blame.py, shortened, over real sockets and with `--patient`."""

import io
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.peers.adapter import TOKEN, eventually
from tests.peers.docling import SMALL_BUNDLE, Atlas, DoclingServe
from trio_adapter.causes import errors

# The simulator holds these times to their real lengths.
WITH_SHORT_PAUSES = [
    sys.executable,
    "-c",
    "from trio_adapter.upstream.outages import decision, gate;"
    " decision.REFUSAL_PAUSES = (0, 0.1); decision.FETCH_SECONDS = 1;"
    " gate.TRIAL_PAUSE = 0.1; from trio_adapter.cli import main; main()",
    "serve",
]
BAD = b"SECRET-bad"


@pytest.fixture(params=[Atlas, DoclingServe])
def docling(request):
    with request.param() as server:
        yield server
        server.gate.set()


@pytest.fixture
def start_patient(start):
    return partial(start, command=WITH_SHORT_PAUSES, patient=True)


def behind(proxy, docling):
    """`proxy(request)` returns a status and a body to answer in Docling's place, or None."""
    respond = partial(type(docling).respond, docling)

    def relay(request):
        request.body, socket_file = request.read_body(), request.rfile
        if answer := proxy(request):
            kind = "application/json" if answer[1].startswith(b"{") else "text/plain"
            return request.answer(*answer, kind)
        request.rfile = io.BytesIO(request.body)
        try:
            return respond(request)
        finally:
            request.rfile = socket_file

    docling.respond = relay


def survives_an_outage(adapter, end_it):
    with ThreadPoolExecutor(2) as parsers:
        results = parsers.map(lambda _: adapter.convert(), range(4))
        try:
            adapter.wait_for_metric("upstream_outage", 1)
        finally:
            end_it()
        return list(results) == [SMALL_BUNDLE] * 4


def test_no_answer_in_doclings_place_costs_a_document(start_patient, docling):
    adapter = start_patient(docling)
    passes_all = partial(behind, lambda request: None, docling)
    for proxy in [
        lambda request: (500, b'{"detail": "SECRET"}'),
        lambda request: (504, b'{"message": "SECRET"}'),
        lambda request: (522, b'{"message": "SECRET"}'),
        lambda request: (200, b"Back soon"),
        lambda request: request.body and (502, b"Bad gateway"),
        lambda request: request.body and (500, b"No room for the body"),
    ]:
        behind(proxy, docling)
        assert survives_an_outage(adapter, passes_all)


def test_an_upload_that_misses_atlass_deadline_is_sent_again(start_patient, atlas):
    answers = [(400, b'{"detail": "There was an error parsing the body"}')]
    behind(lambda request: answers and answers.pop(), atlas)
    assert (start_patient(atlas).convert(), answers) == (SMALL_BUNDLE, [])


def test_an_outage_ends_though_the_proxy_hides_the_health_route(start_patient, docling):
    is_back = threading.Event()
    hidden = {"/health", "/ready"}
    behind(lambda r: (r.path in hidden or not is_back.is_set()) and (503, b"No route"), docling)
    assert survives_an_outage(start_patient(docling), is_back.set)


def test_the_tokens_file_may_change_before_the_first_document(start_patient, docling, tmp_path):
    (token := tmp_path / "token").write_text(TOKEN)
    adapter = start_patient(docling, api_token="", api_token_file=token)
    token.write_text("SECRET-next")
    assert survives_an_outage(adapter, lambda: setattr(docling, "token", "SECRET-next"))


def test_a_document_that_kills_docling_behind_a_proxy_is_sent_three_times(start_patient, docling):
    """The proxy's prompt answer leaves it open whether Docling ever had the document."""
    kills, calls_until_it_is_back = [], []

    def proxy(request):
        if calls_until_it_is_back:
            return calls_until_it_is_back.pop()
        if BAD in request.body:
            kills.append(request)
            calls_until_it_is_back.extend([(503, b"No server")] * 4)
            return 503, b"No server"
        return None

    behind(proxy, docling)
    adapter = start_patient(docling, concurrency=1)
    killer, other = adapter.submit(BAD), adapter.submit()
    assert adapter.poll(killer)["error_message"] == errors.Unreachable.message
    assert (adapter.poll(other)["task_status"], len(kills)) == ("success", 3)


def test_a_document_that_alone_is_refused_begins_no_outage(start_patient, docling):
    adapter = start_patient(docling, concurrency=1)

    def fails_alone():
        refused, other = adapter.submit(BAD), adapter.submit()
        assert adapter.poll(other)["task_status"] == "success"
        assert adapter.http.get(f"/v1/result/{other}").content == SMALL_BUNDLE
        return adapter.poll(refused)["error_message"] == errors.Blocked.message

    behind(lambda request: BAD in request.body and (403, b"Forbidden"), docling)
    assert fails_alone()
    if docling.kind == "docling-serve":
        docling.convert = lambda upload: BAD if upload.content == BAD else SMALL_BUNDLE

        def fails_its_result(request):
            task = docling.tasks.get(request.path.removeprefix("/v1/result/"))
            return task == ("success", BAD) and (500, b"Internal Server Error")

        behind(fails_its_result, docling)
        assert fails_alone()
    assert "Docling is out" not in adapter.log


def test_six_forgotten_tasks_are_sent_again_together(start_patient, docling_serve):
    adapter = start_patient(docling_serve, adapter_max_jobs=6)
    docling_serve.gate.clear()
    tasks = [adapter.submit() for _ in range(6)]
    eventually(lambda: len(docling_serve.uploads) == 6)
    docling_serve.tasks.clear()
    eventually(lambda: len(docling_serve.uploads) == 12)  # while none of them can end
    docling_serve.gate.set()
    assert [adapter.poll(task)["task_status"] for task in tasks] == ["success"] * 6


def test_a_failed_task_is_sent_again_only_if_it_is_marked_retryable(start_patient, docling_serve):
    adapter = start_patient(docling_serve)
    bundles = [SMALL_BUNDLE, None, None]
    docling_serve.convert = lambda upload: bundles.pop()
    docling_serve.failure = {"retryable": False}
    assert adapter.failure() == errors.CouldNotConvert.message
    docling_serve.failure = {"retryable": True}
    assert (adapter.convert(), bundles) == (SMALL_BUNDLE, [])


def test_each_variable_that_gives_lightrag_less_is_warned_of(start, atlas):
    given = {
        "adapter_upstream_max_attempts": 3,
        "adapter_admission_wait_seconds": "off",
        "adapter_outage_wait_seconds": 900,
    }
    adapter = start(atlas, **given)
    assert (
        "ADAPTER_UPSTREAM_MAX_ATTEMPTS=3 gives LightRAG less than the default (18)" in adapter.log
    )
    assert (
        "ADAPTER_ADMISSION_WAIT_SECONDS=0 gives LightRAG less than the default (100)" in adapter.log
    )
    assert adapter.log.count("gives LightRAG less") == 2
    adapter.stop()
    assert "gives LightRAG less" not in start(atlas).log
