"""How a file stands, by LightRAG's catalog and our record. It decides both work and report."""

from enum import Enum, auto

from trio_adapter.commands.load.catalog import Catalog
from trio_adapter.commands.load.files import File
from trio_adapter.commands.load.records import Record


class Standing(Enum):
    MISSING = auto()
    UNFINISHED = auto()
    FAILED = auto()
    INDEXED = auto()
    DUPLICATE = auto()  # LightRAG has its content under another name
    # In these three, LightRAG has indexed something under the file's name.
    CHANGED = auto()  # an earlier version of it
    TAKEN = auto()  # another file
    UNRECORDED = auto()  # we do not know what


def standing_of(file: File, record: Record | None, catalog: Catalog) -> Standing:
    document = catalog.named(file.name)
    if document is None:
        return Standing.MISSING
    if document.is_under_way:
        return Standing.UNFINISHED
    # With another track ID, someone else has uploaded under this name since.
    if record is None or record.track_id not in {None, document.track_id}:
        return Standing.FAILED if document.has_failed else Standing.UNRECORDED
    is_same = record.sha256 == file.sha256
    if document.has_failed:
        return Standing.DUPLICATE if is_same and catalog.original_of(document) else Standing.FAILED
    if is_same:
        return Standing.INDEXED
    return Standing.CHANGED if record.path == file.place else Standing.TAKEN


def is_to_be_deleted(file: File, standing: Standing, may_replace: bool) -> bool:
    """Whether the document that has the file's name must make way for it."""
    match standing:
        case Standing.FAILED:
            return True
        case Standing.CHANGED:
            return may_replace
        case Standing.TAKEN | Standing.UNRECORDED:
            return may_replace and file.is_argument
        case _:
            return False
