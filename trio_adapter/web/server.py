"""Accepts connections up to a cap, and keeps the trouble of one from all the others."""

import errno
from contextlib import suppress

import trio
from hypercorn.typing import ASGIFramework

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.logs import log, type_of
from trio_adapter.settings import Settings
from trio_adapter.web.bare_errors import bare_error
from trio_adapter.web.connection import Connection, linger

REFUSAL_SECONDS = 1
DRAIN_SECONDS = 1
# Winding down happens once and concerns every connection, so it looks at them all in turn.
LOOK_AGAIN_SECONDS = 0.05
OUT_OF_RESOURCES = {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS}


class Server:
    def __init__(self, app: ASGIFramework, settings: Settings, nursery: trio.Nursery) -> None:
        self.connections: set[Connection] = set()
        self._app = app
        self._settings = settings
        self._nursery = nursery

    async def accept_from(self, listener: trio.SocketListener) -> None:
        """Until the listener is closed. The connections are not this task's, and outlive it."""
        with suppress(trio.ClosedResourceError):
            while True:
                try:
                    self.take(await listener.accept())
                except OSError as error:
                    if error.errno == errno.EBADF:  # closed between two calls
                        return
                    if error.errno not in OUT_OF_RESOURCES:
                        raise
                    log.error("a connection was not accepted: %s", errno.errorcode[error.errno])
                    await trio.sleep(0.1)

    def take(self, stream: trio.SocketStream) -> None:
        if len(self.connections) >= self._settings.adapter_max_connections:
            self._nursery.start_soon(_refuse, stream)
        else:
            connection = Connection(stream, self._settings)
            self.connections.add(connection)
            self._nursery.start_soon(self._serve, connection, stream, name="connection")

    async def _serve(self, connection: Connection, stream: trio.SocketStream) -> None:
        try:
            await connection.serve(self._app)
        except Exception as error:
            log.warning("a connection ended: %s", type_of(error))
        finally:
            self.connections.remove(connection)
            await trio.aclose_forcefully(stream)

    async def drain(self) -> None:
        """Give the answers that a stop has caused a moment to leave."""
        with trio.move_on_after(DRAIN_SECONDS):
            while not all(each.is_idle for each in self.connections):  # noqa: ASYNC110
                await trio.sleep(LOOK_AGAIN_SECONDS)


async def _refuse(stream: trio.SocketStream) -> None:
    metrics.REFUSALS.labels(errors.TooManyConnections.label()).inc()
    headers, body = bare_error(errors.TooManyConnections.message)
    lines = [b"HTTP/1.1 503 Service Unavailable", *(b"%s: %s" % header for header in headers)]
    async with stream:
        with suppress(trio.BrokenResourceError):
            await stream.send_all(b"\r\n".join([*lines, b"", body]))  # too short to block
        await linger(stream, REFUSAL_SECONDS)
