"""Docling in warm child processes, so that cancelling a conversion can kill it."""

import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from importlib.util import find_spec
from typing import cast

import trio
from trio_util import move_on_when

from trio_adapter import errors
from trio_adapter.logs import log, type_of
from trio_adapter.settings import Settings
from trio_adapter.spool import files
from trio_adapter.upstream.local import child
from trio_adapter.upstream.local.child import FRAME, Frame
from trio_adapter.upstream.protocol import Conversion, Document

SECONDS_BETWEEN_STARTS = 1
_PIPE_ERRORS = (trio.BrokenResourceError, trio.ClosedResourceError)

# A worker on loan, and the event that gives it back fit for another document.
Loan = tuple[trio.Process, trio.Event]


class Local:
    def __init__(self) -> None:
        self._lend, self._borrow = trio.open_memory_channel[Loan](0)

    async def convert(self, conversion: Conversion) -> None:
        process, given_back = await self._borrow.receive()
        pipes = cast(trio.abc.Stream, process.stdio)
        try:
            try:
                await _next_frame(pipes)  # READY
            except _PIPE_ERRORS:
                raise errors.Unreachable(retry_after=0) from None
            await _send(pipes, conversion.document)
            frame, size = await _next_frame(pipes)
            if frame is Frame.DATA:
                await conversion.save(_bundle(pipes, size))
            given_back.set()
        except _PIPE_ERRORS:
            raise errors.CouldNotConvert from None  # it died on this document
        finally:
            if not given_back.is_set():
                process.kill()
        if frame is not Frame.DATA:
            raise errors.NoText if frame is Frame.NO_TEXT else errors.CouldNotConvert

    async def keep_a_worker(self) -> None:
        while True:
            next_start = trio.current_time() + SECONDS_BETWEEN_STARTS
            try:
                async with _open_worker() as process, move_on_when(process.wait):
                    while True:
                        given_back = trio.Event()
                        await self._lend.send((process, given_back))
                        await given_back.wait()
                log.warning("the local Docling ended with status %s", process.returncode)
            except OSError as error:
                log.error("the local Docling did not start: %s", type_of(error))
            await trio.sleep_until(next_start)


@asynccontextmanager
async def open_local(settings: Settings) -> AsyncIterator[Local]:
    if find_spec("docling") is None:
        raise errors.SetupError(
            "No Docling to convert with: set DOCLING_ADAPTER_UPSTREAM_ENDPOINT, or install this"
            " package with its extra 'local' (in a checkout: pip install '.[local]')"
        )
    local = Local()
    async with trio.open_nursery() as nursery:
        for _ in range(min(settings.turns, settings.adapter_max_jobs)):
            nursery.start_soon(local.keep_a_worker)
        yield local
        nursery.cancel_scope.cancel()


@asynccontextmanager
async def _open_worker() -> AsyncIterator[trio.Process]:
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("DOCLING_")}
    process = await trio.lowlevel.open_process(
        [sys.executable, "-P", child.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # Docling's messages quote names and content
        env=inherited | {"PATH": os.devnull},  # no token, and no LibreOffice to follow links
        start_new_session=True,  # Ctrl-C is for the adapter, which then ends its workers
    )
    try:
        yield process
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
            await cast(trio.abc.Stream, process.stdio).aclose()


async def _send(pipes: trio.abc.Stream, document: Document) -> None:
    await pipes.send_all(json.dumps([document.name, document.file.size]).encode() + b"\n")
    async with aclosing(files.stream(document.file)) as chunks:
        async for chunk in chunks:
            await pipes.send_all(chunk)


async def _bundle(pipes: trio.abc.Stream, size: int) -> files.Chunks:
    frame = Frame.DATA
    while frame is Frame.DATA:
        yield await _receive_exactly(pipes, size)
        frame, size = await _next_frame(pipes)
    if frame is not Frame.END:
        raise errors.CouldNotConvert


async def _next_frame(pipes: trio.abc.Stream) -> tuple[Frame, int]:
    frame, size = FRAME.unpack(await _receive_exactly(pipes, FRAME.size))
    return Frame(frame), size


async def _receive_exactly(pipes: trio.abc.Stream, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := await pipes.receive_some(size - len(data))):
            raise trio.BrokenResourceError
        data += more
    return data
