"""From a submit to an accepted job. This runs in the request's task, so a disconnect cancels it."""

from typing import Protocol

import trio

from trio_adapter.causes import errors
from trio_adapter.deadlines import deadline
from trio_adapter.jobs.job import Job
from trio_adapter.jobs.lifecycle import clean_up, run_job, wait_for_cleanup
from trio_adapter.jobs.resources import Resources
from trio_adapter.logs import about, log
from trio_adapter.patience import patience_with
from trio_adapter.spool.files import File
from trio_adapter.upstream.protocol import Document

# LightRAG submits the next document the moment it has the last byte of the previous one.
LEAVING_JOB_SECONDS = 1.0


class Submit(Protocol):
    """A request that brings a document."""

    async def deserves_patience(self) -> bool:
        """Whether its client would not send it again. This stores nothing, and is brief."""

    async def store(self, file: File) -> Document: ...


async def admit(resources: Resources, nursery: trio.Nursery, submit: Submit) -> Job:
    """Return the job once its document is stored, or raise the reason why it is not.

    The request owns the slot and the folder until the upload ends. However it ends, a task in
    `nursery` then takes them over, so a deletion that is stuck holds no connection.
    """
    with resources.state.refusing_on_stop():
        await resources.slots.acquire(await _wait_for_a_slot(resources, submit))
    job = resources.registry.add(resources.spool.new_folder())
    try:
        document = await _store(resources, job, submit)
        patience = patience_with(resources.settings, await submit.deserves_patience())
    except BaseException as error:
        nursery.start_soon(clean_up, resources, job, name="job")
        if isinstance(error, Exception):  # a client that is refused may submit again at once
            await wait_for_cleanup(job)
        raise
    job.accept(patience.abandon_after)
    nursery.start_soon(run_job, resources, job, document, patience, name="job")
    if resources.settings.adapter_log_file_names:
        # %r escapes all that could end the line or act on a terminal.
        details = about(job.id, file_name=document.name)
        log.info("task %s is the file %r", job.id, document.name, extra=details)
    return job


async def _store(resources: Resources, job: Job, submit: Submit) -> Document:
    due = trio.current_time() + resources.settings.upload_timeout_seconds
    with resources.state.refusing_on_stop(), deadline(due, errors.UploadTimedOut):
        await job.folder.create()
        return await submit.store(job.folder.upload)


async def _wait_for_a_slot(resources: Resources, submit: Submit) -> float:
    """How long a submit may wait. It is asked who it is only if that makes a difference."""
    settings = resources.settings
    if not resources.slots.are_all_taken:
        return 0
    wait = settings.adapter_admission_wait_seconds
    if wait is None:
        wait = patience_with(settings, await submit.deserves_patience()).slot_wait
    one_is_leaving = any(job.is_leaving for job in resources.registry.live.values())
    return max(wait, LEAVING_JOB_SECONDS if one_is_leaving else 0)
