"""Joins the parts of a sheet's table that Docling has cut at an empty column."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date, time
from itertools import pairwise

from docling.backend.msexcel_backend import ExcelTable

WIDEST_SPACER = 2  # columns
_YEARS = range(1900, 2100)

Values = Callable[[int, int], object]  # of the sheet, by row and column from 0


def joined(tables: list[ExcelTable], value_at: Values) -> list[ExcelTable]:
    """The first part takes in the others. `tables` are in Docling's order: by row, then column."""
    kept = []
    last: dict[tuple[int, int], tuple[ExcelTable, int]] = {}  # by rows: a table, and where it ends
    for table in tables:
        column, row = table.anchor
        left, end = last.get((row, table.num_rows), (None, 0))
        if left and 0 < column - end <= WIDEST_SPACER and not _has_labels(table, left, value_at):
            for cell in table.data:
                cell.col += left.num_cols
            left.data = sorted(left.data + table.data, key=lambda cell: (cell.row, cell.col))
            left.num_cols += table.num_cols
        else:
            kept.append(left := table)
        last[row, table.num_rows] = left, column + table.num_cols
    return kept


def _has_labels(table: ExcelTable, left: ExcelTable, value_at: Values) -> bool:
    first, top = table.anchor
    labels: Counter[int] = Counter()  # by column, how many more than other cells
    numbers = []
    for cell in table.data:
        if cell.text and (cell.row or table.num_rows == 1):  # under the header
            value = value_at(top + cell.row, first + cell.col)
            labels[cell.col] += 1 if _is_a_label(value, cell.text) else -1
            if cell.col == 0 and isinstance(value, int):
                numbers.append(value)
    if any(lead > 0 for lead in labels.values()):
        return True
    # Numbers are labels too if they lead a table as the left one's do, or count as years do.
    is_headed_alike = table.data[0].text == left.data[0].text != ""
    is_no_chance = len(numbers) > 2 or all(number in _YEARS for number in numbers)
    is_a_count = is_no_chance and {b - a for a, b in pairwise(numbers)} in ({1}, {-1})
    return table.num_cols > 1 and (is_headed_alike or is_a_count)


def _is_a_label(value: object, text: str) -> bool:
    """Words, a date or a code with a zero in front. An error or a bare formula is none."""
    if isinstance(value, date | time) or re.fullmatch(r"0\d+", text):
        return True
    return isinstance(value, str) and text[0] not in "=#" and any(map(str.isalpha, text))
