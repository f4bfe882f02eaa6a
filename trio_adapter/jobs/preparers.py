"""The children that prepare documents, as a job sees them. Their own code is in `prepare/`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import trio

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.causes.signatures import is_pdf_or_image
from trio_adapter.child import memory
from trio_adapter.child.frames import Reply, Request
from trio_adapter.child.pool import Opener, Pool, open_pool
from trio_adapter.child.process import CannotStart, Role, open_child
from trio_adapter.settings import Kind, Recovery, Settings, SpoolLimits
from trio_adapter.spool import files
from trio_adapter.units import MIB
from trio_adapter.upstream.local import WORKERS_SHARE
from trio_adapter.upstream.protocol import Document

PREPARE_SECONDS = 180
IDLE_SECONDS = 10
MOST_PREPARERS = 4

# These tell of the child's own trouble, and nothing of what Docling could do with the file.
_MISHAPS = (CannotStart, errors.CouldNotConvert, errors.OutOfMemory, errors.WorkerDied)


@dataclass(frozen=True)
class Prepared:
    original: Document
    copy: Document | None = None  # to be sent in its place
    notices: list[Notice] = field(default_factory=list)


class _OverLimit(Exception):
    pass


class Preparers:
    def __init__(self, settings: Settings, pool: Pool, size: int) -> None:
        self._settings = settings
        self._pool = pool
        # The wait for another job's preparation must not use up this job's deadline.
        self._free = trio.CapacityLimiter(size)

    async def prepare(self, document: Document, file: files.File) -> Prepared:
        """Any copy goes to `file`. This raises a `Failure` only if sending the file is in vain."""
        settings = self._settings
        is_off = settings.adapter_recover_text is Recovery.OFF and settings.kind is not Kind.LOCAL
        if is_off or is_pdf_or_image(document.name):
            return Prepared(document)
        try:
            reply = await self._ask(document, file)
        except trio.TooSlowError:
            outcome = "timed_out"
        except _OverLimit:
            outcome = "over_limit"
        except _MISHAPS:
            outcome = "failed"
        else:
            metrics.PREPARATIONS.labels("prepared" if file.size else "not_needed").inc()
            copy = replace(document, name=_renamed(document.name, reply.suffix), file=file)
            return Prepared(document, copy if file.size else None, reply.notices)
        await files.empty(file)
        return unprepared(document, outcome)

    async def _ask(self, document: Document, file: files.File) -> Reply:
        settings = self._settings
        request = Request(
            document.name,
            document.file.size,
            keeps_hidden=settings.adapter_recover_text is Recovery.ALL,
            is_for_local=settings.kind is Kind.LOCAL,
        )
        save = partial(files.store, file=file, limit=settings.max_file_size, too_large=_OverLimit)
        async with self._free:
            with trio.fail_after(PREPARE_SECONDS):
                return await self._pool.ask(request, document.file, save)


def unprepared(document: Document, outcome: str) -> Prepared:
    metrics.PREPARATIONS.labels(outcome).inc()
    return Prepared(document, notices=[Notice(Lack.NOT_PREPARED)])


def _renamed(name: str, suffix: str) -> str:
    """The stem stays, since LightRAG looks for the JSON by it."""
    return f"{name.rpartition('.')[0]}.{suffix}" if suffix else name


def adapters_own_memory(limits: SpoolLimits) -> int:
    return 128 * MIB + limits.adapter_max_jobs * 16 * MIB


def enough_memory(limits: SpoolLimits) -> int:
    """For one preparer, with the largest ordinary sheet, or the largest file and its copy."""
    return max(512 * MIB, 3 * limits.max_file_size)


def memory_for_preparers(settings: Settings, allowed: int) -> int:
    """What a full spool, which may be a tmpfs, the adapter and any local workers leave."""
    workers = int(allowed * WORKERS_SHARE) if settings.kind is Kind.LOCAL else 0
    adapter = adapters_own_memory(settings)
    # A spool that leaves next to nothing must be on a disk, or it could never be filled.
    return max(allowed - settings.spool_needed - adapter - workers, allowed // 8)


@asynccontextmanager
async def open_preparers(
    settings: Settings, opener: Opener = open_child
) -> AsyncIterator[Preparers]:
    """Where memory is short, fewer documents are prepared at once, and each has enough."""
    room = memory_for_preparers(settings, memory.allowed())
    size = max(1, min(room // enough_memory(settings), settings.adapter_max_jobs, MOST_PREPARERS))
    role = Role("a preparer", "trio_adapter.prepare.preparer:Preparer", room // size)
    async with open_pool(role, size, opener, IDLE_SECONDS) as pool:
        yield Preparers(settings, pool, size)
