"""One gate before all jobs. A doubt shuts it, and a trial document that gets through opens it."""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio
from trio_util import AsyncValue

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.logs import about, log
from trio_adapter.settings import Settings
from trio_adapter.upstream.decision import Trial, needs_trial
from trio_adapter.upstream.facts import Fact, News
from trio_adapter.upstream.protocol import Setback

TRIAL_PAUSE = 1.0
TRIAL_SECONDS = 10
STRANGERS_WAIT = 10  # for an endpoint that has never been seen to be a Docling

Probe = Callable[[], Awaitable[None]]  # sends one trial, and raises its `Setback`


class Gate:
    def __init__(self, settings: Settings, nursery: trio.Nursery, probe: Probe) -> None:
        self.is_known = settings.is_patient  # also once Docling has answered
        self._settings, self._nursery, self._probe = settings, nursery, probe
        self.is_open = AsyncValue(True)
        self._latest = AsyncValue((-math.inf, Trial.PASSED))  # when it was sent, and how it went
        self._outage: type[errors.Failure] | None = None
        self._began = self._last_doubt = -math.inf

    async def examine(self) -> Trial:
        """Shut the gate, and tell how the next trial goes. All jobs share that trial."""
        now = self._last_doubt = trio.current_time()
        if self.is_open.value:
            self.is_open.value, self._began = False, now
            self._nursery.start_soon(self._send_trials, name="trials")
        _, trial = await self._latest.wait_value(lambda latest: latest[0] > now)
        return trial

    async def opened(self, waiting_since: float) -> None:
        """Past the outage wait, a job stays only for a trial to be sent and answered."""
        while not self.is_open.value:
            due = max(self._began + self._wait, waiting_since) + 2 * TRIAL_PAUSE
            if trio.current_time() >= due:
                raise self._outage or errors.Unreachable
            with trio.move_on_at(due):
                await self.is_open.wait_value(True)

    @property
    def _wait(self) -> float:
        wait = self._settings.adapter_outage_wait_seconds
        return wait if self.is_known else min(wait, STRANGERS_WAIT)

    async def _send_trials(self) -> None:
        """Trials overlap, so one that hangs does not delay the news of Docling's return."""
        async with trio.open_nursery() as trials:
            while True:
                await trio.sleep(TRIAL_PAUSE)  # first, as a Docling that is dying may still answer
                trials.start_soon(self._send_trial, trials.cancel_scope)

    async def _send_trial(self, all_trials: trio.CancelScope) -> None:
        sent, fact = trio.current_time(), None
        # An error that nobody foresaw lets the jobs pass, and the one that meets it will name it.
        with trio.move_on_after(TRIAL_SECONDS) as patience, suppress(Exception):
            try:
                await self._probe()
            except Setback as setback:
                fact = setback.fact
        await trio.lowlevel.checkpoint_if_cancelled()  # another trial may have opened the gate
        fact = Fact(News.UNANSWERED) if patience.cancelled_caught else fact
        if fact and needs_trial(fact, self._settings, is_known=True):
            if sent > self._latest.value[0]:  # else it hung, and a later one has answered since
                self._note_outage(fact)
                self._latest.value = sent, Trial.FAILED
        elif sent > self._last_doubt:
            self._note_return()
            self._latest.value = sent, Trial.PASSED
            # Atlas may be at a lost call or a slow trial. Its 429s would use up all attempts.
            if not (fact and fact.news is News.BUSY and sent < self._last_doubt + self._wait):
                self.is_open.value = True
                all_trials.cancel()

    def _note_outage(self, fact: Fact) -> None:
        cause = fact.cause if fact.cause is errors.CredentialRefused else errors.Unreachable
        if self._outage is None:
            line = "Docling is out: %s. Documents wait for up to %g s"
            log.warning(line, cause.__name__, self._wait, extra=about(cause=cause.label()))
        self._outage = cause
        metrics.OUTAGE.set(1)

    def _note_return(self) -> None:
        if self._outage:
            log.warning("Docling is back after %.0f s", trio.current_time() - self._began)
        self._outage, self._began = None, trio.current_time()
        metrics.OUTAGE.set(0)
