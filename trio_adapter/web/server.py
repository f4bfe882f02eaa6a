"""Accepts connections up to a cap, and keeps the trouble of one from all the others."""

from contextlib import suppress

import trio
from hypercorn.typing import ASGIFramework

from trio_adapter import errors, metrics
from trio_adapter.logs import log, type_of
from trio_adapter.settings import Settings
from trio_adapter.web.bare_errors import bare_error
from trio_adapter.web.connection import Connection, linger

REFUSAL_SECONDS = 1
DRAIN_SECONDS = 1


class Server:
    def __init__(self, app: ASGIFramework, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._connections: set[Connection] = set()

    async def serve(self, stream: trio.SocketStream) -> None:
        """The handler for `trio.serve_listeners`, which closes the stream afterwards."""
        if len(self._connections) >= self._settings.adapter_max_connections:
            await _refuse(stream)
            return
        connection = Connection(stream, self._settings)
        self._connections.add(connection)
        try:
            await connection.serve(self._app)
        except Exception as error:
            log.warning("a connection ended: %s", type_of(error))
        finally:
            self._connections.remove(connection)

    async def drain(self) -> None:
        """Give the answers that a shutdown has caused a moment to leave."""
        with trio.move_on_after(DRAIN_SECONDS):
            for connection in list(self._connections):
                await connection.is_idle.wait_value(True)


async def _refuse(stream: trio.SocketStream) -> None:
    metrics.REFUSALS.labels(errors.TooManyConnections.label()).inc()
    headers, body = bare_error(errors.TooManyConnections.message)
    lines = [b"HTTP/1.1 503 Service Unavailable", *(b"%s: %s" % header for header in headers)]
    with suppress(trio.BrokenResourceError):
        await stream.send_all(b"\r\n".join([*lines, b"", body]))  # too short to block
    await linger(stream, REFUSAL_SECONDS)
