"""Tells a table's titles from its header, and finds how many rows the header has."""

from collections import Counter
from itertools import pairwise

from trio_adapter.prepare.sheets.layout.kinds import SAMPLE_ROWS, has_amount, is_bold, likeness
from trio_adapter.prepare.sheets.model import Kind, MergedCell, Row

DEEPEST_HEADER = 6  # rows
LONGEST_LABEL = 60  # characters. A longer text that is merged across columns is a note.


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
    if all(name.text.endswith(":") for name, _ in pairs):
        return count
    names = [cell.text for cell in header]
    is_plain_and_wide = len(set(names)) == len(names) > 3
    are_titles = all(
        name.column == header[0].column and not isinstance(value, MergedCell)
        for name, value in pairs
    )
    return count if is_plain_and_wide and are_titles else 0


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
        is_headed = is_bold(body[0]) and not all(map(is_bold, body))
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
    depth = 1
    while depth < min(len(sample) - 1, DEEPEST_HEADER):
        if not _is_subheader(sample[:depth], sample[depth], sample[depth + 1 :], left):
            break
        depth += 1
    return depth


def _is_subheader(above: list[Row], row: Row, below: list[Row], left: int) -> bool:
    cells_above = [cell for each in above for cell in each]
    wide = [cell for cell in above[-1] if cell.last_column > cell.column]
    is_divided = any(sum(w.column <= c.column <= w.last_column for c in row) > 1 for w in wide)
    is_beside_header = any(cell.last_row >= row[0].row for cell in cells_above)
    lacks_label = row[0].column > left
    if len(row) == 1 and not lacks_label:
        return False  # It names a group of rows.
    if has_amount(row):
        is_set_off = is_beside_header or (lacks_label and is_bold(row))
        return is_divided and is_set_off and not has_amount(above[0])
    if is_bold(above[0]) and is_bold(row) and not all(map(is_bold, below)):
        return True
    if likeness(row, below) < 0:
        has_gaps = len(above[-1]) < len(row)
        return not has_amount(above[0]) and (is_divided or lacks_label or has_gaps)
    return is_divided and (is_beside_header or lacks_label)


def spread_labels(header: list[Row]) -> None:
    """A label that was not merged still heads the columns up to the next, if their names repeat."""
    for row, below in pairwise(header):
        repeats = Counter(cell.text for cell in below)
        grouped = {cell.column for cell in below if repeats[cell.text] > 1}
        starts = {cell.column for cell in row}
        for index, cell in enumerate(row):
            width = 1
            while cell.column + width in grouped and cell.column + width not in starts:
                width += 1
            if cell.column in grouped and not isinstance(cell, MergedCell):
                row[index] = MergedCell(cell.row, cell.column, cell.text, Kind.WORDS, width=width)
