"""Opens the upstream that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from trio_adapter.settings import Kind, Settings
from trio_adapter.upstream.atlas import Atlas
from trio_adapter.upstream.docling_serve import DoclingServe
from trio_adapter.upstream.local import open_local
from trio_adapter.upstream.protocol import Upstream


@asynccontextmanager
async def open_upstream(settings: Settings) -> AsyncIterator[Upstream]:
    if settings.kind is Kind.LOCAL:
        async with open_local(min(settings.turns, settings.adapter_max_jobs)) as local:
            yield local
    else:
        upstream = Atlas(settings) if settings.kind is Kind.ATLAS else DoclingServe(settings)
        async with upstream.client:
            yield upstream
