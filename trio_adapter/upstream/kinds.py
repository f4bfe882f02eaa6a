"""Opens the upstream that the settings name."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import httpx
import trio

from trio_adapter.settings import Kind, Settings
from trio_adapter.upstream.atlas import Atlas
from trio_adapter.upstream.credential import Credential
from trio_adapter.upstream.docling_serve import DoclingServe
from trio_adapter.upstream.leases import Upstream
from trio_adapter.upstream.local.pool import open_local

REMOTES: dict[Kind, type[Atlas | DoclingServe]] = {
    Kind.ATLAS: Atlas,
    Kind.DOCLING_SERVE: DoclingServe,
}


@asynccontextmanager
async def open_upstream(
    settings: Settings,
    transport: httpx.AsyncBaseTransport | None = None,
    credential: Credential | None = None,
) -> AsyncIterator[Upstream]:
    """The simulator passes its own network and token file."""
    async with AsyncExitStack() as stack:
        if settings.kind is Kind.LOCAL:
            local = await stack.enter_async_context(open_local(settings))
        nursery = await stack.enter_async_context(trio.open_nursery())
        upstream = Upstream(settings, nursery)
        if settings.kind is Kind.LOCAL:
            upstream.docling = local
        else:
            credential = credential or Credential(settings)
            remote = REMOTES[settings.kind](
                settings, upstream.outages, nursery, transport, credential
            )
            upstream.docling, upstream.outages.probe = remote, remote.probe
        yield upstream
        nursery.cancel_scope.cancel()
