"""What a request can ask of the jobs, and the nursery that they all live in."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from trio_adapter import errors
from trio_adapter.jobs.cleanup import Cleanup
from trio_adapter.jobs.job import Job, Phase
from trio_adapter.jobs.lifecycle import Shared, Upload, run_job
from trio_adapter.jobs.registry import Registry
from trio_adapter.jobs.slots import Slots
from trio_adapter.logs import log
from trio_adapter.settings import Settings
from trio_adapter.spool.folders import Spool
from trio_adapter.upstream.protocol import Upstream
from trio_adapter.upstream.turns import Turns

LONGEST_POLL = 60
DELETION_PATIENCE = 2
SHUTDOWN_GRACE = 5


class Desk:
    def __init__(self, shared: Shared, nursery: trio.Nursery) -> None:
        self.shared = shared
        self._nursery = nursery

    async def submit(self, upload: Upload) -> Job:
        """Return the job once its document is stored, or raise the reason why it is not."""
        self._require_open()
        job: Job = await self._nursery.start(run_job, self.shared, upload, name="job")
        if not job.accepted:
            await _wait_until_gone(job)
            self._require_open()  # only a shutdown can cancel a job that has no ID yet
            assert job.error is not None
            raise job.error
        log.info("task %s accepted", job.id)
        return job

    def find(self, task_id: str) -> Job:
        return self.shared.registry.find(task_id)

    def position(self, job: Job) -> int | None:
        return self.shared.turns.position(job.id) if job.status == "pending" else None

    async def poll(self, task_id: str, wait: float) -> Job:
        job = self.find(task_id)
        with job.attended(), trio.move_on_after(min(max(wait, 0), LONGEST_POLL)):
            await job.reached(Phase.READY)
        return job

    async def cancel(self, task_id: str) -> bool:
        """End the job. True if its files are gone and its slot is free."""
        job = self.find(task_id)
        job.cancel()
        await _wait_until_gone(job)
        return job.phase is Phase.GONE

    async def check_health(self) -> None:
        self._require_open()
        if not await self.shared.spool.is_usable():
            raise errors.SpoolUnusable

    def _require_open(self) -> None:
        if self.shared.registry.closed:
            raise errors.ShuttingDown


@asynccontextmanager
async def open_desk(settings: Settings, spool: Spool, upstream: Upstream) -> AsyncIterator[Desk]:
    """Leaving the block cancels every job and waits for its cleanup, up to the grace."""
    async with trio.open_nursery() as nursery:
        shared = Shared(
            settings=settings,
            spool=spool,
            upstream=upstream,
            slots=Slots(settings.adapter_max_jobs),
            turns=Turns(settings.turns, settings.inference_timeout_seconds, nursery),
            registry=Registry(settings.adapter_result_ttl_seconds),
            cleanup=Cleanup(),
        )
        try:
            yield Desk(shared, nursery)
        finally:  # a crash must end too, and the shields would keep it waiting
            shared.cleanup.give_up_at(trio.current_time() + SHUTDOWN_GRACE)
            shared.slots.close()
            shared.registry.close()  # also reaches uploads, which are not in the nursery yet
            nursery.cancel_scope.cancel()


async def _wait_until_gone(job: Job) -> None:
    with trio.move_on_after(DELETION_PATIENCE):
        await job.reached(Phase.GONE)
