"""Docling's health, as all jobs share it. An outage pauses the turns until a probe gets through."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio

from trio_adapter import errors, metrics
from trio_adapter.logs import about, log
from trio_adapter.settings import Kind, Settings
from trio_adapter.upstream.protocol import Dropped, Interruption
from trio_adapter.upstream.turns import Turns

PROBE_PAUSE = 1.0
PROBE_SECONDS = 10
# A call that fails this soon after a good probe continues the outage and starts no new one.
RELAPSE_SECONDS = 2
# For an endpoint that takes a document, drops it, and has never been seen to be a Docling.
STRANGERS_WAIT = 10

# Returns if Docling could take a document. Raises `Interruption` or `Busy` if not.
Probe = Callable[[], Awaitable[None]]


@dataclass
class _Outage:
    cause: type[errors.Failure]
    began: float = field(default_factory=trio.current_time)
    has_dropped_a_document: bool = False
    watch: trio.CancelScope = field(default_factory=trio.CancelScope)
    relapse: trio.Event = field(default_factory=trio.Event)


class Outages:
    def __init__(
        self, settings: Settings, turns: Turns, nursery: trio.Nursery, probe: Probe
    ) -> None:
        self.has_answered = False
        self.is_off = not settings.adapter_outage_wait_seconds
        self._probe = probe
        self._settings = settings
        self._turns = turns
        self._nursery = nursery
        self._outage: _Outage | None = None

    @property
    def wait(self) -> float:
        """How long an outage holds jobs. It is 0 while a typing error could be its cause."""
        is_known = self.has_answered or self._settings.is_patient
        return self._settings.adapter_outage_wait_seconds if is_known else 0

    def note_answer(self) -> None:
        self.has_answered = True
        # Behind a paused queue, an answer is to a call from before the outage and proves nothing.
        if self._outage and not self._turns.is_paused:
            self._end(self._outage)

    def report(self, interruption: Interruption) -> bool:
        """Pause the turns. False if the outage has already lasted longer than jobs may wait."""
        if self._outage is None:
            cause = _cause_of(interruption)
            self._outage = _Outage(cause)
            metrics.OUTAGE.set(1)
            line = "Docling is out: %s. Documents wait for up to %g s"
            log.warning(line, cause.__name__, self._limit, extra=about(cause=cause.label()))
            self._nursery.start_soon(self._watch, self._outage, name="outage")
        self._outage.has_dropped_a_document |= isinstance(interruption, Dropped)
        self._outage.relapse.set()
        self._turns.pause()
        return not self._is_overdue(self._outage, trio.current_time())

    @property
    def _limit(self) -> float:
        return self.wait or min(self._settings.adapter_outage_wait_seconds, STRANGERS_WAIT)

    def _is_overdue(self, outage: _Outage, moment: float) -> bool:
        return moment >= outage.began + self._limit

    async def _watch(self, outage: _Outage) -> None:
        with outage.watch:
            while self._turns.is_paused:
                await self._probe_until_back(outage)
                outage.relapse = trio.Event()
                self._turns.resume()
                await self._wait_for_a_relapse(outage)
                await trio.lowlevel.checkpoint_if_cancelled()  # an answer may have ended it
            self._end(outage)

    async def _wait_for_a_relapse(self, outage: _Outage) -> None:
        """docling-serve soon answers or fails a job's call. Atlas's silence says nothing."""
        while not self._turns.is_paused:
            with trio.move_on_after(RELAPSE_SECONDS):
                await outage.relapse.wait()
            if self._settings.kind is Kind.ATLAS or not self._turns.is_in_use:
                return

    async def _probe_until_back(self, outage: _Outage) -> None:
        """Probes overlap, so one that hangs does not delay the news of Docling's return."""
        async with trio.open_nursery() as probes:

            async def probe_once(asked: float) -> None:
                if await self._is_back(outage):
                    probes.cancel_scope.cancel()
                else:
                    self._give_up(outage, asked)

            await trio.sleep(PROBE_PAUSE)  # a Docling that is dying may still answer at first
            while True:
                asked = trio.current_time()
                probes.start_soon(probe_once, asked)
                await trio.sleep(PROBE_PAUSE)
                self._give_up(outage, asked)

    async def _is_back(self, outage: _Outage) -> bool:
        with trio.move_on_after(PROBE_SECONDS):
            try:
                await self._probe()
            except errors.Busy:
                # Atlas may still be converting what it dropped, and would refuse its second try.
                is_overdue = self._is_overdue(outage, trio.current_time())
                return is_overdue or not outage.has_dropped_a_document
            except Interruption as interruption:
                outage.cause = _cause_of(interruption)
                return False
            except Exception:  # let a job meet it, whose failure will name it
                return True
            return True
        return False

    def _give_up(self, outage: _Outage, asked: float) -> None:
        """A job fails once a probe, sent after its time was up, has failed or taken a second."""
        if self._is_overdue(outage, asked):
            self._turns.refuse(outage.cause, waiting_since=asked)

    def _end(self, outage: _Outage) -> None:
        self._outage = None
        outage.watch.cancel()
        metrics.OUTAGE.set(0)
        log.warning("Docling is back after %.0f s", trio.current_time() - outage.began)


def _cause_of(interruption: Interruption) -> type[errors.Failure]:
    """What the jobs in the queue would fail with. What broke one call is no concern of theirs."""
    is_token = isinstance(interruption.failure, errors.CredentialRefused)
    return errors.CredentialRefused if is_token else errors.Unreachable
