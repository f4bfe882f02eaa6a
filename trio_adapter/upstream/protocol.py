"""What a job and a Docling know of each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from trio_adapter import errors
from trio_adapter.spool import files
from trio_adapter.upstream.turns import Turn

Fields = Sequence[tuple[str, str]]


@dataclass(frozen=True, repr=False)
class Document:
    name: str  # one printable path segment, short enough for a file system
    file: files.File
    fields: Fields  # the client's other form fields, in order

    @property
    def declines_ocr(self) -> bool:
        do_ocr = dict(self.fields).get("do_ocr", "")
        return do_ocr.strip().lower() in {"false", "0", "no", "off"}


@dataclass(eq=False, repr=False)
class Conversion:
    """One document on its way through Docling."""

    task_id: str
    document: Document
    result: files.File
    result_limit: int
    turn: Turn

    async def save(self, chunks: files.Chunks) -> None:
        limit = self.result_limit
        await files.store(chunks, self.result, limit=limit, too_large=errors.ResultTooLarge)


class Upstream(Protocol):
    async def convert(self, conversion: Conversion) -> None:
        """Make one attempt: pass the zip to `conversion.save`, or raise a `Failure`."""
