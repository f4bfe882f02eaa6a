"""Faults between the adapter and Docling, over real sockets and with default settings."""

import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import trio

from tests.peers.adapter import MIB, TOKEN, eventually
from tests.peers.docling import SMALL_BUNDLE, Atlas, DoclingServe
from trio_adapter.causes import errors
from trio_adapter.upstream.network import make_client

# The simulator holds these two to their real 30 and 10 seconds.
WITH_SHORT_NETWORK_DEADLINES = [
    sys.executable,
    "-c",
    "from trio_adapter.upstream import network; network.STALL_SECONDS = 3;"
    " network.CONNECT_SECONDS = 1; from trio_adapter.cli import main; main(['serve'])",
]


@contextmanager
def a_queue_of_documents(adapter, docling):
    """As LightRAG does, two parsers each send the next document the moment one has ended.

    The block begins in mid-conversion, after Docling has answered once.
    """
    adapter.convert()
    docling.gate.clear()
    with ThreadPoolExecutor(2) as parsers:
        results = parsers.map(lambda _: adapter.convert(), range(10))
        eventually(lambda: len(docling.uploads) > 1)
        yield
        assert list(results) == [SMALL_BUNDLE] * 10
    adapter.wait_until_empty()


@pytest.mark.parametrize("kind", [Atlas, DoclingServe])
def test_a_restart_of_docling_loses_nothing(start, kind):
    with kind() as docling:
        adapter = start(docling)
        with a_queue_of_documents(adapter, docling):
            docling.die()
            docling.gate.set()
            adapter.wait_for_metric("upstream_outage", 1)
            successor = kind(docling.server_port)
        successor.die()
    assert (adapter.log.count("Docling is out"), adapter.log.count("Docling is back")) == (1, 1)


@pytest.mark.parametrize("kind", [Atlas, DoclingServe])
def test_a_failing_proxy_resets_and_a_rotated_token_lose_nothing(start, tmp_path, kind):
    token = tmp_path / "token"
    token.write_text(TOKEN)
    with kind() as docling:
        adapter = start(docling, api_token="", api_token_file=token)
        respond = docling.respond

        for fault in (lambda r: r.refuse(502), lambda r: r.refuse(503), lambda r: r.reset()):
            with a_queue_of_documents(adapter, docling):
                docling.respond = fault
                docling.gate.set()
                adapter.wait_for_metric("upstream_outage", 1)
                docling.respond = respond
            docling.uploads.clear()

        with a_queue_of_documents(adapter, docling):
            docling.token = "SECRET-next"
            token.unlink()
            docling.gate.set()
            adapter.wait_for_metric("upstream_outage", 1)
            token.write_text("SECRET-next\n")
    assert adapter.log.count("Docling is out: Unreachable") == 3
    assert adapter.log.count("Docling is out: CredentialRefused") == 1


def stalling_once(docling, route, stall):
    """The first request for that route is begun by `stall` and then left as it is."""
    respond, test_is_over = docling.respond, threading.Event()

    def respond_or_stall(request):
        if route not in request.path:
            return respond(request)
        docling.respond = respond
        stall(request)
        request.close_connection = True
        return test_is_over.wait(600)

    docling.respond = respond_or_stall
    return test_is_over


def test_a_stalled_fetch_and_a_stalled_upload_are_repeated(start, docling_serve):
    adapter = start(docling_serve, command=WITH_SHORT_NETWORK_DEADLINES)
    for route, stall, size in [
        ("/v1/result/", lambda request: request.begin(200, Content_Length=999), 1),
        ("/async", lambda request: None, 30 * MIB),
    ]:
        test_is_over = stalling_once(docling_serve, route, stall)
        assert adapter.convert(bytes(size)) == SMALL_BUNDLE
        test_is_over.set()
    assert [len(upload.content) for upload in docling_serve.uploads] == [1, 30 * MIB]


def test_a_connection_attempt_that_gets_no_answer_is_given_up(start):
    """Linux ignores a connection attempt while the listener's queue is full."""
    with socket.create_server(("127.0.0.1", 0), backlog=0) as deaf:
        host, port = deaf.getsockname()
        with socket.create_connection((host, port)):
            endpoint = f"http://{host}:{port}"
            adapter = start(
                command=WITH_SHORT_NETWORK_DEADLINES, adapter_upstream_endpoint=endpoint
            )
            assert adapter.failure() == errors.Unreachable.message


def test_the_kernel_is_asked_to_find_a_vanished_host_within_2_minutes(atlas):
    async def options():
        async with make_client(atlas.url, None, None).stream("GET", "/health") as response:
            get = response.extensions["network_stream"].get_extra_info("socket").getsockopt
            names = (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL, socket.TCP_KEEPCNT)
            tcp = [get(socket.IPPROTO_TCP, name) for name in (*names, socket.TCP_USER_TIMEOUT)]
            return get(socket.SOL_SOCKET, socket.SO_KEEPALIVE), *tcp

    is_on, idle, interval, count, unacknowledged_ms = trio.run(options)
    assert is_on
    assert idle + interval * count == unacknowledged_ms / 1000 < 120


def test_docling_serves_503_with_retry_after_is_busy(start, docling_serve):
    adapter = start(docling_serve, adapter_upstream_backoff_seconds=0)
    paths = []
    docling_serve.respond = lambda r: paths.append(r.path) or r.refuse(503, Retry_After=0)
    assert (adapter.failure(), len(paths)) == (errors.Busy.message, 3)


def test_a_503_is_a_missing_token_only_from_a_healthy_atlas(adapter, atlas):
    atlas.token, atlas.is_ready = "", False
    assert adapter.failure() == errors.Unreachable.message
    atlas.is_ready = True
    assert adapter.failure() == errors.CredentialRefused.message
