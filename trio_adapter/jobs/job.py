"""The state of one job, as its task and the requests about it both see it. No I/O."""

import math
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum, auto

import trio
from trio_util import AsyncValue

from trio_adapter import errors, metrics
from trio_adapter.jobs.transfer import Transfer
from trio_adapter.spool.files import File


class Phase(IntEnum):
    """A job moves to the next phase, or from any earlier one to CLEANING."""

    UPLOADING = auto()
    QUEUED = auto()
    CONVERTING = auto()
    CHECKING = auto()
    READY = auto()
    DOWNLOADING = auto()
    CLEANING = auto()
    GONE = auto()


PHASE_LABELS = {phase: phase.name.lower() for phase in Phase if phase < Phase.GONE}
for _label in PHASE_LABELS.values():
    metrics.JOBS.labels(_label)  # shown as 0 from the start


class Job:
    def __init__(self, result: File, abandon_after: float) -> None:
        self.id = secrets.token_hex(16)
        self.result = result
        # Spans the job's life up to its cleanup. Its deadline is the abandonment deadline.
        self.scope = trio.CancelScope()
        self.accepted = False
        # The type alone: an instance would keep its traceback, and with it chunks of the document.
        self.error: type[errors.AdapterError] | None = None
        self.transfer: Transfer | None = None
        self._phase = AsyncValue(Phase.UPLOADING)
        self._phase_began = trio.current_time()
        self._abandon_after = abandon_after or math.inf
        self._attendants = 0
        metrics.JOBS.labels(PHASE_LABELS[self.phase]).inc()

    @property
    def phase(self) -> Phase:
        return self._phase.value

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
        assert phase == self.phase + 1 or self.phase < phase == Phase.CLEANING
        now = trio.current_time()
        metrics.PHASE_SECONDS.labels(PHASE_LABELS[self.phase]).observe(now - self._phase_began)
        metrics.JOBS.labels(PHASE_LABELS[self.phase]).dec()
        if phase is not Phase.GONE:
            metrics.JOBS.labels(PHASE_LABELS[phase]).inc()
        self._phase.value, self._phase_began = phase, now

    async def reached(self, phase: Phase) -> None:
        await self._phase.wait_value(lambda current: current >= phase)

    def accept(self) -> None:
        self.accepted = True
        self.enter(Phase.QUEUED)
        self._restart_abandonment()

    def fail(self, error: type[errors.AdapterError]) -> None:
        """Record why the job ends. The first reason stands."""
        if self.error is None and self.phase < Phase.CLEANING:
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
        self.transfer = Transfer(self.result, hang_up)
        self.enter(Phase.DOWNLOADING)
        self._restart_abandonment()
        return self.transfer

    @contextmanager
    def attended(self) -> Iterator[None]:
        """Hold off abandonment for as long as a poll lasts."""
        self._attendants += 1
        self._restart_abandonment()
        try:
            yield
        finally:
            self._attendants -= 1
            self._restart_abandonment()

    def _restart_abandonment(self) -> None:
        watched = self._attendants or self.transfer
        self.scope.deadline = math.inf if watched else trio.current_time() + self._abandon_after
