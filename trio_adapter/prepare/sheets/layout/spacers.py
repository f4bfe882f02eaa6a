"""Decides which blank columns part two tables, and which only space one out."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise

from trio_adapter.prepare.sheets.layout.kinds import (
    SAMPLE_ROWS,
    has_amount,
    has_repeats,
    is_a_prompt,
    is_a_range,
    kind_of,
)
from trio_adapter.prepare.sheets.model import Cell, Kind, Row

WIDEST_SPACER = 2  # columns
_ALIKE_BY_CHANCE = 5  # Two tables of so few rows may well have just as many.
_LONGEST_TWINS = 15  # So may two with figures for each month, and a total.


def side_by_side(rows: list[Row]) -> list[list[Row]]:
    """The rows of each table, from left to right."""
    ranges = _filled_columns(rows)
    if len(ranges) == 1:
        return [rows]
    strips = _cut(rows, [first for first, _ in ranges])
    starts, leader = [ranges[0][0]], strips[0]
    for ((_, end), (start, _)), strip in zip(pairwise(ranges), strips[1:], strict=True):
        if start - end - 1 > WIDEST_SPACER or not _continues(leader, strip):
            starts.append(start)
            leader = strip
    del strips, leader
    return _cut(rows, starts) if starts[1:] else [rows]


def _filled_columns(rows: list[Row]) -> list[tuple[int, int]]:
    """The first and last column of each run. A merged note fills none but its first."""
    spans = {
        (cell.column, cell.last_column if len(row) > 1 else cell.column)
        for row in rows
        for cell in row
    }
    ranges: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if ranges and first <= ranges[-1][1] + 1:
            ranges[-1] = ranges[-1][0], max(last, ranges[-1][1])
        else:
            ranges.append((first, last))
    return ranges


def _cut(rows: list[Row], starts: list[int]) -> list[list[Row]]:
    strips: list[list[Row]] = [[] for _ in starts]
    for row in rows:
        for cell in row:
            strip = strips[bisect_right(starts, cell.column) - 1]
            if strip and strip[-1][0].row == cell.row:
                strip[-1].append(cell)
            else:
                strip.append([cell])
    return strips


def _continues(left: list[Row], right: list[Row]) -> bool:
    """Whether the right side's cells need the labels of the left side's rows."""
    own = {row[0].row for row in right}
    labelled = {row[0].row for row in left}
    shared = len(own & labelled)
    starts_in_time = right[0][0].row <= left[0][0].row or 2 * shared >= len(labelled)
    if 2 * shared < len(own) or not starts_in_time:
        return False

    if all(is_a_prompt(row[0]) for row in right):
        return True  # A form is read line by line.

    column = min(row[0].column for row in right)
    is_one_column = all(len(row) == 1 and row[0].column == column for row in right)
    if not is_one_column and left[0][0].text == right[0][0].text and left[0][0].kind is Kind.WORDS:
        return False
    leading = [row[0] for row in _body(right) if row[0].column == column]
    kinds = Counter(map(_kind_as_label, leading))
    has_names = kinds[Kind.WORDS] > kinds[Kind.AMOUNT]
    has_numbers = kinds[Kind.PERIOD] > kinds[Kind.AMOUNT] or _is_a_count(leading)
    if not has_names and (is_one_column or not has_numbers):
        return True

    # It has labels of its own. But the left side may be nothing more than labels for the same rows.
    if is_one_column and own <= labelled and min(own) == min(labelled):
        # A column of remarks has gaps, or one for each row. A list of its own would just end.
        return len(own) > 2 and (own == labelled or sorted(own) != sorted(labelled)[: len(own)])
    if own != labelled:
        return False
    if has_names and all(len(row) == 1 for row in left):
        return True
    if _labels_nothing(_body(right), leading) and not has_repeats(left[0] + right[0]):
        return True
    if not (_has_amounts(left) and _has_amounts(right)):
        return len(own) > _ALIKE_BY_CHANCE
    return len(own) > _LONGEST_TWINS and not has_repeats(left[0] + right[0])


def _labels_nothing(rows: list[Row], leading: list[Cell]) -> bool:
    """Labels differ from row to row, and have more than dates beside them."""
    return has_repeats(leading) or all(kind_of(c) is Kind.PERIOD for row in rows for c in row)


def _body(rows: list[Row]) -> list[Row]:
    """Some rows under the header."""
    first = next((n for n, row in enumerate(rows[:SAMPLE_ROWS]) if has_amount(row)), 1)
    return rows[first : first + SAMPLE_ROWS] or rows


def _has_amounts(rows: list[Row]) -> bool:
    return any(map(has_amount, rows[:SAMPLE_ROWS]))


def _kind_as_label(cell: Cell) -> Kind:
    """A code with a zero in front names its row, as a date does. A lone 2010 may be an amount."""
    if re.fullmatch(r"0\d+", cell.text):
        return Kind.PERIOD
    return Kind.AMOUNT if cell.kind is Kind.AMOUNT or is_a_range(cell) else kind_of(cell)


def _is_a_count(cells: list[Cell]) -> bool:
    """Such as ranks or years."""
    numbers = [int(cell.text) for cell in cells if re.fullmatch(r"\d{1,4}", cell.text)]
    is_no_chance = len(numbers) > 2 or all(kind_of(cell) is Kind.PERIOD for cell in cells)
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    return is_no_chance and len(numbers) == len(cells) and steps in ({1}, {-1})
