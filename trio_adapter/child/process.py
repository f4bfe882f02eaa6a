"""One child process, as the adapter sees it. Only the task that opened it ends it."""

import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import trio

from trio_adapter.causes import errors
from trio_adapter.child import memory
from trio_adapter.child.frames import HEADER, Frame, Reply, Request, unpack_failure, unpack_reply
from trio_adapter.logs import log
from trio_adapter.spool import files
from trio_adapter.units import MIB

START_SECONDS = 60
TIDY_SECONDS = 30
SECONDS_BETWEEN_WEIGHINGS = 0.02
MOST_GROWTH = 256 * MIB  # that a child may keep between documents

# The child must run this copy of the package, even if it is not installed, and must find no other
# module in that folder or in the working directory.
_LAUNCHER = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
import trio_adapter
del sys.path[0]
from trio_adapter.child.inside import main
main(sys.argv[1])
"""

Save = Callable[[files.Chunks], Awaitable[None]]


@dataclass(frozen=True)
class Role:
    """What the children of one pool are."""

    title: str  # for the log
    program: str  # the class that answers for them, as "module:name"
    memory_cap: int


class CannotStart(Exception):
    """The text is the reason, which only `doctor` may show."""


class NotAccepted(Exception):
    """The child had died before it saw the document, so another one can have it."""


class Child:
    def __init__(self, process: trio.Process, role: Role) -> None:
        self._process = process
        self._pipes = cast(trio.abc.Stream, process.stdio)
        self._role = role
        self._passed_the_cap = False
        self._size_at_start = 0
        self._has_answered = False
        self._reply = Reply([])

    async def ended(self) -> int:
        return await self._process.wait()

    async def start_up(self) -> None:
        try:
            with trio.fail_after(START_SECONDS):
                frame, payload = await self._receive()
        except trio.TooSlowError:
            raise CannotStart(f"it was not loaded within {START_SECONDS} s") from None
        except trio.BrokenResourceError:
            raise CannotStart((await self._cause_of_death()).detail) from None
        if frame is Frame.FAILED:
            raise CannotStart(unpack_failure(payload).detail)
        self._size_at_start = memory.taken_by(self._process.pid)

    async def ask(self, request: Request, document: files.File, save: Save) -> Reply:
        try:
            await self._pipes.send_all(json.dumps(request).encode() + b"\n")
            await self._receive()  # ACCEPTED
        except trio.BrokenResourceError:
            if not self._passed_the_cap:
                raise NotAccepted from None
        try:
            async with aclosing(files.stream(document)) as chunks:
                async for chunk in chunks:
                    await self._pipes.send_all(chunk)
            await save(self._output())
        except trio.BrokenResourceError:
            raise await self._cause_of_death() from None
        return self._reply

    async def enforce_the_cap(self) -> None:
        """Kill the process once it is too large.

        An rlimit would instead make allocations fail. Docling catches many such errors, and goes on
        to report success without the picture or the sheet that it was reading.
        """
        while memory.taken_by(self._process.pid) <= self._role.memory_cap:  # noqa: ASYNC110
            await trio.sleep(SECONDS_BETWEEN_WEIGHINGS)
        self._passed_the_cap = True
        self._process.kill()

    async def is_fit_for_another(self) -> bool:
        """Waits until it has tidied up. One that was left in mid-answer cannot be reused."""
        if not self._has_answered or self._passed_the_cap:
            return False
        self._has_answered = False  # the next job may be cancelled before it says a word
        with trio.move_on_after(TIDY_SECONDS), suppress(trio.BrokenResourceError):
            await self._receive()  # READY
            growth = memory.taken_by(self._process.pid) - self._size_at_start
            if growth <= min(MOST_GROWTH, (self._role.memory_cap - self._size_at_start) / 2):
                return True
            log.info("%s kept %d MiB, and is replaced", self._role.title, growth // MIB)
        return False

    async def _output(self) -> files.Chunks:
        frame, payload = await self._receive()
        while frame is Frame.DATA:
            yield payload
            frame, payload = await self._receive()
        self._has_answered = True
        if frame is Frame.FAILED:
            raise unpack_failure(payload)
        self._reply = unpack_reply(payload)

    async def _cause_of_death(self) -> errors.Failure:
        if self._passed_the_cap:
            cap = f"{self._role.memory_cap // MIB} MiB (DOCLING_ADAPTER_LOCAL_MAX_MEMORY)"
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
async def open_child(role: Role) -> AsyncIterator[Child]:
    """Yields a child that is ready. Its pipes outlast it, so all that it wrote can be read."""
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("DOCLING_")}
    try:
        process = await trio.lowlevel.open_process(
            [sys.executable, "-P", "-c", _LAUNCHER, role.program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Docling's messages quote names and content
            env=inherited | {"PATH": os.devnull},  # no token, and no LibreOffice to follow links
            start_new_session=True,  # Ctrl-C is for the adapter, which then ends its children
        )
    except OSError as error:
        raise CannotStart(str(error)) from None
    try:
        child = Child(process, role)
        await child.start_up()
        yield child
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
            await cast(trio.abc.Stream, process.stdio).aclose()
