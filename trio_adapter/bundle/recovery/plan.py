"""Reads a DoclingDocument, and works out its recovered text without touching the zip."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from trio_adapter.bundle.long_json.edits import Edits
from trio_adapter.bundle.long_json.source import Source
from trio_adapter.bundle.long_json.values import Values
from trio_adapter.bundle.long_json.writer import write
from trio_adapter.bundle.recovery.document import Document, NotUnderstood, is_plain_text
from trio_adapter.bundle.recovery.visibility import Visibility
from trio_adapter.bundle.recovery.walk import Walk

# Checking each value first would cost more than all the rest, so a wrong shape shows as these.
_WRONG_SHAPE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)

NewJson = Callable[[], Iterator[bytes]]


def plan(source: Source, is_in_zip: Callable[[str], bool], wants_notes: bool) -> NewJson | None:
    """None if nothing is to recover. It and its result raise `NotUnderstood` and `OverLimit`."""
    with _expecting_docling():
        values = Values(source, is_plain_text)
        document = Document(values)
        Walk(document, Visibility(document, is_in_zip, wants_notes)).read_children(document.body)
    return partial(_write, values, document.edits) if document.edits else None


def _write(values: Values, edits: Edits) -> Iterator[bytes]:
    with _expecting_docling():
        yield from write(values, edits)


@contextmanager
def _expecting_docling() -> Iterator[None]:
    try:
        yield
    except _WRONG_SHAPE as error:
        raise NotUnderstood from error
