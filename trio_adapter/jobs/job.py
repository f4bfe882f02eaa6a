"""The state of one job and its legal moves, as its task and the requests both see them. No I/O."""

import math
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum, auto
from itertools import count

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.jobs.transfer import Transfer
from trio_adapter.spool.folders import Folder


class Phase(IntEnum):
    UPLOADING = auto()
    PREPARING = auto()
    QUEUED = auto()
    CONVERTING = auto()
    CHECKING = auto()
    READY = auto()
    DOWNLOADING = auto()
    CLEANING = auto()
    GONE = auto()


MOVES = {
    Phase.UPLOADING: {Phase.PREPARING, Phase.CLEANING},
    Phase.PREPARING: {Phase.QUEUED, Phase.CLEANING},
    Phase.QUEUED: {Phase.CONVERTING, Phase.CLEANING},
    # A job goes back to the queue to sit out an outage, or to be sent again.
    Phase.CONVERTING: {Phase.CHECKING, Phase.QUEUED, Phase.CLEANING},
    Phase.CHECKING: {Phase.READY, Phase.CLEANING},
    Phase.READY: {Phase.DOWNLOADING, Phase.CLEANING},
    Phase.DOWNLOADING: {Phase.CLEANING},
    Phase.CLEANING: {Phase.GONE},
}
AWAITABLE_PHASES = (Phase.READY, Phase.DOWNLOADING, Phase.GONE)

# Told of each move: the job, the phase that it has left, and the seconds that it spent there.
OnMove = Callable[["Job", Phase, float], None]

_acceptances = count(1)


class Job:
    def __init__(self, folder: Folder, on_move: OnMove) -> None:
        self.id = secrets.token_hex(16)
        self.folder = folder
        self.phase = Phase.UPLOADING
        self.number = 0  # its place among all accepted jobs, once it is one
        # Spans the job's task up to its cleanup. Its deadline is the abandonment deadline.
        self.scope = trio.CancelScope()
        # The type alone: an instance would keep its traceback, and with it chunks of the document.
        self.error: type[errors.AdapterError] | None = None
        self.notices: list[Notice] = []  # what its result lacks
        self.transfer: Transfer | None = None
        self._phase_began = trio.current_time()
        self._reached = {phase: trio.Event() for phase in AWAITABLE_PHASES}
        self._on_move = on_move
        self._abandon_after = math.inf
        self._polls = 0

    @property
    def is_accepted(self) -> bool:
        return self.number > 0

    @property
    def failure(self) -> type[errors.Failure] | None:
        return self.error if self.error and issubclass(self.error, errors.Failure) else None

    @property
    def status(self) -> str:
        if self.failure:
            return "failure"
        if self.phase <= Phase.QUEUED:
            return "pending"
        return "started" if self.phase < Phase.READY else "success"

    @property
    def is_leaving(self) -> bool:
        """Whether its slot is about to be free. True before a client can know the job is over."""
        on_last_chunk = self.transfer is not None and self.transfer.on_last_chunk
        return self.phase is Phase.CLEANING or self.error is not None or on_last_chunk

    def enter(self, phase: Phase) -> None:
        assert phase in MOVES[self.phase]
        left, began = self.phase, self._phase_began
        self.phase, self._phase_began = phase, trio.current_time()
        for awaited, event in self._reached.items():
            if phase >= awaited:
                event.set()
        self._on_move(self, left, self._phase_began - began)

    def set_waiting(self, is_waiting: bool) -> None:
        if self.phase is not (phase := Phase.QUEUED if is_waiting else Phase.CONVERTING):
            self.enter(phase)

    async def reached(self, phase: Phase) -> None:
        """Wait until the job is in that phase or past it."""
        await self._reached[phase].wait()

    def accept(self, abandon_after: float) -> None:
        self.number = next(_acceptances)
        self._abandon_after = abandon_after or math.inf
        self.enter(Phase.PREPARING)
        self._restart_abandonment()

    def fail(self, error: type[errors.AdapterError]) -> None:
        """Record why the job ends. The first reason stands, and nothing undoes a delivery."""
        is_delivered = self.transfer is not None and self.transfer.is_whole
        if self.error is None and self.phase < Phase.CLEANING and not is_delivered:
            self.error = error

    def cancel(self) -> None:
        self.fail(errors.Cancelled)
        self.scope.cancel()

    def require_result(self) -> None:
        if self.transfer is not None:
            raise errors.UnknownTask
        if self.error is not None or self.scope.cancel_called:
            raise errors.TaskFailed
        if self.phase is not Phase.READY:
            raise errors.StillRunning

    def claim(self, hang_up: Callable[[], None]) -> Transfer:
        """Take the one download. There is no checkpoint here, so two claims cannot both pass."""
        self.require_result()
        self.transfer = Transfer(self.folder.result, hang_up)
        self.enter(Phase.DOWNLOADING)
        self._restart_abandonment()
        return self.transfer

    @contextmanager
    def being_polled(self) -> Iterator[None]:
        """Hold off abandonment for as long as a poll lasts."""
        self._polls += 1
        self._restart_abandonment()
        try:
            yield
        finally:
            self._polls -= 1
            self._restart_abandonment()

    def _restart_abandonment(self) -> None:
        is_wanted = self._polls or self.transfer
        self.scope.deadline = math.inf if is_wanted else trio.current_time() + self._abandon_after
