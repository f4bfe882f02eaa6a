"""One gate before all jobs. Without it, an outage would fail the queue job by job.

A failed call shuts it, and from then on a trial document is sent every second. The gate opens when
one gets through. A proxy may turn the trial away while it admits real documents, so now and then
the first waiting document is let through as well, and its success opens the gate too.
"""

import math
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import NamedTuple

import trio
from trio_util import AsyncValue

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.logs import about, log
from trio_adapter.patience import Patience
from trio_adapter.settings import Settings
from trio_adapter.upstream.outages.decision import Trial, without_a_trial
from trio_adapter.upstream.outages.facts import Fact, News

TRIAL_PAUSE = 1.0
TRIAL_SECONDS = 10  # after which a trial counts as failed
LONGEST_TRIAL = 120  # until which a late answer still opens the gate
DOCUMENT_PAUSE = 15  # between two documents that are let through a shut gate
UNTRUSTED_WAIT = 10  # for an address at which no Docling has ever answered

SendTrial = Callable[[], Awaitable[Fact | None]]  # returns the trouble that the trial meets


class Place(NamedTuple):
    """The lowest is let through first. So one that a proxy always turns away holds no other."""

    turned_away_at: float  # or minus infinity
    number: int  # of the job


class State(Enum):
    OPEN = auto()
    IN_DOUBT = auto()  # a call has failed, and no trial has ended since
    OUT = auto()
    # Atlas converts on after a call that broke off. Its 429s would use up the next job's attempts.
    BUSY = auto()


class Event(Enum):
    CALL_FAILED = auto()
    TRIAL_FAILED = auto()
    TRIAL_MET_BUSY = auto()
    GOT_THROUGH = auto()  # a trial, or a document that was let through


# A pair that is not listed changes nothing.
MOVES = {
    (State.OPEN, Event.CALL_FAILED): State.IN_DOUBT,
    (State.IN_DOUBT, Event.TRIAL_FAILED): State.OUT,
    (State.IN_DOUBT, Event.TRIAL_MET_BUSY): State.BUSY,
    (State.IN_DOUBT, Event.GOT_THROUGH): State.OPEN,
    (State.OUT, Event.TRIAL_MET_BUSY): State.BUSY,
    (State.OUT, Event.GOT_THROUGH): State.OPEN,
    (State.BUSY, Event.TRIAL_FAILED): State.OUT,
    (State.BUSY, Event.GOT_THROUGH): State.OPEN,
}


class Gate:
    def __init__(self, settings: Settings, nursery: trio.Nursery, send_trial: SendTrial) -> None:
        self.state = State.OPEN
        self.has_met_docling = False
        self.cause: type[errors.Failure] = errors.Unreachable  # by the latest trial
        self._settings = settings
        self._nursery = nursery
        self._send_trial = send_trial
        self._trials = trio.CancelScope()
        self._waiting: dict[Place, trio.Event] = {}
        self._latest = AsyncValue((-math.inf, Trial.PASSED))  # when it was sent, and how it went
        self._shut_at = -math.inf
        self._wait_began = -math.inf
        self._last_failed_call = -math.inf
        self._last_let_through = -math.inf

    # The jobs' side.

    @property
    def is_clear(self) -> bool:
        """Open, and the jobs that it held are back in the queue, so that none is passed."""
        return self.state is State.OPEN and not self._waiting

    def trusts_the_address(self, patience: Patience) -> bool:
        return self.has_met_docling or patience.trusts_the_address

    async def examine(self) -> Trial:
        """Shut the gate, and tell how the next trial goes. All jobs share that trial."""
        now = self._last_failed_call = trio.current_time()
        self._move(Event.CALL_FAILED)
        _, trial = await self._latest.wait_value(lambda latest: latest[0] > now)
        return trial

    async def wait(self, patience: Patience, place: Place, last_try: float) -> bool:
        """True once the gate is open, or the job may try in spite of it.

        When the outage wait has run out, each job gets one more try, and then False. A Docling that
        is only busy is not out, so there the job goes on to use its own attempts.
        """
        while self.state is not State.OPEN:
            # A Docling that returns busy gets a wait of its own, but not again and again.
            seconds = self._seconds_to_wait(patience)
            ends = min(self._wait_began, self._shut_at + seconds) + seconds
            has_a_try_left = last_try < ends
            due = ends if has_a_try_left else last_try + 2 * TRIAL_PAUSE
            if trio.current_time() >= due:
                return has_a_try_left or self.state is State.BUSY
            called = self._waiting[place] = trio.Event()
            try:
                with trio.move_on_at(due):
                    await called.wait()
                    return True
            finally:
                del self._waiting[place]
        return True

    def note_a_document_got_through(self) -> None:
        self._note_answer(trio.current_time(), is_busy=False)

    def _seconds_to_wait(self, patience: Patience) -> float:
        seconds = self._settings.adapter_outage_wait_seconds
        return seconds if self.trusts_the_address(patience) else min(seconds, UNTRUSTED_WAIT)

    # The trials.

    async def _send_trials(self, scope: trio.CancelScope) -> None:
        """Trials overlap, so one that hangs does not delay the news of Docling's return."""
        with scope:
            async with trio.open_nursery() as trials:
                while True:
                    await trio.sleep(TRIAL_PAUSE)  # first, as a dying Docling may still answer
                    trials.start_soon(self._run_a_trial)

    async def _run_a_trial(self) -> None:
        sent = trio.current_time()
        with trio.move_on_after(LONGEST_TRIAL):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._note_if_overdue, sent)
                fact = await self._send_trial()
                await trio.lowlevel.checkpoint_if_cancelled()  # another may have opened the gate
                nursery.cancel_scope.cancel()
                if fact and without_a_trial(fact, self._settings, True) is None:
                    self._note_failure(sent, fact)
                else:
                    self._note_answer(sent, is_busy=bool(fact and fact.news is News.BUSY))

    async def _note_if_overdue(self, sent: float) -> None:
        await trio.sleep_until(sent + TRIAL_SECONDS)
        self._note_failure(sent, Fact(News.UNANSWERED))

    def _note_failure(self, sent: float, fact: Fact) -> None:
        if sent < self._latest.value[0]:  # it has hung, and a later one has ended since
            return
        is_the_token = fact.cause is errors.CredentialRefused
        self.cause = errors.CredentialRefused if is_the_token else errors.Unreachable
        self._latest.value = sent, Trial.FAILED
        self._move(Event.TRIAL_FAILED)
        # Right after a failed trial, so that a Docling which has just returned gets the next trial
        # and not this document, whose failure would not count.
        if trio.current_time() >= self._last_let_through + DOCUMENT_PAUSE:
            self._last_let_through = trio.current_time()
            if self._waiting:
                self._waiting[min(self._waiting)].set()

    def _note_answer(self, sent: float, is_busy: bool) -> None:
        if sent > self._last_failed_call:  # else the call has failed in spite of it
            self._latest.value = max(sent, self._latest.value[0]), Trial.PASSED
            self._move(Event.TRIAL_MET_BUSY if is_busy else Event.GOT_THROUGH)

    # What goes with a change of state.

    def _move(self, event: Event) -> None:
        old, now = self.state, trio.current_time()
        new = self.state = MOVES.get((old, event), old)
        if new is old:
            return
        metrics.OUTAGE.set(new is State.OUT)
        if new is State.OUT:
            line = "Docling is out: %s. Documents wait for up to %g s"
            seconds = self._settings.adapter_outage_wait_seconds
            log.warning(line, self.cause.__name__, seconds, extra=about(cause=self.cause.label()))
            return
        if old is State.OUT:
            log.warning("Docling is back after %.0f s", now - self._wait_began)
        self._wait_began = self._last_let_through = now
        self.cause = errors.Unreachable
        if new is State.IN_DOUBT:
            self._shut_at = now
            self._trials = trio.CancelScope()
            self._nursery.start_soon(self._send_trials, self._trials, name="trials")
        elif new is State.OPEN:
            self._trials.cancel()
            for called in self._waiting.values():
                called.set()
