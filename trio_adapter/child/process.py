"""One child process, as the adapter sees it. Only the task that opened it ends it."""

import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import cast

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.child import memory
from trio_adapter.child.frames import HEADER, Frame, Request, unpack_failure, unpack_notices
from trio_adapter.logs import log
from trio_adapter.spool import files
from trio_adapter.units import MIB
from trio_adapter.upstream.protocol import Conversion

START_SECONDS = 60
SECONDS_BETWEEN_WEIGHINGS = 0.02
MOST_GROWTH = 256 * MIB  # that a worker may keep between documents

# The child must run this copy of the package, even if it is not installed, and must find no other
# module in that folder or in the working directory.
_PROGRAM = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[3])!r})
import trio_adapter
del sys.path[0]
from trio_adapter.local.main import main
main()
"""


class CannotStart(Exception):
    """The text is the reason, which only `doctor` may show."""


class NotAccepted(Exception):
    """The worker had died before it saw the document, so another one can have it."""


class Worker:
    def __init__(self, process: trio.Process, memory_cap: int) -> None:
        self._process = process
        self._pipes = cast(trio.abc.Stream, process.stdio)
        self._memory_cap = memory_cap
        self._passed_the_cap = False
        self._size_at_start = 0
        self._has_answered = False

    async def ended(self) -> int:
        return await self._process.wait()

    async def start_up(self) -> None:
        try:
            with trio.fail_after(START_SECONDS):
                frame, payload = await self._receive()
        except trio.TooSlowError:
            raise CannotStart(f"Docling was not loaded within {START_SECONDS} s") from None
        except trio.BrokenResourceError:
            raise CannotStart((await self._cause_of_death()).detail) from None
        if frame is Frame.FAILED:
            raise CannotStart(unpack_failure(payload).detail)
        self._size_at_start = memory.taken_by(self._process.pid)

    async def convert(self, conversion: Conversion) -> list[Notice]:
        notices: list[Notice] = []
        document = conversion.document
        request = Request(document.name, document.file.size, document.declines_ocr)
        try:
            await self._pipes.send_all(json.dumps(request).encode() + b"\n")
            await self._receive()  # ACCEPTED
        except trio.BrokenResourceError:
            if not self._passed_the_cap:
                raise NotAccepted from None
        try:
            async with aclosing(files.stream(document.file)) as chunks:
                async for chunk in chunks:
                    await self._pipes.send_all(chunk)
            await conversion.save(self._bundle(notices))
        except trio.BrokenResourceError:
            raise await self._cause_of_death() from None
        return notices

    async def enforce_the_cap(self) -> None:
        """Kill the process once it is too large.

        An rlimit would instead make allocations fail. Docling catches many such errors, and goes on
        to report success without the picture or the sheet that it was reading.
        """
        while memory.taken_by(self._process.pid) <= self._memory_cap:  # noqa: ASYNC110
            await trio.sleep(SECONDS_BETWEEN_WEIGHINGS)
        self._passed_the_cap = True
        self._process.kill()

    async def is_fit_for_another(self) -> bool:
        """Waits until it has tidied up. One that was left in mid-answer cannot be reused."""
        if not self._has_answered or self._passed_the_cap:
            return False
        self._has_answered = False  # the next job may be cancelled before it says a word
        with suppress(trio.BrokenResourceError):
            await self._receive()  # READY
            growth = memory.taken_by(self._process.pid) - self._size_at_start
            if growth <= min(MOST_GROWTH, (self._memory_cap - self._size_at_start) / 2):
                return True
            log.info("the local Docling kept %d MiB, and is replaced", growth // MIB)
        return False

    async def _bundle(self, notices: list[Notice]) -> files.Chunks:
        frame, payload = await self._receive()
        while frame is Frame.DATA:
            yield payload
            frame, payload = await self._receive()
        self._has_answered = True
        if frame is Frame.FAILED:
            raise unpack_failure(payload)
        notices += unpack_notices(payload)

    async def _cause_of_death(self) -> errors.Failure:
        if self._passed_the_cap:
            cap = f"{self._memory_cap // MIB} MiB (DOCLING_ADAPTER_LOCAL_MAX_MEMORY)"
            return errors.OutOfMemory(detail=f"the worker took more than {cap}")
        return errors.WorkerDied(detail=f"the worker ended with status {await self.ended()}")

    async def _receive(self) -> tuple[Frame, bytes]:
        frame, size = HEADER.unpack(await self._receive_exactly(HEADER.size))
        return Frame(frame), await self._receive_exactly(size)

    async def _receive_exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := await self._pipes.receive_some(size - len(data))):
                raise trio.BrokenResourceError
            data += more
        return data


@asynccontextmanager
async def open_worker(memory_cap: int) -> AsyncIterator[Worker]:
    """Yields a worker that is ready. Its pipes outlast it, so all that it wrote can be read."""
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("DOCLING_")}
    try:
        process = await trio.lowlevel.open_process(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Docling's messages quote names and content
            env=inherited | {"PATH": os.devnull},  # no token, and no LibreOffice to follow links
            start_new_session=True,  # Ctrl-C is for the adapter, which then ends its workers
        )
    except OSError as error:
        raise CannotStart(str(error)) from None
    try:
        worker = Worker(process, memory_cap)
        await worker.start_up()
        yield worker
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
            await cast(trio.abc.Stream, process.stdio).aclose()
