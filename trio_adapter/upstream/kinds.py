"""Opens the upstream that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx
import trio

from trio_adapter.settings import Kind, Settings
from trio_adapter.upstream.atlas import Atlas
from trio_adapter.upstream.credential import Credential
from trio_adapter.upstream.docling_serve import DoclingServe
from trio_adapter.upstream.leases import Upstream
from trio_adapter.upstream.local.pool import open_local
from trio_adapter.upstream.turns import Turns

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
    turns = Turns(settings.turns)
    if settings.kind is Kind.LOCAL:
        async with open_local(settings) as local, _until_left() as nursery:
            yield Upstream(settings, local, turns, None, nursery)
    else:
        async with _until_left() as nursery:
            credential = credential or Credential(settings)
            remote = REMOTES[settings.kind](settings, turns, nursery, transport, credential)
            yield Upstream(settings, remote, turns, remote.outages, nursery)


@asynccontextmanager
async def _until_left() -> AsyncIterator[trio.Nursery]:
    """A nursery whose tasks are cancelled, and not waited for, when its block ends."""
    async with trio.open_nursery() as nursery:
        yield nursery
        nursery.cancel_scope.cancel()
