"""Finds the titles and notes above a CSV file's header. Docling takes the first line for it."""

from collections import Counter

from trio_adapter.prepare.sheets.delimited.records import Record, is_a_table, width_of
from trio_adapter.prepare.sheets.layout.kinds import has_amount
from trio_adapter.prepare.sheets.model import Cell

MOST_NOTES = 30


def notes_in(rows: list[Record]) -> list[Record]:
    widths = Counter(width for row in rows if (width := width_of(row)) > 1)
    usual = max(widths, key=lambda width: width * widths[width], default=0)
    # The first of a header's several rows is often shorter than the others.
    return _notes_above(rows, usual, usual) or _notes_above(rows, 2, usual)


def _notes_above(rows: list[Record], width: int, usual: int) -> list[Record]:
    """Above the first row of that width."""
    start = next((n for n, row in enumerate(rows[:MOST_NOTES]) if width_of(row) >= width), 0)
    notes = rows[:start]
    if not any(map(width_of, notes)) or not is_a_table(list(map(width_of, rows)), start):
        return []
    if width_of(notes[-1]) > 1 and not rows[start][0].strip():
        return []  # That row holds the header's corner.
    # Any one of these is also true of some table whose header is merely short of a few names.
    signs = [
        all(width_of(note) <= usual / 2 for note in notes),
        not width_of(notes[-1]),
        # In a table of nothing but words, a row without figures is nothing special.
        not _has_figure(rows[start]) and (width_of(notes[-1]) < 2 or any(map(_has_figure, rows))),
    ]
    return notes if sum(signs) >= 2 else []


def _has_figure(row: Record) -> bool:
    return has_amount(Cell(0, 0, cell) for cell in row)
