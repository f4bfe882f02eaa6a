"""Wires the parts together, and takes them apart in reverse."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import trio

from trio_adapter import __version__, signals
from trio_adapter.jobs.manager import JobManager, open_jobs
from trio_adapter.jobs.preparers import open_preparers
from trio_adapter.jobs.reports import Observer
from trio_adapter.jobs.steps import Steps
from trio_adapter.logs import log
from trio_adapter.settings import Kind, Settings
from trio_adapter.spool.root import open_spool
from trio_adapter.state import Mode, ServiceState
from trio_adapter.upstream.kinds import open_upstream
from trio_adapter.web.hand_over import finish_documents
from trio_adapter.web.listeners import close_after_its_queue, close_inherited, listen
from trio_adapter.web.routes import make_app
from trio_adapter.web.server import Server


async def serve(settings: Settings, is_patient_with_all: bool) -> None:
    state = ServiceState()
    with open_spool(settings) as spool, state.on_stop(lambda: log.info("shutting down")):
        signals.obey(hand_over=_soon(state.hand_over), stop=_soon(state.stop))
        listeners = await listen(settings)
        async with (
            open_upstream(settings) as upstream,
            open_preparers(settings) as preparers,
            open_jobs(
                settings, state, spool, Steps(settings, preparers, upstream), Observer()
            ) as jobs,
            open_server(jobs, listeners, is_patient_with_all),
        ):
            _announce(settings, listeners[0])
            await state.wait_while_serving()


@asynccontextmanager
async def open_server(
    jobs: JobManager, listeners: list[trio.SocketListener], is_patient_with_all: bool
) -> AsyncIterator[Server]:
    """Leaving the block finishes a hand-over, if one has begun, and then stops the service."""
    state = jobs.resources.state
    async with trio.open_nursery() as nursery:
        server = Server(make_app(jobs, is_patient_with_all), jobs.resources.settings, nursery)
        for listener in listeners:
            nursery.start_soon(server.accept_from, listener)
        yield server
        listeners = close_inherited(listeners)  # also on a stop, which would answer them with 503
        if state.mode is Mode.HANDING_OVER:
            for listener in listeners:
                for stream in close_after_its_queue(listener):
                    server.take(stream)
            log.info("handing over: no longer listening, and finishing the documents in hand")
            with trio.CancelScope() as hand_over, state.on_stop(hand_over.cancel):
                await finish_documents(server.connections, jobs)
        state.stop()
        # The connections stay until now, so that clients learn what became of their jobs.
        await jobs.wait_until_all_are_gone()
        await server.drain()
        nursery.cancel_scope.cancel()


def _soon(move: Callable[[], None]) -> Callable[[], None]:
    """`move`, made safe to call from a signal handler."""
    token = trio.lowlevel.current_trio_token()

    def ask_the_event_loop() -> None:
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(move)

    return ask_the_event_loop


def _announce(settings: Settings, listener: trio.SocketListener) -> None:
    if settings.kind is Kind.LOCAL:
        log.info("converting locally: a PDF's tables as tables need a full Docling")
        if settings.adapter_upstream_options:
            log.warning("DOCLING_ADAPTER_UPSTREAM_OPTIONS has no effect on the local Docling")
    elif not settings.token:
        log.warning("DOCLING_API_TOKEN is not set: Docling is called without a credential")
    host, port, *_ = listener.socket.getsockname()
    host = f"[{host}]" if ":" in host else host
    line = "listening on http://%s:%d with the upstream %s, version %s"
    log.info(line, host, port, settings.kind, __version__)
