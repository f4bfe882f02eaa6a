"""Finds a job by its ID: one that holds a slot, or one that failed within the TTL."""

from collections import OrderedDict

import trio

from trio_adapter import errors, metrics
from trio_adapter.jobs.job import Job, Phase
from trio_adapter.logs import log

MOST_FAILURES = 1000


class Registry:
    def __init__(self, ttl: float) -> None:
        self.closed = False
        self.live: dict[str, Job] = {}
        self.failed: OrderedDict[str, tuple[float, Job]] = OrderedDict()  # oldest first
        self._ttl = ttl

    def add(self, job: Job) -> None:
        self.live[job.id] = job
        if self.closed:
            job.cancel()

    def find(self, task_id: str) -> Job:
        job = self.live.get(task_id)
        if job is not None and job.phase < Phase.CLEANING:
            return job
        self._prune()
        if task_id not in self.failed:
            raise errors.UnknownTask
        return self.failed[task_id][1]

    def retire(self, job: Job) -> None:
        """Publish how the job ended. This precedes its deletion, which may take for ever."""
        job.enter(Phase.CLEANING)
        if not job.accepted:
            return
        metrics.OUTCOMES.labels(job.error.label() if job.error else "delivered").inc()
        if job.error:
            log.warning("task %s ended: %s", job.id, job.error.__name__)
        else:
            log.info("task %s delivered", job.id)
        if job.failure:
            self.failed[job.id] = (trio.current_time() + self._ttl, job)
            self._prune()

    def remove(self, job: Job) -> None:
        del self.live[job.id]
        job.enter(Phase.GONE)

    def close(self) -> None:
        self.closed = True
        for job in self.live.values():
            job.cancel()

    def _prune(self) -> None:
        while self.failed:
            expiry, _ = next(iter(self.failed.values()))
            if len(self.failed) <= MOST_FAILURES and expiry > trio.current_time():
                break
            self.failed.popitem(last=False)
