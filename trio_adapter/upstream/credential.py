"""The token for a remote Docling. One that comes from a file is read anew for each call."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import trio

from trio_adapter.settings import Kind, Settings, fits_a_header, read_token

READ_SECONDS = 1
HEADERS = {Kind.ATLAS: ("Authorization", "Bearer "), Kind.DOCLING_SERVE: ("X-Api-Key", "")}


class Credential(httpx.Auth):
    def __init__(self, settings: Settings) -> None:
        self._kind = settings.kind
        self._file = settings.api_token_file
        self._token = settings.token
        self._readers = trio.CapacityLimiter(1)  # a mount that hangs then costs one thread

    async def async_auth_flow(self, request: httpx.Request) -> AsyncGenerator[httpx.Request, Any]:
        """A file that is being replaced may be missing or empty, and the last token then stays."""
        if self._file is not None:
            with trio.move_on_after(READ_SECONDS), suppress(OSError):
                token = await self.read(self._file)
                if token and fits_a_header(token):
                    self._token = token
        if self._token:
            header, prefix = HEADERS[self._kind]
            request.headers[header] = prefix + self._token
        yield request

    async def read(self, file: Path) -> str:
        return await trio.to_thread.run_sync(
            read_token, file, abandon_on_cancel=True, limiter=self._readers
        )
