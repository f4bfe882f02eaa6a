"""What the two HTTP upstreams share: the client, and the reading of an answer."""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import aclosing, contextmanager
from typing import cast

import httpx

from trio_adapter import errors
from trio_adapter.settings import Settings
from trio_adapter.spool.files import Chunks
from trio_adapter.tuning import enlarge_httpcore_reads

_CAUSES: Mapping[int, type[errors.Failure]] = {
    401: errors.CredentialRefused,
    403: errors.CredentialRefused,
    408: errors.TimedOut,
    504: errors.TimedOut,
    # Something answers at that address, but no working Docling does.
    **dict.fromkeys([*range(300, 400), 404, 405, 502, 503], errors.Unreachable),
}


def make_client(
    settings: Settings,
    route: str,
    credential: Mapping[str, str],
    transport: httpx.AsyncBaseTransport | None,
) -> httpx.AsyncClient:
    """A client for the endpoint, which may be written with or without `route` at its end."""
    enlarge_httpcore_reads()
    return httpx.AsyncClient(
        base_url=str(settings.adapter_upstream_endpoint).rstrip("/").removesuffix(route),
        headers={"Accept-Encoding": "identity", **(credential if settings.token else {})},
        timeout=None,  # a conversion may be silent for its whole deadline
        trust_env=False,  # HTTP_PROXY must not receive the token
        # Docling may close a kept connection just as a document sets out on it.
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        transport=transport,
        verify=transport is None and ssl.create_default_context(),
    )


@contextmanager
def naming_network_errors() -> Iterator[None]:
    try:
        yield
    except httpx.ConnectError:
        raise errors.Unreachable(retry_after=0) from None
    except httpx.TransportError:
        raise errors.Unreachable from None


def require_ok(response: httpx.Response, own_causes: Mapping[int, type[errors.Failure]]) -> None:
    status = response.status_code
    if status == 429:
        seconds = response.headers.get("Retry-After", "")
        is_number = seconds.replace(".", "", 1).isdecimal()
        raise errors.Busy(retry_after=float(seconds) if is_number else 0)
    if status != 200:
        raise own_causes.get(status) or _CAUSES.get(status, errors.CouldNotConvert)


async def body_of(response: httpx.Response) -> Chunks:
    """The bytes as sent. Decoding would let a small gzip inflate without bound."""
    try:
        async with aclosing(cast(Chunks, response.aiter_raw())) as chunks:
            async for chunk in chunks:
                yield chunk
    except httpx.TransportError:
        raise errors.InvalidResult from None
