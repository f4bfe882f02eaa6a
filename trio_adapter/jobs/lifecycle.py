"""The life of a job, from top to bottom. One task owns the slot, the files and the turn."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import trio

from trio_adapter import errors
from trio_adapter.bundle.check import check_and_mend
from trio_adapter.jobs.cleanup import Cleanup
from trio_adapter.jobs.job import Job, Phase
from trio_adapter.jobs.registry import Registry
from trio_adapter.jobs.slots import Slots
from trio_adapter.logs import log, type_of
from trio_adapter.settings import Settings
from trio_adapter.spool.files import File
from trio_adapter.spool.folders import Folder, Spool
from trio_adapter.upstream.attempts import convert
from trio_adapter.upstream.protocol import Document, Upstream
from trio_adapter.upstream.turns import Turns

# LightRAG submits the next document the moment it has the last byte of the previous one.
CLEANUP_PATIENCE = 1.0

Upload = Callable[[File], Awaitable[Document]]


@dataclass(frozen=True)
class Shared:
    """What all jobs have in common."""

    settings: Settings
    spool: Spool
    upstream: Upstream
    slots: Slots
    turns: Turns
    registry: Registry
    cleanup: Cleanup


async def run_job(shared: Shared, upload: Upload, *, task_status: trio.TaskStatus[Job]) -> None:
    """Until `started()` this runs in the request's scope, so a disconnect cancels it.

    `started()` hands the request a job that is either accepted or carries the error to answer with.
    """
    settings, registry = shared.settings, shared.registry
    folder = shared.spool.new_folder()
    await shared.slots.acquire(_patience(shared))
    job = Job(folder.result, settings.adapter_abandon_after_seconds)
    registry.add(job)
    try:
        with job.scope:  # ended by a DELETE, a shutdown or the abandonment deadline
            due = trio.current_time() + settings.upload_timeout_seconds
            with deadline(due, errors.UploadTimedOut):
                await folder.create()
                document = await upload(folder.upload)
            job.accept()
            task_status.started(job)
            await _produce_result(shared, job, document, folder)
            await _deliver_result(settings, job)
        if job.scope.cancelled_caught:
            job.fail(errors.Abandoned)  # unless `cancel` has already given its reason
    except errors.AdapterError as error:
        job.fail(type(error))
    except Exception as bug:  # ends this job and no other
        log.error("task %s: unexpected %s", job.id, type_of(bug))
        job.fail(errors.InternalError)
    except BaseException:
        job.fail(errors.Cancelled)
        raise
    finally:
        registry.retire(job)
        if job.transfer:
            job.transfer.abort()
        if not job.accepted:
            task_status.started(job)  # a refusal must not wait for a deletion that is stuck
        if await shared.cleanup.delete(folder, job.id):
            shared.slots.release()
        registry.remove(job)


async def _produce_result(shared: Shared, job: Job, document: Document, folder: Folder) -> None:
    async with shared.turns.take(job.id) as turn:
        job.enter(Phase.CONVERTING)
        with deadline(turn.deadline, errors.TimedOut):
            await convert(job.id, shared.upstream, document, folder.result, turn, shared.settings)
    job.enter(Phase.CHECKING)
    with deadline(turn.deadline, errors.TimedOut):
        await folder.edit_result(partial(check_and_mend, shared.settings))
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


@contextmanager
def deadline(moment: float, error: type[errors.AdapterError]) -> Iterator[None]:
    """`trio.fail_at`, with an error that says which deadline it was."""
    with trio.move_on_at(moment) as scope:
        yield
    if scope.cancelled_caught:
        raise error


def _patience(shared: Shared) -> float:
    """How long a submit may wait for a slot."""
    one_is_leaving = any(job.is_leaving for job in shared.registry.live.values())
    configured = shared.settings.adapter_admission_wait_seconds
    return max(configured, CLEANUP_PATIENCE if one_is_leaving else 0)
