"""Finds a job by its ID: one that holds a slot, or one that failed within the TTL."""

from collections import OrderedDict

import trio

from trio_adapter.jobs.job import Job, Phase
from trio_adapter.jobs.reports import Observer
from trio_adapter.settings import Settings
from trio_adapter.spool.folders import Folder

MOST_FAILURES = 1000


class Registry:
    def __init__(self, settings: Settings, observer: Observer) -> None:
        self.live: dict[str, Job] = {}
        self.failed: OrderedDict[str, tuple[float, Job]] = OrderedDict()  # oldest first
        self._settings = settings
        self._observer = observer

    def add(self, folder: Folder) -> Job:
        job = Job(folder, self._observer.moved)
        self.live[job.id] = job
        self._observer.arrived()
        return job

    def get(self, task_id: str) -> Job | None:
        job = self.live.get(task_id)
        if job is not None and job.phase < Phase.CLEANING:
            return job
        self._prune()
        return self.failed[task_id][1] if task_id in self.failed else None

    def remember_failure(self, job: Job) -> None:
        if job.failure:
            expiry = trio.current_time() + self._settings.adapter_result_ttl_seconds
            self.failed[job.id] = (expiry, job)
            self._prune()

    def remove(self, job: Job) -> None:
        del self.live[job.id]

    def _prune(self) -> None:
        while self.failed:
            expiry, _ = next(iter(self.failed.values()))
            if len(self.failed) <= MOST_FAILURES and expiry > trio.current_time():
                break
            self.failed.popitem(last=False)
