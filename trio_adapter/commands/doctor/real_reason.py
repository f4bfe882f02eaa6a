"""Gets the reason that docling-serve keeps to itself when it is asked for a zip."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from trio_adapter.causes import errors
from trio_adapter.causes.words import failure_in
from trio_adapter.upstream.converter import Converter
from trio_adapter.upstream.docling_serve import DoclingServe
from trio_adapter.upstream.outages.facts import object_in
from trio_adapter.upstream.protocol import Document, Setback

IN_BODY = [("target_type", "inbody"), ("to_formats", "text")]


@asynccontextmanager
async def with_real_reason(upstream: Converter, document: Document) -> AsyncIterator[None]:
    """Sends a failed document again, for an answer in JSON. If that fails, the failure stands."""
    try:
        yield
    except errors.CouldNotConvert:
        settings, server = upstream.settings, upstream.docling
        if isinstance(server, DoclingServe):
            with trio.move_on_after(settings.inference_timeout_seconds), suppress(Setback):
                task = await server.submit(document, IN_BODY)
                await server.wait_for(task)
                async with server.fetching(task) as answer:
                    body = await answer.text(settings.adapter_max_result_bytes)
                if reasons := _reasons_in(body):
                    raise failure_in("\n".join(reasons)) from None
        raise


def _reasons_in(body: str) -> list[str]:
    match object_in(body):
        case {"errors": list(items)}:
            said = (item.get("error_message") for item in items if isinstance(item, dict))
            return list(dict.fromkeys(str(reason) for reason in said if reason))
    return []
