"""One HTTP call to a remote Docling, and the deadlines that notice a dead network."""

import math
import socket
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import cast

import httpx
import trio

from trio_adapter.causes import errors
from trio_adapter.spool.files import Chunks
from trio_adapter.tuning import SOCKET_CHUNK, enlarge_httpcore_reads
from trio_adapter.upstream.form import Form
from trio_adapter.upstream.outages.facts import Fact, News
from trio_adapter.upstream.protocol import Setback

CONNECT_SECONDS = ANSWER_SECONDS = 10
STALL_SECONDS = 30
Transport = httpx.AsyncBaseTransport | None  # the simulator has its own

# The kernel finds a host that has vanished during a silent conversion within 90 s. Keep-alive
# rests while sent bytes are unacknowledged, and the user time-out covers that case.
_TCP_OPTIONS = {
    "TCP_KEEPIDLE": 30,
    "TCP_KEEPALIVE": 30,  # the same, on macOS
    "TCP_KEEPINTVL": 10,
    "TCP_KEEPCNT": 6,
    "TCP_USER_TIMEOUT": 90_000,
}
SOCKET_OPTIONS = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)] + [
    (socket.IPPROTO_TCP, getattr(socket, name), value)
    for name, value in _TCP_OPTIONS.items()
    if hasattr(socket, name)
]


def make_client(url: str, auth: httpx.Auth | None, transport: Transport) -> httpx.AsyncClient:
    enlarge_httpcore_reads()
    return httpx.AsyncClient(
        base_url=url,
        auth=auth,
        headers={"Accept-Encoding": "identity"},
        timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        trust_env=False,  # HTTP_PROXY must not receive the token
        transport=transport
        or httpx.AsyncHTTPTransport(
            verify=ssl.create_default_context(),
            # Docling may close a kept connection just as a document sets out on it.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            socket_options=SOCKET_OPTIONS,
        ),
    )


def _moment(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


class Answer:
    def __init__(self, response: httpx.Response, stall: trio.CancelScope) -> None:
        self.status = response.status_code
        self.headers = response.headers
        self._response = response
        self._stall = stall

    @property
    def retry_after(self) -> float | None:
        """Seconds. A date is counted from the server's own clock, if the answer gives that."""
        text = self.headers.get("Retry-After", "").strip()
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        if (date := _moment(text)) is None:
            return None
        return max(date - (_moment(self.headers.get("Date", "")) or time.time()), 0)

    async def body(self) -> Chunks:
        """The bytes as sent. Decoding would let a small gzip inflate without bound."""
        try:
            self._stall.relative_deadline = STALL_SECONDS
            async with aclosing(cast(Chunks, self._response.aiter_raw())) as chunks:
                async for chunk in chunks:
                    self._stall.deadline = math.inf  # a slow disk of ours is no stall of Docling's
                    yield chunk
                    self._stall.relative_deadline = STALL_SECONDS
            self._stall.deadline = math.inf
        except httpx.TransportError:
            raise Setback(Fact(News.LOST, errors.InvalidResult)) from None

    async def text(self, most_bytes: int) -> str:
        """The body, or its beginning if it is longer."""
        body = bytearray()
        async with aclosing(self.body()) as chunks:
            async for chunk in chunks:
                body += chunk
                if len(body) >= most_bytes:
                    break
        return body[:most_bytes].decode(errors="replace")


@asynccontextmanager
async def call(
    client: httpx.AsyncClient, route: str, form: Form | None = None, silence: float = ANSWER_SECONDS
) -> AsyncIterator[Answer]:
    """`silence` is how long Docling may take to answer once it has the whole request."""
    stall = trio.move_on_after(silence if form is None else math.inf)
    body = _watched(form, stall, silence) if form else None
    method, headers = ("POST", form.headers) if form else ("GET", None)
    try:
        with stall:
            async with client.stream(method, route, headers=headers, content=body) as response:
                stall.deadline = math.inf
                yield Answer(response, stall)
    except httpx.ConnectError as error:
        raise Setback(Fact(News.REFUSED, detail=str(error))) from None
    except httpx.ConnectTimeout:
        raise Setback(Fact(News.UNANSWERED, detail="no answer to the connection")) from None
    except httpx.TransportError as error:
        raise Setback(Fact(News.LOST, detail=type(error).__name__)) from None
    finally:
        if body:
            await body.aclose()
    if stall.cancelled_caught:
        raise Setback(Fact(News.LOST, detail="silent for too long"))


async def _watched(form: Form, stall: trio.CancelScope, silence: float) -> Chunks:
    async with aclosing(form.chunks()) as chunks:
        async for chunk in chunks:
            # In pieces, so that a slow link still shows its progress.
            for start in range(0, len(chunk), SOCKET_CHUNK):
                stall.relative_deadline = STALL_SECONDS
                yield chunk[start : start + SOCKET_CHUNK]
            stall.deadline = math.inf
    stall.relative_deadline = silence
