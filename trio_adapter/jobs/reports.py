"""Turns the moves of jobs into metrics and log lines."""

from collections.abc import Iterator
from contextlib import contextmanager

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack
from trio_adapter.jobs.job import MOVES, Job, Phase
from trio_adapter.logs import about, log

_JOBS = {phase: metrics.JOBS.labels(phase.name.lower()) for phase in MOVES}
_SECONDS = {phase: metrics.PHASE_SECONDS.labels(phase.name.lower()) for phase in MOVES}
_PAGES = {Lack.EMPTY_PAGES: metrics.EMPTY_PAGES, Lack.UNREADABLE_PAGES: metrics.UNREADABLE_PAGES}


class Observer:
    """Is told all that happens to slots and jobs. The simulator extends it with its checks."""

    @contextmanager
    def asking_for_a_slot(self) -> Iterator[None]:
        """The block ends without an error only if the slot is granted."""
        yield
        metrics.SLOTS_TAKEN.inc()

    def released_a_slot(self) -> None:
        metrics.SLOTS_TAKEN.dec()

    def arrived(self) -> None:
        _JOBS[Phase.UPLOADING].inc()

    def moved(self, job: Job, left: Phase, seconds: float) -> None:
        _SECONDS[left].observe(seconds)
        _JOBS[left].dec()
        if job.phase is not Phase.GONE:
            _JOBS[job.phase].inc()
        if job.phase is Phase.PREPARING:
            log.info("task %s accepted", job.id, extra=about(job.id))
        elif job.phase is Phase.CHECKING:
            metrics.BYTES.labels("result").inc(job.folder.result.size)
        elif job.phase is Phase.READY:
            metrics.FAILURES_IN_A_ROW.clear()
            _report_notices(job)
        elif job.phase is Phase.CLEANING and job.is_accepted:
            _report_outcome(job)


def _report_notices(job: Job) -> None:
    for notice in job.notices:
        if counter := _PAGES.get(notice.lack):
            counter.inc(len(notice.pages))
        details = about(job.id, notice.lack.name.lower())
        bug = f" ({notice.error_type})" if notice.error_type else ""
        log.warning("task %s: %s%s", job.id, notice.sentence, bug, extra=details)


def _report_outcome(job: Job) -> None:
    if job.error is None:
        metrics.OUTCOMES.labels("delivered").inc()
        log.info("task %s delivered", job.id, extra=about(job.id))
        return
    cause = job.error.label()
    metrics.OUTCOMES.labels(cause).inc()
    if job.failure not in {None, errors.Cancelled, errors.Abandoned}:
        metrics.FAILURES_IN_A_ROW.labels(cause).inc()
    log.warning("task %s ended: %s", job.id, job.error.__name__, extra=about(job.id, cause))
