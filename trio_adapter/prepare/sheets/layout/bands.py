"""Cuts a sheet's rows wherever a table may end: at blank rows, and above a header."""

from collections.abc import Iterator
from itertools import pairwise

from trio_adapter.prepare.sheets.layout.kinds import (
    SAMPLE_ROWS,
    has_amount,
    has_repeats,
    is_bold,
    kind_of,
    likeness,
)
from trio_adapter.prepare.sheets.model import Kind, Row


def bands(rows: list[Row]) -> Iterator[tuple[int, list[Row]]]:
    """Each after the number of blank rows above it."""
    for gap, touching in _between_blank_rows(rows):
        for start, end in pairwise([0, *_starts_of_tables(touching), len(touching)]):
            yield 0 if start else gap, touching[start:end]


def _between_blank_rows(rows: list[Row]) -> Iterator[tuple[int, list[Row]]]:
    band: list[Row] = []
    gap = bottom = 0
    for row in rows:
        if band and row[0].row > bottom + 1:
            yield gap, band
            gap, band = row[0].row - bottom - 1, []
        band.append(row)
        bottom = max(bottom, *(cell.last_row for cell in row))
    if band:
        yield gap, band


def _starts_of_tables(rows: list[Row]) -> Iterator[int]:
    """Of those that touch another, or a form's particulars. Each takes its titles along."""
    full = [index for index, row in enumerate(rows) if len(row) > 1]
    bottom = 0
    for before, index in pairwise(full):
        row, above = rows[index], rows[before]
        bottom = max(bottom, *(cell.last_row for cell in above))
        if not is_bold(row) or bottom >= row[0].row or _may_head(above, row):
            continue
        if _is_a_header(row, rows[index + 1 : index + SAMPLE_ROWS]):
            yield before + 1


def _may_head(above: Row, row: Row) -> bool:
    has_wide_labels = any(cell.last_column > cell.column for cell in above[1:])
    is_like_a_header = is_bold(above) or has_wide_labels or above[0].column > row[0].column
    return is_like_a_header and not has_amount(above)


def _is_a_header(row: Row, below: list[Row]) -> bool:
    """Neither a row of units, which has no label or repeats itself, nor a total such as 2000."""
    if has_amount(row) or has_repeats(row) or any(each[0].column < row[0].column for each in below):
        return False
    return likeness(row, below) < (0 if kind_of(row[-1]) is Kind.WORDS else -1)
