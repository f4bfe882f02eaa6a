"""One HTTP/1 connection. The only module that uses Hypercorn's internals.

Hypercorn parses and frames; the socket is ours. Its own socket loop shields writes, so that a
client who stops reading defeats every deadline. Here one cancel scope ends everything.
"""

import fcntl
import math
import socket
import struct
import termios
from contextlib import suppress

import h11
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.events import Closed, Event, RawData, Updated
from hypercorn.protocol.events import Event as StreamEvent
from hypercorn.protocol.h11 import H11Protocol
from hypercorn.trio.task_group import TaskGroup
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework, ConnectionState

from trio_adapter.settings import Settings
from trio_adapter.tuning import SOCKET_CHUNK
from trio_adapter.units import GIB, KIB
from trio_adapter.web.bare_errors import BAD_REQUEST, bare_error

HEADER_SECONDS = 30
KEEP_ALIVE_SECONDS = 75  # well above httpx's 5 s, so the client is the one to close
LINGER_SECONDS = 30
LINGER_SILENCE = 5
LINGER_BYTES = GIB
SMALL_READ = 64 * KIB

_SOCKET_ERRORS = (trio.BrokenResourceError, trio.ClosedResourceError)

_CONFIG = Config()
_CONFIG.errorlog = None  # it would log tracebacks
_CONFIG.include_server_header = False
_CONFIG.max_app_queue_size = 2  # chunks of a body that may be read ahead of the handler


class _Http1Only(H11Protocol):
    """Ignores offers to upgrade, as HTTP allows. Odd h2 and WebSocket input crashes Hypercorn."""

    async def stream_send(self, event: StreamEvent) -> None:
        # Hypercorn answers a cancelled request with a 500, even if its own answer has begun.
        await trio.lowlevel.checkpoint_if_cancelled()
        await super().stream_send(event)

    async def _check_protocol(self, event: h11.Request) -> None:
        pass

    async def _create_stream(self, request: h11.Request) -> None:
        plain = h11.Request(
            method=request.method,
            target=request.target,
            headers=[header for header in request.headers if header[0] != b"upgrade"],
            http_version=request.http_version,
        )
        await super()._create_stream(plain)

    async def _send_error_response(self, status_code: int) -> None:
        headers, body = bare_error(BAD_REQUEST)
        await self._send_h11_event(h11.Response(status_code=status_code, headers=headers))
        await self._send_h11_event(h11.Data(body))


class Connection:
    def __init__(self, stream: trio.SocketStream, settings: Settings) -> None:
        self.is_idle = True
        self.is_new = True  # no request has begun on it
        self.is_closed = False
        self.has_submitted = False
        self.awaited: set[str] = set()  # the tasks whose outcome its client has yet to get
        self._stream = stream
        self._header_seconds = min(HEADER_SECONDS, settings.upload_timeout_seconds)
        self._write_seconds = settings.adapter_download_timeout_seconds
        self._read_size = SMALL_READ
        self._lingers = self._holds_next_write = False
        self._held = b""
        self._writing = trio.StrictFIFOLock()
        # Has a deadline between requests only: each handler brings its own.
        self._scope = trio.move_on_after(self._header_seconds)

    async def serve(self, app: ASGIFramework) -> None:
        with self._scope:
            async with TaskGroup() as requests:
                protocol = _Http1Only(
                    ASGIWrapper(app),
                    _CONFIG,
                    WorkerContext(max_requests=None),
                    requests,
                    ConnectionState({"connection": self}),
                    ssl=False,
                    client=None,
                    server=None,
                    send=self._handle,
                )
                while data := await self._receive():
                    await protocol.handle(RawData(data))
                await protocol.handle(RawData(b""))  # answers a request that was cut short
                self._scope.cancel()  # the client has left, and its request goes with it
        self.is_idle = self.is_closed = True
        if self._lingers:
            await linger(self._stream, LINGER_SECONDS)
            with trio.move_on_after(self._write_seconds):
                while self.has_unsent_bytes:  # noqa: ASYNC110 (the kernel has no event for this)
                    await trio.sleep(LINGER_SILENCE)

    @property
    def has_unsent_bytes(self) -> bool:
        """Whether the kernel still holds some. They would be lost with a container's network."""
        with suppress(OSError, ValueError):
            return any(fcntl.ioctl(self._stream.socket.fileno(), termios.TIOCOUTQ, bytes(4)))
        return False

    def expect_body(self) -> None:
        """Reads stay small until a handler wants the body, so a waiting submit holds little."""
        self._read_size = SOCKET_CHUNK

    def join_next_writes(self) -> None:
        """Send the head of an answer together with its body, which saves a packet and its cost."""
        self._holds_next_write = True

    def close(self) -> None:
        """Stop serving, and let what has been written reach the client."""
        self._lingers = True
        self._scope.cancel()

    def hang_up(self) -> None:
        """Reset the connection. A plain close would queue behind bytes that nobody reads."""
        with suppress(OSError, trio.ClosedResourceError):
            self._stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self._scope.cancel()

    async def _receive(self) -> bytes:
        data = b""
        with suppress(*_SOCKET_ERRORS):
            data = await self._stream.receive_some(self._read_size)
        if self.is_idle:  # a request has begun, and dripping it buys no time
            headers_due = trio.current_time() + self._header_seconds
            self._scope.deadline = min(self._scope.deadline, headers_due)
        return data

    async def _handle(self, event: Event) -> None:
        match event:
            case RawData(data=data) if self._holds_next_write:
                self._holds_next_write, self._held = False, data
            case RawData(data=data) if data or self._held:
                data, self._held = self._held + data if self._held else data, b""
                await self._write(data)
            case Updated(idle=idle):
                self.is_idle, self.is_new, self._read_size = idle, False, SMALL_READ
                self._scope.relative_deadline = KEEP_ALIVE_SECONDS if idle else math.inf
            case Closed():
                self.close()

    async def _write(self, data: bytes) -> None:
        with trio.move_on_after(self._write_seconds), suppress(*_SOCKET_ERRORS):
            # The reader writes only to say that a request is broken, so this seldom waits.
            if self._writing.locked():
                await self._writing.acquire()
            else:
                self._writing.acquire_nowait()
            try:
                await self._stream.send_all(data)
                return
            finally:
                self._writing.release()
        self.hang_up()
        await trio.lowlevel.checkpoint()  # raises, so the handler never takes the data for sent


async def linger(stream: trio.SocketStream, seconds: float) -> None:
    """Discard what the client is still sending, within bounds.

    Closing a socket with unread bytes resets it, and a client in mid-upload then reports a network
    error instead of the 429 or 413 that it was sent.
    """
    discarded = 0
    with trio.move_on_after(seconds), suppress(trio.TooSlowError, *_SOCKET_ERRORS):
        await stream.send_eof()
        while discarded < LINGER_BYTES:
            with trio.fail_after(LINGER_SILENCE):
                size = len(await stream.receive_some(SOCKET_CHUNK))
            if not size:
                break
            discarded += size
