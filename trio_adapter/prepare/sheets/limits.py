"""Refuses a sheet that is too large for the local Docling, before any time is spent on it."""

from collections.abc import Iterator
from re import Pattern
from typing import IO

from trio_adapter.causes import errors
from trio_adapter.units import MIB

MOST_CELLS = 1_000_000  # of one table, which is all that Docling writes. errors.py names it.
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384  # of any sheet


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise errors.TooManyCells(detail=f"a sheet has {count} cells or more")


def check_markup(xml: IO[bytes], value: Pattern[bytes], new_sheet: bytes | None = None) -> None:
    """Counts values in the bytes, since a sheet's stated size may be false or mostly blank."""
    count = 0
    for chunk in _whole_tags(xml):
        for index, piece in enumerate(chunk.split(new_sheet) if new_sheet else [chunk]):
            count = len(value.findall(piece)) + (0 if index else count)
            check_cells(count)


def _whole_tags(xml: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := xml.read(MIB):
        whole, bracket, after = (rest + chunk).rpartition(b"<")
        rest = bracket + after if bracket else b""
        yield whole
