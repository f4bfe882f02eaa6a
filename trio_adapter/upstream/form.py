"""A document as a multipart body of known length. httpx's `files=` would read on the loop."""

import secrets
from contextlib import aclosing

from multipart import content_disposition_quote as quoted

from trio_adapter.spool import files
from trio_adapter.upstream.protocol import Document, Fields


class Form:
    def __init__(self, fields: Fields, file_field: str, document: Document) -> None:
        boundary = secrets.token_hex(16)  # unguessable, so no value can open a part of its own
        opening = f"--{boundary}\r\nContent-Disposition: form-data; name="
        parts = [f"{opening}{quoted(name)}\r\n\r\n{value}\r\n" for name, value in fields]
        parts.append(
            f"{opening}{quoted(file_field)}; filename={quoted(document.name)}\r\n"
            "Content-Type: application/octet-stream\r\n\r\n"
        )
        self._head, self._tail = "".join(parts).encode(), f"\r\n--{boundary}--\r\n".encode()
        self._file = document.file
        self.is_read = False  # true once the document itself is needed no more
        self.headers = {
            "Content-Type": f"multipart/form-data; boundary={boundary}",
            "Content-Length": str(len(self._head) + self._file.size + len(self._tail)),
        }

    async def chunks(self) -> files.Chunks:
        yield self._head
        async with aclosing(files.stream(self._file)) as content:
            async for chunk in content:
                yield chunk
        self.is_read = True
        yield self._tail
