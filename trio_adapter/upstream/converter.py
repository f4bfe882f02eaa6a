"""Takes a document through Docling: wait, try, and after a setback do what is decided."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import trio

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.deadlines import deadline
from trio_adapter.logs import about, log
from trio_adapter.patience import Patience
from trio_adapter.settings import Settings
from trio_adapter.spool.files import File
from trio_adapter.upstream.outages.decision import Case, History, Trial, decide, without_a_trial
from trio_adapter.upstream.outages.facts import News
from trio_adapter.upstream.outages.gate import Gate, Place, State
from trio_adapter.upstream.protocol import Attempt, Conversion, Docling, Document, Setback
from trio_adapter.upstream.turns import Turn, Turns

SetWaiting = Callable[[bool], None]  # is told whether the job is waiting, or at Docling


@dataclass(frozen=True)
class Converter:
    settings: Settings
    docling: Docling
    turns: Turns
    gate: Gate

    @contextmanager
    def stay(
        self, task_id: str, number: int, patience: Patience, set_waiting: SetWaiting
    ) -> Iterator["Stay"]:
        """Turns go to the lowest `number`."""
        with Turn(self.turns, number) as turn:
            yield Stay(self, turn, task_id, patience, set_waiting)


class Stay:
    """One job's time with Docling. All that it converts shares its place and its deadline.

    That deadline runs only while the job is at Docling, so no queue or outage uses it up.
    """

    def __init__(
        self,
        upstream: Converter,
        turn: Turn,
        task_id: str,
        patience: Patience,
        set_waiting: SetWaiting,
    ) -> None:
        self._settings = upstream.settings
        self._docling = upstream.docling
        self._gate = upstream.gate
        self._turn = turn
        self._task_id = task_id
        self._patience = patience
        self._set_waiting = set_waiting
        self._history = History(upstream.settings.inference_timeout_seconds)
        self._last_try = -math.inf  # when it ended
        self._place = Place(-math.inf, turn.number)
        self._is_past_a_shut_gate = False
        self._was_token_refused = False  # at its last try

    async def convert(self, document: Document, result: File) -> list[Notice]:
        """Save the zip and return what it lacks, or raise a `Failure`."""
        self._history = self._history.for_another_copy()
        resume: Attempt | None = None
        while True:
            await self._wait_for_docling(needs_the_turn=resume is None)
            self._is_past_a_shut_gate = self._gate.state is not State.OPEN
            began = trio.current_time()
            due = began + self._history.seconds_left
            try:
                with deadline(due, errors.TimedOut):
                    notices = await (resume or self._sending(document, result, due))()
            except Setback as setback:
                resume = setback.resume
                await self._recover_from(setback, began)
            except errors.Failure:
                self._charge_since(began)
                raise
            else:
                self._charge_since(began)
                self._note_doclings_answer()
                return notices

    async def _wait_for_docling(self, needs_the_turn: bool) -> None:
        """A task that is taken up again has its turn still, or is converted and needs none."""
        if needs_the_turn:
            await self._take_the_turn()
            may_try = False
            while not (may_try or self._gate.is_clear):
                self._turn.pass_on()  # so that the gate has every job to choose from
                await self._wait_at_the_gate()
                may_try = self._gate.state is not State.OPEN
                await self._take_the_turn()
        elif self._gate.state is not State.OPEN:
            await self._wait_at_the_gate()
        self._set_waiting(False)

    async def _take_the_turn(self) -> None:
        if not self._turn.is_taken:
            self._set_waiting(True)
        await self._turn.take(alone=self._history.goes_alone)

    async def _wait_at_the_gate(self) -> None:
        self._set_waiting(True)
        if not await self._gate.wait(self._patience, self._place, self._last_try):
            # A firewall may turn away either the trial or the document, so it takes both.
            raise self._gate.cause if self._was_token_refused else errors.Unreachable

    def _sending(self, document: Document, result: File, due: float) -> Attempt:
        metrics.ATTEMPTS.labels("first" if self._last_try == -math.inf else "retry").inc()
        limit = self._settings.adapter_max_result_bytes
        conversion = Conversion(document, result, limit, due, self._note_doclings_answer)
        return partial(self._docling.convert, conversion, self._turn)

    def _note_doclings_answer(self) -> None:
        if self._is_past_a_shut_gate:
            self._is_past_a_shut_gate = False
            self._gate.note_a_document_got_through()

    def _charge_since(self, began: float) -> None:
        self._last_try = trio.current_time()
        self._history = self._history.charged(self._last_try - began)

    async def _recover_from(self, setback: Setback, began: float) -> None:
        """Return when the next try is due, or raise the document's `Failure`."""
        self._last_try = trio.current_time()
        self._was_token_refused = setback.fact.cause is errors.CredentialRefused
        if setback.fact.news is News.DENIED:
            self._place = Place(self._last_try, self._turn.number)
        case = Case(
            setback.fact,
            await self._trial_after(setback),
            seconds=self._last_try - began,
            answered_after=setback.last_answer and setback.last_answer - began,
            history=self._history,
            patience=self._patience,
            settings=self._settings,
        )
        decision = decide(case)
        self._history = decision.history
        if decision.history.losses > case.history.losses:
            self._set_waiting(True)
            line = "task %s: Docling lost the document, which will be sent once more"
            log.warning(line, self._task_id, extra=about(self._task_id, case.fact.cause.label()))
        await trio.sleep(decision.pause)
        if decision.failure:
            raise decision.failure(detail=case.fact.detail) from None

    async def _trial_after(self, setback: Setback) -> Trial:
        fact, gate = setback.fact, self._gate
        if fact.shows_a_working_docling:
            self._note_doclings_answer()
        if reason := without_a_trial(fact, self._settings, gate.trusts_the_address(self._patience)):
            return reason
        self._set_waiting(True)
        is_still_out = self._is_past_a_shut_gate and gate.state is not State.BUSY
        return Trial.STILL_OUT if is_still_out else await gate.examine()
