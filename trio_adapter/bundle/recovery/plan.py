"""Reads a DoclingDocument, and works out its recovered text without touching the zip."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from trio_adapter.bundle.long_json.edits import Edits
from trio_adapter.bundle.long_json.source import OverLimit, Source
from trio_adapter.bundle.long_json.values import Values
from trio_adapter.bundle.long_json.writer import write
from trio_adapter.bundle.recovery import shape
from trio_adapter.bundle.recovery.document import Document, NotUnderstood, is_plain
from trio_adapter.bundle.recovery.images import Images
from trio_adapter.bundle.recovery.walk import Walk

NewJson = Callable[[], Iterator[bytes]]


class Plan(NamedTuple):
    new_json: NewJson
    logo_pages: list[int]  # one for each logo that is left out


class OutOfTime(Exception):
    """For a source's checkpoint to raise, when recovery has had its time."""


class Bug(Exception):
    """Recovery failed on a sound document. Its cause is the exception that was raised."""


def plan(source: Source, images: Images, wants_notes: bool) -> Plan | None:
    """None if nothing is to recover.

    It and its result raise `NotUnderstood`, `OverLimit`, `OutOfTime`, `Bug` and the disk's errors.
    """
    with _telling_why(None):
        try:
            values = Values(source, is_plain)
        except ValueError:
            raise NotUnderstood from None
    with _telling_why(values):
        document = Document(values)
        logo_pages = Walk(document, images, wants_notes).run()
    return Plan(partial(_write, values, document.edits), logo_pages) if document.edits else None


def _write(values: Values, edits: Edits) -> Iterator[bytes]:
    with _telling_why(values):
        yield from write(values, edits)


@contextmanager
def _telling_why(values: Values | None) -> Iterator[None]:
    try:
        yield
    except (NotUnderstood, OverLimit, OutOfTime, OSError):
        raise
    except RecursionError:  # The JSON is nested without measure, or an item is its own ancestor.
        raise NotUnderstood from None
    except Exception as error:
        if values and not shape.is_sound(values.root):
            raise NotUnderstood from None
        raise Bug from error
