"""SIGQUIT: the adapter finishes what its connections came for, and leaves the rest to another."""

import json
import signal
import socket
import time

import pytest

from tests import documents
from tests.peers import lightrag
from tests.peers.adapter import (
    PATIENCE,
    answer_on,
    eventually,
    form,
    head,
    read_to_end,
    submit_head,
)
from tests.peers.docling import SMALL_BUNDLE, large_bundle
from trio_adapter.causes import errors

SUBMISSION = submit_head(len(form())) + form()


def ask(connection, request):
    connection.sendall(request)
    return answer_on(connection)


def task_of(connection):
    return json.load(answer_on(connection))["task_id"]


def collect(connection, task):
    status = json.load(ask(connection, head("GET", f"/v1/status/poll/{task}?wait=60")))
    if status["task_status"] != "success":
        return status["error_message"]
    return ask(connection, head("GET", f"/v1/result/{task}")).read()


def exits_cleanly(adapter):
    return (adapter.process.wait(PATIENCE), adapter.folders) == (0, [])


def test_every_connection_gets_its_document_and_none_gets_a_second(start, atlas):
    adapter = start(atlas, patient=True)
    has_looked_in, greedy = adapter.connect(), adapter.connect(SUBMISSION)
    greedy_task = task_of(greedy)
    atlas.gate.clear()
    converting = adapter.connect(SUBMISSION)
    converting_task = task_of(converting)
    waiting = adapter.connect(SUBMISSION)
    adapter.wait_for_metric("submits_waiting", 1)
    ask(has_looked_in, head("GET", "/health")).read()

    adapter.process.send_signal(signal.SIGSTOP)  # so these two stay in the kernel's queue
    silent, queued = adapter.connect(), adapter.connect(SUBMISSION)
    adapter.process.send_signal(signal.SIGQUIT)
    adapter.process.send_signal(signal.SIGCONT)
    eventually(lambda: "handing over" in adapter.log)
    has_looked_in.sendall(SUBMISSION)
    adapter.process.send_signal(signal.SIGQUIT)  # a second one changes nothing
    with pytest.raises(ConnectionRefusedError):
        adapter.connect()

    assert ask(greedy, head("GET", "/health")).read().count(b"shutting down") == 1
    assert ask(greedy, head("HEAD", f"/v1/status/poll/{greedy_task}")).status == 200
    assert ask(greedy, SUBMISSION).status == 503
    atlas.gate.set()
    assert collect(converting, converting_task) == SMALL_BUNDLE
    assert read_to_end(converting) == b""
    for connection in (waiting, queued, has_looked_in):
        assert collect(connection, task_of(connection)) == SMALL_BUNDLE
    silent.sendall(SUBMISSION)
    assert collect(silent, task_of(silent)) == SMALL_BUNDLE
    assert exits_cleanly(adapter)


def test_nothing_that_nobody_can_fetch_holds_it_up(start, atlas):
    adapter = start(atlas, adapter_max_jobs=3)
    adapter.convert()  # this leaves a kept connection that is owed nothing
    with adapter.connect(SUBMISSION) as left:
        task_of(left)
    adapter.wait_for_metric('jobs{phase="ready"}', 1)
    atlas.gate.clear()
    with adapter.connect(SUBMISSION) as left:
        task_of(left)
    monitor = adapter.connect(head("GET", "/metrics"))
    answer_on(monitor).read()
    adapter.hand_over()
    assert exits_cleanly(adapter)


def test_a_failure_is_told_and_a_result_keeps_its_deadline(start, atlas):
    adapter = start(atlas, adapter_result_ttl_seconds=600)
    atlas.convert = lambda upload: None
    failed = adapter.connect(SUBMISSION)
    task = task_of(failed)
    adapter.wait_for_metric('outcomes_total{cause="could_not_convert"}', 1)
    adapter.hand_over()
    time.sleep(0.3)  # time in which it could wrongly leave
    assert collect(failed, task) == errors.CouldNotConvert.message
    assert exits_cleanly(adapter)

    atlas.convert = lambda upload: SMALL_BUNDLE
    adapter = start(atlas, adapter_result_ttl_seconds=1)
    atlas.gate.clear()
    task_of(never_fetches := adapter.connect(SUBMISSION))
    adapter.hand_over()
    atlas.gate.set()
    assert (exits_cleanly(adapter), read_to_end(never_fetches)) == (True, b"")
    assert "ended: Expired" in adapter.log


def test_it_stays_until_the_last_byte_has_left_the_kernel(start, atlas):
    """A container's network goes with its process, and takes unsent bytes along."""
    bundle = large_bundle(12_000)  # more than the client takes, and less than the kernel holds
    atlas.convert = lambda upload: bundle
    adapter = start(atlas)
    with socket.socket() as slow:
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        slow.connect((adapter.host, adapter.port))
        slow.sendall(SUBMISSION)
        task = task_of(slow)
        adapter.hand_over()
        ask(slow, head("GET", f"/v1/status/poll/{task}?wait=60")).read()
        slow.sendall(head("GET", f"/v1/result/{task}"))
        eventually(lambda: "delivered" in adapter.log)
        time.sleep(6)  # past the time for which a closed connection is kept in any case
        assert adapter.process.poll() is None
        assert answer_on(slow).read() == bundle
    assert exits_cleanly(adapter)


@pytest.mark.parametrize("version", lightrag.VERSIONS)
def test_lightrag_loses_none_of_30_documents_to_an_upgrade(start, atlas, tmp_path, version):
    atlas.convert = lambda upload: time.sleep(0.05) or SMALL_BUNDLE
    settings = {"patient": True, "adapter_upstream_backoff_seconds": 0}
    old = start(atlas, adapter_host=lightrag.ITS_ADDRESSES[0], **settings)
    new = start(
        atlas,
        adapter_host=lightrag.ITS_ADDRESSES[1],
        adapter_port=old.port,
        adapter_spool_root=tmp_path / "second",
        **settings,
    )
    url, file = f"http://{lightrag.TWO_ADAPTERS}:{old.port}", documents.write(tmp_path / "a.pdf")
    client = lightrag.start(url, [file] * 30, parallel=2, version=version)
    eventually(lambda: old.log.count("delivered") >= 5)
    atlas.gate.clear()
    old.wait_for_metric('jobs{phase="queued"}', 1)
    old.hand_over()
    atlas.gate.set()
    assert [result["error"] for result in lightrag.results_of(client)] == [None] * 30
    assert exits_cleanly(old)
    assert "delivered" in old.log.partition("handing over")[2]
    assert 0 < new.log.count("delivered") == 30 - old.log.count("delivered")
