"""Clients that stall, drip, flood, leave or speak something else."""

import json
import select
import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.peers.adapter import (
    MIB,
    SUBMIT,
    answer_on,
    eventually,
    form,
    head,
    read_to_end,
    submit_head,
)
from tests.peers.docling import SMALL_BUNDLE, large_bundle


def descriptors(adapter):
    return psutil.Process(adapter.process.pid).num_fds()


def is_reset(connection):
    return connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) != 0


def drip(connection, data):
    """A byte every 50 ms until the adapter reacts. Returns its answer."""
    for byte in data:
        if select.select([connection], [], [], 0.05)[0]:
            return read_to_end(connection)
        connection.send(bytes([byte]))
    raise AssertionError("the adapter put up with all of it")


@pytest.mark.parametrize("end", ["deadline", "cancel"])
def test_a_client_that_stops_reading_60_mib_is_reset(start, atlas, end):
    atlas.convert = lambda upload: large_bundle(60 * MIB)
    adapter = start(atlas, adapter_download_timeout_seconds=2 if end == "deadline" else 300)
    task = adapter.ready()
    with adapter.connect(head("GET", f"/v1/result/{task}")) as reader:
        if end == "cancel":
            reader.recv(1)
            assert adapter.http.delete(f"/v1/tasks/{task}").is_success
        eventually(lambda: is_reset(reader))
        adapter.wait_until_empty()


def test_a_disconnect_before_the_first_or_at_the_last_byte_frees_everything(adapter, atlas):
    bundle = large_bundle(8 * MIB)
    atlas.convert = lambda upload: bundle
    for wanted in (0, 1, len(bundle) - 1, len(bundle)):
        task = adapter.ready()
        with (
            adapter.connect(head("GET", f"/v1/result/{task}")) as reader,
            answer_on(reader) as body,
        ):
            assert body.read(wanted) == bundle[:wanted]
        adapter.wait_until_empty()
        assert adapter.http.get(f"/v1/result/{task}").status_code == 404

    # A client that has left before its request is read may claim nothing, and must hold nothing.
    task = adapter.ready()
    adapter.connect(head("GET", f"/v1/result/{task}")).close()
    again = adapter.http.get(f"/v1/result/{task}")
    assert again.status_code == 404 or again.content == bundle
    adapter.wait_until_empty()


@pytest.mark.parametrize("reset", [False, True])
def test_a_disconnect_at_any_point_of_an_upload_frees_everything(adapter, atlas, reset):
    body = form(bytes(3 * MIB))
    for sent in (0, 1, MIB, len(body) - 1):
        with adapter.connect(submit_head(len(body)) + body[:sent]) as sender:
            eventually(lambda: adapter.folders)
            sender.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        adapter.wait_until_empty()
    assert atlas.uploads == []


def test_an_upload_that_pauses_anywhere_in_its_last_boundary_arrives_unchanged(adapter, atlas):
    content = b"text\r"
    body = form(content)
    for cut in range(-13, 0):
        with adapter.connect(submit_head(len(body)) + body[:cut]) as sender:
            eventually(lambda: adapter.folders)
            sender.sendall(body[cut:])
            task = json.load(answer_on(sender))["task_id"]
        adapter.poll(task)
        adapter.http.delete(f"/v1/tasks/{task}")
    assert [upload.content for upload in atlas.uploads] == [content] * 13


def test_dripped_headers_and_bodies_buy_no_time(start, atlas):
    adapter = start(atlas, upload_timeout_seconds=2)
    padded = head("GET", "/health", "X-Padding: " + "x" * 400)
    assert read_to_end(adapter.connect()) == b""
    assert drip(adapter.connect(), padded) == b""
    kept = adapter.connect(head("GET", "/health"))
    while b"healthy" not in kept.recv(1000):
        pass
    assert drip(kept, padded) == b""  # also on a connection that has served a request
    body = form(bytes(400))
    assert drip(adapter.connect(submit_head(len(body))), body).startswith(b"HTTP/1.1 408")
    adapter.wait_until_empty()


def test_a_long_poll_and_a_kept_connection_outlast_the_stack_s_own_timers(start, atlas):
    """httpx gives up after 5 s of silence, and Hypercorn closes after 5 s of rest."""
    adapter = start(atlas, upload_timeout_seconds=4)
    atlas.convert = lambda upload: time.sleep(5.5) or SMALL_BUNDLE
    kept = adapter.connect(head("GET", "/health"))
    assert adapter.convert() == SMALL_BUNDLE
    kept.sendall(head("GET", "/health", "Connection: close"))
    assert read_to_end(kept).count(b"healthy") == 2


def test_300_mib_chunked_at_any_route_grow_memory_by_under_16_mib(start, atlas):
    adapter = start(atlas, adapter_max_jobs=3)
    ready = adapter.ready()
    atlas.gate.clear()
    running = adapter.submit()
    before = adapter.memory()
    chunk = b"100000\r\n" + bytes(MIB) + b"\r\n"
    opening = form(b"")[:-11]
    chunked = "Transfer-Encoding: chunked"
    for request, status in [
        (submit_head(None) + b"%x\r\n%s\r\n" % (len(opening), opening), 413),
        (head("POST", SUBMIT, chunked), 422),
        (head("GET", f"/v1/status/poll/{running}?wait=0.5", chunked), 200),
        (head("GET", f"/v1/result/{ready}", chunked), 200),
        (head("DELETE", f"/v1/tasks/{running}", chunked), 204),
        (head("GET", "/health", chunked), 200),
        (head("GET", "/metrics", chunked), 200),
        (head("PUT", "/nowhere", chunked), 404),
    ]:
        flood = adapter.connect(request)
        for _ in range(300):
            flood.sendall(chunk)
        assert read_to_end(flood).startswith(b"HTTP/1.1 %d" % status)
    assert adapter.memory() - before < 16 * MIB


def test_the_discarding_of_a_refused_body_has_an_end(adapter):
    with adapter.connect(submit_head(2**40)) as flood, pytest.raises(ConnectionError):  # noqa: PT012
        for _ in range(1200):
            flood.sendall(bytes(MIB))


def test_early_answers_leak_no_connection(adapter):
    adapter.ready(), adapter.ready()
    before = descriptors(adapter)
    assert [adapter.post(bytes(2 * MIB)).status_code for _ in range(20)] == [429] * 20
    eventually(lambda: descriptors(adapter) <= before)


H2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\0\0\0\x04\0\0\0\0\0"
H2_ODD_PATH = b"\0\0\x0a\x01\x05\0\0\0\x01" + b"\x82\x86\x04\x03/\xc3\xa9\x01\x01a"
H2_LATE_DATA = b"\0\0\x06\x01\x04\0\0\0\x01\x83\x86\x84\x01\x01a" + b"\0\0\x01\0\0\0\0\0\x01x" * 99
WEBSOCKET = [
    "Connection: Upgrade",
    "Upgrade: websocket",
    "Sec-WebSocket-Version: 13",
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
]
ODD_REQUESTS = [
    (head("GET", "/health", "Connection: Upgrade", "Upgrade: h2c", "HTTP2-Settings: é!"), 200),
    (H2_PREFACE + H2_ODD_PATH, 404),
    (H2_PREFACE + H2_LATE_DATA, 404),
    (head("GET", "/health", *WEBSOCKET, "Sec-WebSocket-Protocol: é"), 200),
    (head("GET", "/v1/status/ws/task", *WEBSOCKET) + b"\x81\x80SECRET", 404),
    (head("GET", "/SECRET-é"), 400),
    (head("GET", "/v1/result/%ff%00%0a?wait=%ff"), 404),
    (head("GET", "http://[SECRET/"), 400),
    (head("GET", "/v1//status/poll/x"), 404),
    (b"GET /health HTTP/1.1\r\nHost: " + b"x" * 70 + b"\r\n\r\n", 400),
    (head("GET", "/health", "X: " + "x" * 200_000), 431),
    (head("POST", SUBMIT, "Content-Length: -1"), 400),
    (head("CONNECT", "adapter:1"), 404),
    (submit_head(None) + b"SECRET\r\n", 400),
    (b"GET /health HTTP/1.0\r\n\r\n", 200),
    (b"\x16\x03\x01SECRET\r\n\r\n", 400),
]


def test_no_odd_request_harms_the_process_or_a_waiting_result(adapter):
    task = adapter.ready()
    for request, status in ODD_REQUESTS:
        with adapter.connect(request) as connection:
            answer = answer_on(connection)
            assert answer.status == status, request
            assert json.load(answer).keys() == {"status" if status == 200 else "detail"}
    with adapter.connect(submit_head(999) + form()[:99]) as half_closed:
        half_closed.shutdown(socket.SHUT_WR)
        assert answer_on(half_closed).status == 400
    assert adapter.http.get(f"/v1/result/{task}").content == SMALL_BUNDLE
    adapter.wait_until_empty()


def test_pipelined_requests_and_100_continue_work(adapter):
    body = form()
    connection = adapter.connect(submit_head(len(body), "Expect: 100-continue"))
    assert connection.recv(1000).startswith(b"HTTP/1.1 100")
    connection.sendall(body + head("GET", "/health") + head("GET", "/health", "Connection: close"))
    assert read_to_end(connection).count(b"HTTP/1.1 200") == 3


def test_a_client_that_never_reads_its_answers_is_dropped(start, atlas):
    adapter = start(atlas, adapter_download_timeout_seconds=0.3)
    with adapter.connect() as deaf, suppress(ConnectionError):
        deaf.sendall(head("GET", "/metrics") * 2000)
        eventually(lambda: is_reset(deaf))
    assert adapter.metric("slots") == 2


def test_connections_past_the_cap_get_503_and_the_others_go_on(start, atlas):
    adapter = start(atlas, adapter_max_connections=20)
    task = adapter.ready()
    held = [adapter.connect() for _ in range(19)]
    with ThreadPoolExecutor(20) as pool:
        request = head("GET", "/health")
        answers = pool.map(lambda _: read_to_end(adapter.connect(request)), range(60))
        assert {answer[:12] for answer in answers} == {b"HTTP/1.1 503"}
    assert adapter.http.get(f"/v1/result/{task}").content == SMALL_BUNDLE
    for connection in held:
        connection.close()
    request = head("GET", "/health", "Connection: close")
    eventually(lambda: b"healthy" in read_to_end(adapter.connect(request)))


def test_running_out_of_descriptors_delays_connections_and_ends_nothing(start, atlas):
    adapter = start(atlas)
    adapter.convert()
    room = descriptors(adapter) + 5
    psutil.Process(adapter.process.pid).rlimit(psutil.RLIMIT_NOFILE, (room, room))
    held = [adapter.connect() for _ in range(20)]
    eventually(lambda: "a connection was not accepted: EMFILE" in adapter.log)
    for connection in held:
        connection.close()
    request = head("GET", "/health", "Connection: close")
    eventually(lambda: b"healthy" in read_to_end(adapter.connect(request)))
