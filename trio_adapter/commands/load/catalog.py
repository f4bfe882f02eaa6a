"""What LightRAG holds, as its API lists it."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

UNDER_WAY = ("pending", "parsing", "analyzing", "processing")


@dataclass(frozen=True, slots=True)
class Document:
    id: str  # made from the name, so a replacement has the same
    name: str
    track_id: str | None  # of the upload that made it
    status: str
    error: str
    parser: str
    # The ID and the track ID of the document whose content it repeats.
    original: tuple[str, str] | None

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        metadata = row.get("metadata") or {}
        original = metadata.get("original_doc_id", ""), metadata.get("original_track_id", "")
        return cls(
            id=row["id"],
            name=row["file_path"],
            track_id=row.get("track_id"),
            status=sys.intern(row["status"]),
            error=row.get("error_msg") or "",
            parser=sys.intern(metadata.get("parse_engine") or ""),
            original=original if metadata.get("is_duplicate") else None,
        )

    @property
    def is_under_way(self) -> bool:
        return self.status in UNDER_WAY

    @property
    def has_failed(self) -> bool:
        return self.status == "failed"

    @property
    def was_not_queued(self) -> bool:
        """LightRAG can accept an upload, and find a moment later that it is full or deleting."""
        return self.has_failed and self.error.startswith("Failed to enqueue")

    @property
    def went_to_the_adapter(self) -> bool:
        return self.parser not in {"legacy", "native", "mineru"}


class Catalog:
    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self._by_id = {document.id: document for document in documents}
        self._by_name: dict[str, tuple[Document, ...]] = {}
        for document in self._by_id.values():
            self._by_name[document.name] = (*self.all_named(document.name), document)

    def all_named(self, name: str) -> tuple[Document, ...]:
        """Beside a name's own document, LightRAG may keep a failed one for each later attempt."""
        return self._by_name.get(name, ())

    def named(self, name: str) -> Document | None:
        return min(self.all_named(name), key=lambda document: document.has_failed, default=None)

    def original_of(self, copy: Document) -> Document | None:
        """The indexed document that has the copy's content, if it has not been replaced since."""
        seen = set()
        document = copy
        while document.original and document.id not in seen:  # it can be a copy of a copy
            seen.add(document.id)
            original_id, track_id = document.original
            original = self._by_id.get(original_id)
            if original is None or (track_id and track_id != original.track_id):
                return None
            document = original
        return document if document.status == "processed" else None
