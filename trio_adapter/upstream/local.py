"""The `local` upstream: Docling in child processes, its *workers*."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.child import memory
from trio_adapter.child.frames import Request
from trio_adapter.child.pool import Opener, Pool, open_pool
from trio_adapter.child.process import CannotStart, Role, open_child
from trio_adapter.settings import Settings
from trio_adapter.upstream.outages.facts import Fact, News
from trio_adapter.upstream.protocol import Conversion, Setback
from trio_adapter.upstream.turns import Turn

WORKERS_SHARE = 3 / 4  # of the memory. The rest is for the adapter, its spool and its preparers.


class Local:
    def __init__(self, workers: Pool) -> None:
        self._workers = workers

    async def convert(self, conversion: Conversion, turn: Turn) -> list[Notice]:
        document = conversion.document
        request = Request(
            document.name,
            document.file.size,
            declines_ocr=document.declines_ocr,
            seconds=conversion.due - trio.current_time(),
        )
        try:
            reply = await self._workers.ask(request, document.file, conversion.save)
        except CannotStart as fault:
            raise Setback(Fact(News.REFUSED, detail=str(fault), is_sure=True)) from None
        except errors.WorkerDied as death:  # of the document, or by another's hand
            raise Setback(Fact(News.LOST, type(death), death.detail, is_sure=True)) from None
        return reply.notices


@asynccontextmanager
async def open_local(settings: Settings, opener: Opener | None = None) -> AsyncIterator[Local]:
    if opener is None and find_spec("docling") is None:
        raise errors.SetupError(
            "No Docling to convert with: set DOCLING_ADAPTER_UPSTREAM_ENDPOINT, or install this"
            " package with its extra 'local' (in a checkout: pip install '.[local]')"
        )
    count = min(settings.turns, settings.adapter_max_jobs)
    cap = settings.adapter_local_max_memory or int(memory.allowed() * WORKERS_SHARE / count)
    role = Role("the local Docling", "trio_adapter.local.reader:Reader", cap)
    async with open_pool(role, count, opener or open_child) as workers:
        yield Local(workers)
