"""Finds the titles and notes above a CSV file's header. Docling takes the first line for it."""

import re
from collections import Counter

from trio_adapter.prepare.sheets.delimited.records import Record, is_a_table, width_of

MOST_NOTES = 30

_FIGURE = re.compile(r"\W*\d[\d\W]*")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:\W\d\d)?")  # a year or a month may head a column


def notes_in(rows: list[Record]) -> list[Record]:
    widths = Counter(width for row in rows if (width := width_of(row)) > 1)
    usual = max(widths, key=lambda width: width * widths[width], default=0)
    start = next((n for n, row in enumerate(rows[:MOST_NOTES]) if width_of(row) >= usual), 0)
    notes = rows[:start]
    if not any(map(width_of, notes)) or not is_a_table(list(map(width_of, rows)), start):
        return []
    # Any one of these is also true of some table whose header is merely short of a few names.
    signs = [
        all(width_of(note) <= usual / 2 for note in notes),
        not width_of(notes[-1]),
        # In a table of nothing but words, a row without figures is nothing special.
        not _has_figure(rows[start]) and (width_of(notes[-1]) < 2 or any(map(_has_figure, rows))),
    ]
    return notes if sum(signs) >= 2 else []


def _has_figure(row: Record) -> bool:
    return any(_FIGURE.fullmatch(cell) and not _PERIOD.fullmatch(cell.strip()) for cell in row)
