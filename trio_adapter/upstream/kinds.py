"""Opens the upstream that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from trio_adapter.settings import Kind, Settings
from trio_adapter.upstream.atlas import Atlas
from trio_adapter.upstream.docling_serve import DoclingServe
from trio_adapter.upstream.local.pool import open_local
from trio_adapter.upstream.protocol import Upstream


def make_remote(
    settings: Settings, transport: httpx.AsyncBaseTransport | None = None
) -> Atlas | DoclingServe:
    return (Atlas if settings.kind is Kind.ATLAS else DoclingServe)(settings, transport)


@asynccontextmanager
async def open_upstream(settings: Settings) -> AsyncIterator[Upstream]:
    if settings.kind is Kind.LOCAL:
        async with open_local(settings) as local:
            yield local
    else:
        upstream = make_remote(settings)
        async with upstream.client:
            yield upstream
