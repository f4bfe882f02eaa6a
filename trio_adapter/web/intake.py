"""Reads a submit's multipart body: the document to the spool, the other fields to memory."""

import re
from collections.abc import Iterator
from contextlib import aclosing

from multipart import (
    MultipartError,
    MultipartSegment,
    ParserLimitReached,
    PushMultipartParser,
    parse_options_header,
)

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.fingerprints import HEAD_SIZE, fingerprint
from trio_adapter.settings import FRAMING_ALLOWANCE
from trio_adapter.spool import files
from trio_adapter.units import KIB
from trio_adapter.upstream.protocol import Document

MOST_PARTS = 256
MOST_HEADERS = 8
LARGEST_HEADER = 16 * KIB
LARGEST_FIELDS = 256 * KIB  # names and values together
LONGEST_NAME = 240  # bytes; Docling's side must be able to save `<stem>.json`

# Nothing else tells LightRAG from other clients: it sends all of these before its file.
LIGHTRAGS_FIELDS = frozenset(
    {
        "pipeline",
        "target_type",
        "image_export_mode",
        "to_formats",
        "do_ocr",
        "force_ocr",
        "ocr_engine",
        "ocr_preset",
        "do_formula_enrichment",
    }
)


async def receive_document(
    content_type: str, declared: int | None, body: files.Chunks, limit: int, file: files.File
) -> Document:
    media_type, parameters = parse_options_header(content_type)
    body_limit = limit + FRAMING_ALLOWANCE
    if (declared or 0) > body_limit:
        raise errors.UploadTooLarge
    if media_type != "multipart/form-data":
        raise errors.NoDocument
    form = _Reading()
    try:
        content = form.document_in(body, parameters.get("boundary", ""), body_limit)
        await files.store(content, file, limit=limit, too_large=errors.UploadTooLarge)
    except ParserLimitReached:
        raise errors.OverlongForm from None
    except MultipartError:
        raise errors.BrokenForm from None
    if form.file_name is None:
        raise errors.NoDocument
    if file.size == 0:
        raise errors.EmptyFile
    metrics.BYTES.labels("upload").inc(file.size)
    fields = [(name, value.decode(errors="replace")) for name, value in form.fields]
    name = safe_name(form.file_name)
    return Document(name, file, fields, form.is_from_lightrag, fingerprint(name, form.head))


def parser_for(boundary: str) -> PushMultipartParser:
    return PushMultipartParser(
        boundary,
        max_header_size=LARGEST_HEADER,
        max_header_count=MOST_HEADERS,
        max_segment_count=MOST_PARTS,
        header_charset="latin-1",  # keeps the bytes, so no encoding of a name loses a document
    )


def safe_name(sent: bytes) -> str:
    """The last segment of the name, without control characters, shortened in its middle."""
    segment = re.split(rb"[/\\]", sent)[-1].decode(errors="replace").strip()
    name = re.sub(r"[\x00-\x1f\x7f-\x9f]", "_", segment).encode()
    if len(name) > LONGEST_NAME:
        name = name[: LONGEST_NAME // 2] + name[-LONGEST_NAME // 2 :]
    return name.decode(errors="ignore") or "document"


class _Reading:
    def __init__(self) -> None:
        self.file_name: bytes | None = None
        self.fields: list[tuple[str, bytearray]] = []
        self.is_from_lightrag = False
        self.head = b""  # of the document
        self._field_bytes = 0
        self._part: MultipartSegment | None = None
        self._has_file = False

    async def document_in(self, body: files.Chunks, boundary: str, limit: int) -> files.Chunks:
        """Yields the document's bytes, and notes the rest of the form on the way."""
        parser = parser_for(boundary)
        received = 0
        async with aclosing(body):
            async for chunk in body:
                received += len(chunk)
                if received > limit:
                    raise errors.UploadTooLarge
                for content in self._sort(parser.parse(chunk)):
                    yield content
        parser.close()  # raises if the body was cut

    def _sort(self, events: Iterator[MultipartSegment | bytes | None]) -> Iterator[bytes]:
        for event in events:
            if isinstance(event, MultipartSegment):
                self._begin(event)
            elif event and self._part:
                if self._part.filename is None:
                    self._count(len(event))
                    self.fields[-1][1].extend(event)
                elif self._part.name == "files":
                    self.head += event[: HEAD_SIZE - len(self.head)]
                    yield event

    def _begin(self, part: MultipartSegment) -> None:
        self._part = part
        if part.filename is None:
            self._count(len(part.name or ""))
            self.fields.append((part.name or "", bytearray()))
            return
        if self._has_file:
            raise errors.SeveralDocuments
        self._has_file = True
        self.is_from_lightrag = LIGHTRAGS_FIELDS.issubset(name for name, _ in self.fields)
        if part.name == "files":
            self.file_name = part.filename.encode("latin-1")

    def _count(self, size: int) -> None:
        self._field_bytes += size
        if self._field_bytes > LARGEST_FIELDS:
            raise errors.FieldsTooLarge
