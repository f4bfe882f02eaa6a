"""Tells a table's titles from its header, and finds how many rows the header has."""

import re

from trio_adapter.prepare.sheets.layout.kinds import (
    SAMPLE_ROWS,
    counts_up,
    has_amount,
    has_repeats,
    is_a_prompt,
    is_bold,
    kind_of,
    likeness,
    usual_kinds,
)
from trio_adapter.prepare.sheets.model import Kind, MergedCell, Row

DEEPEST_HEADER = 6  # rows
LONGEST_LABEL = 60  # characters. A longer text that is merged across columns is a note.

_UNIT = re.compile(r"[%‰$£€¥]|\(\D+\)|\[\D+]")


def count_titles(rows: list[Row]) -> int:
    """The rows with which a section starts, and which are no part of its table."""
    return _count_particulars(rows) or _count_lone_titles(rows)


def _count_particulars(rows: list[Row]) -> int:
    """Titles among which is a name with its value, such as "Printed: | 9 May"."""
    count = next((n for n, row in enumerate(rows[:SAMPLE_ROWS]) if len(row) > 2), 0)
    header, *below = rows[count : count + SAMPLE_ROWS]
    pairs = [row for row in rows[:count] if len(row) == 2]
    if not pairs or has_amount(header) or not (is_bold(header) or likeness(header, below) < 0):
        return 0
    are_titles = all(
        is_a_prompt(name) or (name.column == header[0].column and value.last_column == value.column)
        for name, value in pairs
    )
    return count if are_titles and (is_a_prompt(pairs[-1][0]) or not has_repeats(header)) else 0


def _count_lone_titles(rows: list[Row]) -> int:
    """All but those that head columns."""
    count = next(index for index, row in enumerate(rows) if len(row) > 1)
    if not count:
        return 0
    body = rows[count : count + SAMPLE_ROWS]
    left = min(row[0].column for row in body)
    last = rows[count - 1][0]
    if not isinstance(last, MergedCell):
        is_on_data = has_amount(body[0]) and likeness(body[0], body[1:]) >= 0
        is_headed = counts_up(body[0]) or (is_bold(body[0]) and not all(map(is_bold, body)))
        return count - (is_on_data and not is_headed)
    while count and _heads_columns(rows[count - 1], left, body[0]):
        count -= 1
    return count


def _heads_columns(row: Row, left: int, header: Row) -> bool:
    [cell] = row
    is_a_corner = cell.last_row >= header[0].row
    is_a_label = cell.last_column > cell.column > left and len(cell.text) <= LONGEST_LABEL
    return is_a_corner or is_a_label


def header_depth(rows: list[Row]) -> int:
    sample = rows[: DEEPEST_HEADER + SAMPLE_ROWS]
    left = min(row[0].column for row in sample)
    last_lone = {row[0].column: row for row in rows if len(row) == 1}
    deepest = max(1, min(len(sample) - 1, DEEPEST_HEADER))
    for depth in range(1, deepest):
        row = sample[depth]
        column = row[0].column
        names_a_group = len(row) == 1 and (column == left or last_lone[column] is not row)
        if names_a_group or not _is_subheader(sample[:depth], row, sample[depth + 1 :], left):
            return depth
    return deepest


def _is_subheader(above: list[Row], row: Row, below: list[Row], left: int) -> bool:
    groups = _groups(above[-1], row)
    is_beside_header = any(cell.last_row >= row[0].row for each in above for cell in each)
    lacks_label = row[0].column > left
    if len(above) > 1 and above[0][0].last_row >= row[0].row:
        return True  # The header's corner reaches down beside it.
    if has_amount(row):
        is_repeated = len(groups) > 1 and len(set(groups)) == 1 and len(set(groups[0])) > 1
        is_set_off = is_beside_header or is_repeated or (lacks_label and is_bold(row))
        return bool(groups) and is_set_off and not has_amount(above[0])
    if _has_only_units(row) and not has_amount(above[0]) and any(map(has_amount, below)):
        return True
    looks_alike = is_bold(above[0]) and is_bold(row) and not all(map(is_bold, below))
    headed = {left, *(cell.column for cell in above[-1])}
    fits_in = lacks_label or any(cell.column not in headed for cell in row)
    is_data = not is_beside_header and _only_lacks_a_label(row, above[-1], below, left)
    names_figures = likeness(row, below) < 0 and not is_data
    if looks_alike + fits_in + names_figures > 1:  # Any one is also true of some row of data.
        return looks_alike or not has_amount(above[0])
    # One wide label may be a header by itself, as "Name" is above first and last names.
    has_no_corner = lacks_label or above[-1][0].column > left
    return len(groups) > (0 if is_beside_header or has_no_corner else 1)


def _has_only_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(cell.text.strip()) for cell in row)


def _only_lacks_a_label(row: Row, header: Row, below: list[Row], left: int) -> bool:
    """As "| Ada | absent" does below a complete header. No column of words has a unit."""
    is_headed = {cell.column for cell in row} <= {cell.column for cell in header}
    usual = usual_kinds(below)
    has_names = any(kind_of(cell) is usual.get(cell.column) is Kind.WORDS for cell in row)
    return header[0].column == left < row[0].column and is_headed and has_names


def _groups(labels: Row, row: Row) -> list[tuple[str, ...]]:
    """The texts below each label that has several."""
    wide = (label for label in labels if label.last_column > label.column)
    groups = (tuple(c.text for c in row if w.column <= c.column <= w.last_column) for w in wide)
    return [group for group in groups if len(group) > 1]
