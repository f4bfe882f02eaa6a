"""What a request can ask of the jobs, and the nursery that they all live in."""

from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager

import trio

from trio_adapter.causes import errors
from trio_adapter.jobs.admission import Submit, admit
from trio_adapter.jobs.cleanup import Cleanup
from trio_adapter.jobs.job import Job, Phase
from trio_adapter.jobs.lifecycle import wait_for_cleanup
from trio_adapter.jobs.recent_warnings import RecentWarnings
from trio_adapter.jobs.registry import Registry
from trio_adapter.jobs.reports import Observer
from trio_adapter.jobs.resources import Resources
from trio_adapter.jobs.slots import Slots
from trio_adapter.jobs.steps import Steps
from trio_adapter.settings import Settings
from trio_adapter.spool.folders import Spool
from trio_adapter.state import ServiceState

LONGEST_POLL = 60
WAITING = {Phase.PREPARING, Phase.QUEUED}


class JobManager:
    def __init__(self, resources: Resources, nursery: trio.Nursery) -> None:
        self.resources = resources
        self._registry = resources.registry
        self._nursery = nursery

    async def submit(self, submit: Submit) -> Job:
        return await admit(self.resources, self._nursery, submit)

    def knows(self, task_id: str) -> bool:
        return self._registry.get(task_id) is not None

    def find(self, task_id: str) -> Job:
        if job := self._registry.get(task_id):
            return job
        raise errors.UnknownTask

    def position(self, job: Job) -> int | None:
        """1 for the job that is next at Docling, None for one that is not waiting."""
        if job.status != "pending":
            return None
        waiting = (other for other in self._registry.live.values() if other.phase in WAITING)
        return sum(other.number <= job.number for other in waiting)

    async def poll(self, job: Job, wait: float) -> None:
        with job.being_polled(), trio.move_on_after(min(max(wait, 0), LONGEST_POLL)):
            await job.reached(Phase.READY)

    async def cancel(self, job: Job) -> bool:
        """End the job. True if its files are gone and its slot is free."""
        job.cancel()
        await wait_for_cleanup(job)
        return job.phase is Phase.GONE

    def cancel_unwanted(self, wanted: Container[str]) -> None:
        """Their slots and turns are better given to documents that someone can still fetch."""
        for job in self._registry.live.values():
            if job.is_accepted and job.transfer is None and job.id not in wanted:
                job.cancel()

    async def wait_until_all_are_gone(self) -> None:
        while self._registry.live:
            await next(iter(self._registry.live.values())).reached(Phase.GONE)


@asynccontextmanager
async def open_jobs(
    settings: Settings, state: ServiceState, spool: Spool, steps: Steps, observer: Observer
) -> AsyncIterator[JobManager]:
    """Leaving the block stops the service, and waits for every job's cleanup up to the grace."""
    slots, registry = Slots(settings.adapter_max_jobs, observer), Registry(settings, observer)
    cleanup = Cleanup()
    resources = Resources(settings, state, spool, steps, slots, registry, RecentWarnings(), cleanup)
    with state.on_stop(cleanup.begin_grace):
        async with trio.open_nursery() as nursery:
            try:
                yield JobManager(resources, nursery)
            finally:  # a crash must end too, and the shields would keep it waiting
                state.stop()
