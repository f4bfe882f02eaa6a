"""The life of an accepted job, from top to bottom. One task owns its slot and its files."""

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.notices import without_repeats
from trio_adapter.deadlines import deadline
from trio_adapter.jobs.job import Job, Phase
from trio_adapter.jobs.resources import Resources
from trio_adapter.jobs.steps import Steps
from trio_adapter.logs import about, log, type_of
from trio_adapter.patience import Patience
from trio_adapter.settings import Settings
from trio_adapter.upstream.protocol import Document

CLEANUP_WAIT_SECONDS = 2


async def run_job(resources: Resources, job: Job, document: Document, patience: Patience) -> None:
    try:
        # A DELETE, a stop and the abandonment deadline all end the job through its scope.
        with job.scope, resources.state.on_stop(job.cancel):
            await produce_result(resources.steps, job, document, patience)
            resources.warnings.keep(document.fingerprint, job.notices)
            await _deliver_result(resources.settings, job)
        if job.scope.cancelled_caught:
            job.fail(errors.Abandoned)  # unless `cancel` has already given its reason
    except errors.AdapterError as error:
        job.fail(type(error))
    except Exception as bug:  # it ends this job and no other
        log.error("task %s: unexpected %s", job.id, type_of(bug), extra=about(job.id))
        job.fail(errors.InternalError)
    except BaseException:
        job.fail(errors.Cancelled)
        raise
    finally:
        await clean_up(resources, job)


async def produce_result(steps: Steps, job: Job, document: Document, patience: Patience) -> None:
    """Each step has a deadline of its own, and tells what the result lacks."""
    prepared = await steps.prepare(job, document)
    job.enter(Phase.QUEUED)
    notices = await steps.convert(job, prepared, patience)
    job.enter(Phase.CHECKING)
    notices += await steps.check(job)
    job.notices = without_repeats(notices)
    job.enter(Phase.READY)


async def _deliver_result(settings: Settings, job: Job) -> None:
    with trio.move_on_after(settings.adapter_result_ttl_seconds):
        await job.reached(Phase.DOWNLOADING)
    # Ask the state and not the scope: a claim can land on the very tick of the expiry.
    if job.transfer is None:
        raise errors.Expired
    due = job.transfer.claimed_at + settings.adapter_download_timeout_seconds
    with deadline(due, errors.DownloadTimedOut):
        await job.transfer.feed()


async def clean_up(resources: Resources, job: Job) -> None:
    """Clients learn the outcome first, since the deletion may take for ever."""
    job.enter(Phase.CLEANING)
    resources.registry.remember_failure(job)
    if job.transfer:
        job.transfer.abort()
    if await resources.cleanup.delete(job.folder, job.id):
        resources.slots.release()
    resources.registry.remove(job)
    job.enter(Phase.GONE)


async def wait_for_cleanup(job: Job) -> None:
    """For a request that would like to answer only once the job's slot is free."""
    with trio.move_on_after(CLEANUP_WAIT_SECONDS):
        await job.reached(Phase.GONE)
