"""A submit over HTTP, and how a full adapter tells that it is LightRAG's."""

from contextlib import suppress

import trio
from multipart import MultipartError, MultipartSegment, parse_options_header
from quart import request

from trio_adapter.settings import Settings
from trio_adapter.spool.files import File
from trio_adapter.units import KIB
from trio_adapter.upstream.protocol import Document
from trio_adapter.web.exchange import Exchange
from trio_adapter.web.intake import LIGHTRAGS_FIELDS, parser_for, receive_document

MOST_BEFORE_THE_FILE = 64 * KIB  # LightRAG's own fields take about 1 KiB
# How long to wait for fields that have not come. LightRAG uses httpx, and its event loop can stall
# between the headers and the body. A proxy can change any header, so none rules LightRAG out.
SECONDS_FOR_HTTPX = 5
SECONDS_FOR_OTHERS = 0.5


class HttpSubmit:
    def __init__(self, exchange: Exchange, settings: Settings, is_patient_with_all: bool) -> None:
        self._exchange = exchange
        self._settings = settings
        self._is_patient_with_all = is_patient_with_all
        self._document: Document | None = None

    async def store(self, file: File) -> Document:
        self._document = await receive_document(
            request.content_type or "",
            request.content_length,
            self._exchange.body(),
            self._settings.max_file_size,
            file,
        )
        return self._document

    async def deserves_patience(self) -> bool:
        if self._is_patient_with_all:
            return True
        if self._document:
            return self._document.is_from_lightrag
        uses_httpx = "httpx" in request.headers.get("User-Agent", "").lower()
        seconds = SECONDS_FOR_HTTPX if uses_httpx else SECONDS_FOR_OTHERS
        with trio.move_on_after(seconds), suppress(MultipartError):
            return await self._begins_with_lightrags_fields()
        return False

    async def _begins_with_lightrags_fields(self) -> bool:
        boundary = parse_options_header(request.content_type or "")[1].get("boundary")
        if not boundary:
            return False
        parser, missing, received = parser_for(boundary), set(LIGHTRAGS_FIELDS), 0
        while received < MOST_BEFORE_THE_FILE and (chunk := await self._exchange.peek()):
            received += len(chunk)
            for event in parser.parse(chunk):
                if not isinstance(event, MultipartSegment):
                    continue
                if event.filename is not None:
                    return False
                missing.discard(event.name or "")
                if not missing:
                    return True
        return False
