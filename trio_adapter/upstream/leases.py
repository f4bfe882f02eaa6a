"""What a job sees of Docling: it waits for a lease, and converts its document on that lease."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from trio_adapter import errors, metrics
from trio_adapter.deadlines import deadline
from trio_adapter.logs import about, log
from trio_adapter.settings import LONGEST_BACKOFF, Settings
from trio_adapter.upstream.outages import PROBE_PAUSE, Outages
from trio_adapter.upstream.protocol import Conversion, Docling, Forgotten, Interruption, TurnedAway
from trio_adapter.upstream.turns import Turns


@dataclass(frozen=True)
class Upstream:
    """A Docling with its capacity, its health, and a nursery for what outlives a job."""

    settings: Settings
    docling: Docling
    turns: Turns
    outages: Outages | None  # the local Docling restarts its own workers, and has none
    nursery: trio.Nursery

    @asynccontextmanager
    async def lease(self, conversion: Conversion) -> AsyncIterator["Lease"]:
        """Wait for a turn, and for the end of any outage. The conversion deadline starts after."""
        await self.turns.take(conversion)
        try:
            conversion.last_heard = trio.current_time()
            conversion.deadline = trio.current_time() + conversion.seconds_left
            yield Lease(self, conversion)
        finally:
            if conversion.still_converting is not None:
                self.nursery.start_soon(self._keep_turn, conversion, conversion.still_converting)
            else:
                self.turns.give_back(conversion)

    async def _keep_turn(self, conversion: Conversion, until: trio.Event) -> None:
        """The next document would only be refused while Docling is busy with this one."""
        try:
            await until.wait()
        finally:
            self.turns.give_back(conversion)


class Lease:
    """One turn at Docling."""

    def __init__(self, upstream: Upstream, conversion: Conversion) -> None:
        self._docling = upstream.docling
        self._outages = upstream.outages
        self._settings = upstream.settings
        self._conversion = conversion

    async def convert(self) -> bool:
        """True once the zip is saved. False if the job must queue again. Or raise a `Failure`."""
        while True:
            try:
                await self._attempt()
            except Interruption as interruption:
                if self._may_queue_again(interruption):
                    return False
                await self._pause_or_raise(interruption.failure)
            except errors.Failure as failure:
                await self._pause_or_raise(failure)
            else:
                return True

    async def _attempt(self) -> None:
        conversion = self._conversion
        if conversion.remote_task is None:
            metrics.ATTEMPTS.labels("retry" if conversion.sendings else "first").inc()
            conversion.sendings += 1
        with deadline(conversion.deadline, errors.TimedOut):
            await self._docling.convert(conversion)

    def _may_queue_again(self, interruption: Interruption) -> bool:
        outages = self._outages
        if outages is None or outages.is_off:
            return False
        if isinstance(interruption, TurnedAway):
            return self._may_sit_out(interruption, outages)
        can_wait = isinstance(interruption, Forgotten) or outages.report(interruption)
        return can_wait and self._may_send_again(interruption)

    def _may_sit_out(self, interruption: TurnedAway, outages: Outages) -> bool:
        conversion, wait = self._conversion, outages.wait
        if not wait:
            return False
        # Only the time up to Docling's last answer counts against the conversion deadline.
        conversion.seconds_left = conversion.deadline - conversion.last_heard
        # This ends a job that alone is turned away every time, and so ends each outage early.
        is_hopeless = conversion.seconds_in_vain >= wait
        conversion.seconds_in_vain += trio.current_time() - conversion.last_heard + PROBE_PAUSE
        if not outages.report(interruption) or is_hopeless:
            raise interruption.failure from None
        return True

    def _may_send_again(self, interruption: Interruption) -> bool:
        conversion = self._conversion
        if conversion.was_lost:
            return False
        conversion.was_lost, conversion.remote_task = True, None
        conversion.seconds_left = self._settings.inference_timeout_seconds  # Docling starts over
        details = about(conversion.task_id, interruption.failure.label())
        line = "task %s: Docling lost the document, which will be sent once more"
        log.warning(line, conversion.task_id, extra=details)
        return True

    async def _pause_or_raise(self, failure: errors.Failure) -> None:
        conversion, settings = self._conversion, self._settings
        conversion.spent_attempts += 1
        is_last = conversion.spent_attempts >= settings.adapter_upstream_max_attempts
        if failure.retry_after is None or is_last:
            raise failure from None
        backoff = settings.backoff(conversion.spent_attempts)
        pause = min(max(failure.retry_after, backoff), LONGEST_BACKOFF)
        if settings.is_patient:  # else another caller's conversion would use up this one's time
            conversion.deadline += pause
        with deadline(conversion.deadline, errors.TimedOut):
            await trio.sleep(pause)
