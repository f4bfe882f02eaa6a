"""What a job needs of a Docling."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from trio_adapter.files import Chunks, File
from trio_adapter.upstream.turns import Turn

Fields = Sequence[tuple[str, str]]
SaveResult = Callable[[Chunks], Awaitable[None]]


@dataclass(frozen=True, repr=False)
class Document:
    name: str  # one printable path segment, short enough for a file system
    file: File
    fields: Fields  # the client's other form fields, in order


class Upstream(Protocol):
    async def convert(self, document: Document, save: SaveResult, turn: Turn) -> None:
        """Make one attempt: pass the zip to `save`, or raise a `Failure`.

        It has no deadline of its own. The caller's cancel scope ends it.
        """
