"""Wires the parts together, and takes them apart in reverse on SIGTERM or SIGINT."""

import signal
from contextlib import suppress
from resource import RLIMIT_NOFILE, getrlimit, setrlimit

import trio

from trio_adapter.errors import SetupError
from trio_adapter.jobs.desk import open_desk
from trio_adapter.logs import log
from trio_adapter.settings import Kind, Settings
from trio_adapter.spool.root import open_spool
from trio_adapter.upstream.kinds import open_upstream
from trio_adapter.web.routes import make_app
from trio_adapter.web.server import Server


async def serve(settings: Settings) -> None:
    with (
        trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals,
        open_spool(settings) as spool,
    ):
        listeners = await _listen(settings)
        # The server outlives the jobs, so that it can tell their clients what became of them.
        async with open_upstream(settings) as upstream, trio.open_nursery() as connections:
            async with open_desk(settings, spool, upstream) as desk:
                server = Server(make_app(desk, settings.max_file_size), settings)
                await connections.start(trio.serve_listeners, server.serve, listeners)
                _announce(settings, listeners[0])
                await anext(signals)
                log.info("shutting down")
            await server.drain()
            connections.cancel_scope.cancel()


async def _listen(settings: Settings) -> list[trio.SocketListener]:
    # The usual soft limit of 1024 descriptors would run out before the cap on connections.
    soft, hard = getrlimit(RLIMIT_NOFILE)
    wanted = 2 * (settings.adapter_max_connections + settings.adapter_max_jobs) + 256
    with suppress(ValueError, OSError):
        setrlimit(RLIMIT_NOFILE, (max(soft, wanted if hard < 0 else min(wanted, hard)), hard))
    host, port = settings.adapter_host.strip("[]"), settings.adapter_port
    try:
        return await trio.open_tcp_listeners(port, host=host)
    except (OSError, UnicodeError) as error:
        raise SetupError(
            f"DOCLING_ADAPTER_HOST, DOCLING_ADAPTER_PORT: cannot listen on {host}:{port}: {error}"
        ) from None


def _announce(settings: Settings, listener: trio.SocketListener) -> None:
    if settings.kind is Kind.LOCAL:
        log.info("converting locally, without models: PDF layout and OCR need a full Docling")
    elif not settings.token:
        log.warning("DOCLING_API_TOKEN is not set: Docling is called without a credential")
    host, port, *_ = listener.socket.getsockname()
    host = f"[{host}]" if ":" in host else host
    log.info("listening on http://%s:%d with the upstream %s", host, port, settings.kind)
