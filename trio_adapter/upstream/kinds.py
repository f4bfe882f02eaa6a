"""Opens the upstream that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from trio_adapter.child.pool import Opener
from trio_adapter.settings import Kind, Settings
from trio_adapter.upstream.atlas import Atlas
from trio_adapter.upstream.converter import Converter
from trio_adapter.upstream.credential import Credential
from trio_adapter.upstream.docling_serve import DoclingServe
from trio_adapter.upstream.local import open_local
from trio_adapter.upstream.network import Transport
from trio_adapter.upstream.outages.gate import Gate
from trio_adapter.upstream.turns import Turns


@asynccontextmanager
async def open_upstream(
    settings: Settings,
    transport: Transport = None,
    credential: Credential | None = None,
    open_worker: Opener | None = None,
) -> AsyncIterator[Converter]:
    """The simulator passes its own network, token file and workers."""
    turns = Turns(settings.turns)
    if settings.kind is Kind.LOCAL:
        async with open_local(settings, open_worker) as local, trio.open_nursery() as nursery:
            # No proxy stands before a worker, so nothing is in doubt and this gate never shuts.
            yield Converter(settings, local, turns, Gate(settings, nursery, trio.sleep_forever))
    else:
        async with trio.open_nursery() as nursery:
            kind = Atlas if settings.kind is Kind.ATLAS else DoclingServe
            remote = kind(settings, nursery, transport, credential or Credential(settings))
            yield Converter(settings, remote, turns, remote.gate)
            nursery.cancel_scope.cancel()
