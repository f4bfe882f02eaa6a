"""Takes a document through Docling: wait, attempt, and after a setback do what is decided."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import trio

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.deadlines import deadline
from trio_adapter.logs import about, log
from trio_adapter.settings import Settings
from trio_adapter.upstream.decision import Evidence, History, Trial, decide, needs_trial
from trio_adapter.upstream.gate import Gate
from trio_adapter.upstream.protocol import Conversion, Docling, Setback
from trio_adapter.upstream.turns import Turn, Turns

LOST = "task %s: Docling lost the document, which will be sent once more"


@dataclass(frozen=True)
class Converter:
    settings: Settings
    docling: Docling
    turns: Turns
    gate: Gate

    async def convert(self, conversion: Conversion, waits: Callable[[bool], None]) -> list[Notice]:
        """Save the zip and return what it lacks, or raise a `Failure`.

        `waits` is told whether the job is waiting or at Docling. The conversion deadline runs only
        while it is at Docling, so neither the queue nor an outage uses it up.
        """
        history, resume, label = History(self.settings.inference_timeout_seconds), None, "first"
        waiting_since = trio.current_time()
        with Turn(self.turns, conversion.number) as turn:
            while True:
                await turn.take(alone=history.goes_alone)
                if not self.gate.is_open.value:
                    waits(True)
                    await self.gate.opened(waiting_since)
                waits(False)
                if resume is None:
                    metrics.ATTEMPTS.labels(label).inc()
                    turn.forget_past_company()
                attempt = resume or partial(self.docling.convert, conversion, turn)
                began = trio.current_time()
                try:
                    with deadline(began + history.seconds_left, errors.TimedOut):
                        return await attempt()
                except Setback as setback:
                    fact, resume, answered = setback.fact, setback.resume, setback.last_answer

                waiting_since, had_company = trio.current_time(), turn.had_company
                trial = Trial.NOT_SENT
                if needs_trial(fact, self.settings, self.gate.is_known):
                    waits(True)
                    trial = await self.gate.examine()
                evidence = Evidence(fact, trial, had_company, began, answered, waiting_since)
                decision = decide(evidence, history, self.settings)
                if decision.history.losses > history.losses:
                    waits(True)
                    task_id = conversion.task_id
                    log.warning(LOST, task_id, extra=about(task_id, fact.cause.label()))
                await trio.sleep(decision.pause)
                if decision.failure:
                    raise decision.failure(detail=fact.detail)
                history, label = decision.history, "retry"
