"""The life of an accepted job, from top to bottom. One task owns its slot and its files."""

from functools import partial

import trio

from trio_adapter.bundle.check import CHECK_SECONDS, check_and_mend
from trio_adapter.causes import errors
from trio_adapter.causes.notices import without_repeats
from trio_adapter.deadlines import deadline
from trio_adapter.jobs.causes import naming_the_cause
from trio_adapter.jobs.job import Job, Phase
from trio_adapter.jobs.resources import Resources
from trio_adapter.logs import about, log, type_of
from trio_adapter.settings import Settings
from trio_adapter.upstream.protocol import Conversion, Document

CLEANUP_WAIT_SECONDS = 2


async def run_job(resources: Resources, job: Job, document: Document) -> None:
    try:
        # A DELETE, a stop and the abandonment deadline all end the job through its scope.
        with job.scope, resources.state.on_stop(job.cancel):
            await _produce_result(resources, job, document)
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


async def _produce_result(resources: Resources, job: Job, document: Document) -> None:
    settings, folder = resources.settings, job.folder
    limit = settings.adapter_max_result_bytes
    conversion = Conversion(job.id, job.number, document, folder.result, limit)
    async with naming_the_cause(folder, document.name):
        notices = await resources.upstream.convert(conversion, job.set_waiting)
    job.enter(Phase.CHECKING)
    with deadline(trio.current_time() + CHECK_SECONDS, errors.TimedOut):
        notices += await folder.edit_result(partial(check_and_mend, settings))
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
