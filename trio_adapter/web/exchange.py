"""ASGI middleware that keeps request bodies from Quart, which would buffer them without limit.

Quart sees an empty body. A handler that wants the real one pulls it from its `Exchange`, and the
socket is read no faster than that.
"""

from collections import deque
from contextlib import ExitStack
from typing import cast

from hypercorn.typing import (
    ASGIFramework,
    ASGIReceiveCallable,
    ASGISendCallable,
    ASGISendEvent,
    HTTPScope,
    Scope,
)
from quart import request
from quart_trio import QuartTrio
from quart_trio.asgi import TrioASGIHTTPConnection

from trio_adapter.logs import log, type_of
from trio_adapter.spool.files import Chunks
from trio_adapter.state import Mode, ServiceState
from trio_adapter.web.bare_errors import BAD_REQUEST, bare_error
from trio_adapter.web.connection import Connection


class Exchange:
    """One request and its answer."""

    def __init__(
        self,
        scope: HTTPScope,
        receive: ASGIReceiveCallable,
        send: ASGISendCallable,
        state: ServiceState,
    ) -> None:
        self._state = state
        self.connection: Connection = scope["state"]["connection"]
        # Unwinds however the request ends. The `finally` of a response generator does not run if
        # the generator never starts.
        self.on_exit = ExitStack()
        self.answered = False
        self._answer_began = False
        self._receive = receive
        self._send = send
        self._read_ahead: deque[bytes] = deque()
        headers = dict(scope["headers"])
        declared = int(headers.get(b"content-length", 0))
        self._body_is_unread = declared > 0 or b"transfer-encoding" in headers

    @staticmethod
    def current() -> "Exchange":
        return cast(Exchange, request.scope["state"]["exchange"])

    async def body(self) -> Chunks:
        self.connection.expect_body()
        while self._read_ahead:
            yield self._read_ahead.popleft()
        while chunk := await self._next_chunk():
            yield chunk

    async def peek(self) -> bytes:
        """The next chunk, which `body` will give again. Empty at the end."""
        if chunk := await self._next_chunk():
            self._read_ahead.append(chunk)
        return chunk

    async def _next_chunk(self) -> bytes:
        while self._body_is_unread:
            message = await self._receive()
            if message["type"] != "http.request":
                break
            self._body_is_unread = message["more_body"]
            if message["body"]:
                return message["body"]
        return b""

    async def send(self, message: ASGISendEvent) -> None:
        if message["type"] == "http.response.start":
            self._answer_began = True
            # During a hand-over, a client that has all it came for must go on to the successor.
            is_last = self._state.mode is Mode.HANDING_OVER and not self.connection.awaited
            if self._body_is_unread or is_last:
                message["headers"] = [*message["headers"], (b"connection", b"close")]
            elif (b"content-type", b"application/json") in message["headers"]:
                self.connection.join_next_writes()
        if message["type"] == "http.response.body" and not message["more_body"]:
            self.answered = True
            if self._body_is_unread:
                # Hypercorn would wait for ever for someone to take the rest of the body.
                self.connection.close()
                return
        await self._send(message)

    async def give_up(self) -> None:
        """For a request that Quart cannot even represent, such as one with an impossible Host."""
        if not self._answer_began:
            headers, body = bare_error(BAD_REQUEST)
            await self._send({"type": "http.response.start", "status": 400, "headers": headers})
            await self._send({"type": "http.response.body", "body": body, "more_body": True})
        self.connection.close()


class _InTheSameTask(TrioASGIHTTPConnection):
    """Quart would start two more tasks, one of them to wait for a body or a disconnect.

    It needs neither here: handlers pull the body, and the connection cancels the request.
    """

    async def __call__(self, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        response = await self.app.handle_request(self._create_request_from_scope(send))
        await self._send_response(send, response)


def with_exchanges(app: QuartTrio, state: ServiceState) -> ASGIFramework:
    app.asgi_http_class = _InTheSameTask

    async def handle(scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        exchange = Exchange(cast(HTTPScope, scope), receive, send, state)
        scope["state"]["exchange"] = exchange
        try:
            with exchange.on_exit:
                await app(scope, receive, exchange.send)
        except Exception as error:
            log.warning("a request ended: %s", type_of(error))
            await exchange.give_up()

    return handle
