"""What a job and a Docling know of each other."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.spool import files
from trio_adapter.upstream.outages.facts import Fact
from trio_adapter.upstream.turns import Turn

Fields = Sequence[tuple[str, str]]
Attempt = Callable[[], Awaitable[list[Notice]]]


@dataclass(frozen=True, repr=False)
class Document:
    name: str  # one printable path segment, short enough for a file system
    file: files.File
    fields: Fields  # the client's other form fields, in order
    is_from_lightrag: bool = False
    fingerprint: str = ""
    needs_ocr: bool = False  # its text layer has turned out to be unreadable

    @property
    def declines_ocr(self) -> bool:
        return self._switch("do_ocr") in {"false", "0", "no", "off"}

    @property
    def forces_ocr(self) -> bool:
        return self._switch("force_ocr") in {"true", "1", "yes", "on"}

    def _switch(self, name: str) -> str:
        return dict(self.fields).get(name, "").strip().lower()


@dataclass(frozen=True)
class Conversion:
    document: Document
    result: files.File
    limit: int
    due: float  # the conversion deadline, for a Docling that can plan for it
    note_progress: Callable[[], None]  # Docling has said that it is at work on the document

    async def save(self, chunks: files.Chunks) -> None:
        await files.store(chunks, self.result, limit=self.limit, too_large=errors.ResultTooLarge)


@dataclass(eq=False)
class Setback(Exception):
    """An attempt has ended without a result, and the document may not be to blame."""

    fact: Fact
    resume: Attempt | None = None  # takes up a task that Docling may still have
    last_answer: float | None = None  # when Docling last spoke of that task in this attempt


class Docling(Protocol):
    async def convert(self, conversion: Conversion, turn: Turn) -> list[Notice]:
        """Send the document once, pass the zip to `conversion.save` and return what it lacks.

        Or raise a `Setback`, or a `Failure` that is final. The caller sets the deadline.
        """
