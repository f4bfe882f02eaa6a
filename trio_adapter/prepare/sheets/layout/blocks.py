"""Cuts a sheet into sections from top to bottom, and those into tables from left to right."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from heapq import merge
from itertools import groupby

from trio_adapter.prepare.sheets.layout import headers
from trio_adapter.prepare.sheets.layout.kinds import is_a_prompt
from trio_adapter.prepare.sheets.layout.names import names_of_columns
from trio_adapter.prepare.sheets.layout.sections import sections
from trio_adapter.prepare.sheets.layout.spacers import side_by_side
from trio_adapter.prepare.sheets.model import Block, Cell, MergedCell, Placed, Row, Sheet, Table

_SPARSEST = 10  # cells in a large table, for each that holds something
_LARGE = 100_000


def blocks_of(sheet: Sheet) -> list[Block]:
    """In reading order. It also notes in the sheet whether Docling would find others."""
    placed, previous = [], None
    for rows in _parts(sheet.rows):
        table = _table(rows)
        sheet.is_misread |= not (_is_solid(rows, table) and _is_apart(previous, rows))
        placed.append(Placed(rows[0][0].row, rows[0][0].column, table))
        previous = rows
    drawn = sorted(sheet.drawn, key=lambda each: (each.row, each.column))
    return [each.block for each in merge(placed, drawn, key=lambda each: each.row)]


def _parts(rows: list[Row]) -> Iterator[list[Row]]:
    """The rows of each table. A title or a note is a table of one cell."""
    for section in sections(rows):
        if all(len(row) == 1 for row in section):
            yield from _lists(section)
            continue
        start, end = headers.count_titles(section), len(section) - _count_notes(section)
        yield from ([_as_one_cell(title)] for title in section[:start])
        tables = side_by_side(section[start:end])
        if len(tables) == 1:
            yield from _dense(tables[0])
        else:
            yield from (part for table in tables for part in _parts(table))
        yield from ([note] for note in section[end:])


def _as_one_cell(row: Row) -> Row:
    return [Cell(row[0].row, row[0].column, " ".join(cell.text for cell in row))]


def _count_notes(rows: list[Row]) -> int:
    """At the end of a section, and not beside a label that reaches down from the table."""
    count = next(index for index, row in enumerate(reversed(rows)) if not _is_a_note(row))
    if not count:
        return 0
    bottom = max(cell.last_row for row in rows[:-count] for cell in row)
    return sum(row[0].row > bottom for row in rows[-count:])


def _is_a_note(row: Row) -> bool:
    return len(row) == 1 and row[0].last_column > row[0].column


def _lists(rows: list[Row]) -> Iterator[list[Row]]:
    """Lone cells under each other are a table of one column, unless they are merged."""
    for (_, are_notes), alike in groupby(rows, key=lambda row: (row[0].column, _is_a_note(row))):
        cells = list(alike)
        yield from ([note] for note in cells) if are_notes else [cells]


def _dense(rows: list[Row]) -> Iterator[list[Row]]:
    """One stray row of a thousand cells must not make each of a long table's rows as wide."""
    area = len(rows) * len(_columns(rows))
    if area <= max(_LARGE, _SPARSEST * sum(map(len, rows))):
        yield rows
    else:
        yield from _dense(rows[: len(rows) // 2])
        yield from _dense(rows[len(rows) // 2 :])


def _columns(rows: list[Row]) -> list[int]:
    return sorted({cell.column for row in rows for cell in row})


def _table(rows: list[Row]) -> Table:
    """Without blank rows and columns, and with a header of one row."""
    columns = _columns(rows)
    for row in filter(_is_a_line_of_a_form, rows):
        _narrow(row)
    depth = headers.header_depth(rows) if len(columns) > 1 else 1
    index_of = {column: index for index, column in enumerate(columns)}
    numbers = [row[0].row for row in rows]
    table = [[""] * len(columns) for _ in rows]
    for top, row in enumerate(rows):
        for cell in row:
            left = index_of[cell.column]
            table[top][left] = cell.text
            if isinstance(cell, MergedCell):
                right = bisect_right(columns, cell.last_column)
                if top >= depth and not any(table[top][:left]):  # It names its rows.
                    right = left + 1
                elif cell.width > 1 and len(cell.text) > headers.LONGEST_LABEL:  # It is a note.
                    continue
                for covered in table[top : bisect_left(numbers, cell.last_row + 1)]:
                    covered[left:right] = [cell.text] * (right - left)
    table[:depth] = [names_of_columns(rows[:depth], columns)]
    return table


def _is_a_line_of_a_form(row: Row) -> bool:
    return len(row) > 1 and all(map(is_a_prompt, row[::2]))


def _narrow(row: Row) -> None:
    """Its cells are merged for room, and label no columns."""
    for cell in row:
        if isinstance(cell, MergedCell):
            cell.width = 1


def _is_solid(rows: list[Row], table: Table) -> bool:
    """Whether it lies in the sheet just so, with a full header and a label in each row."""
    header, last = rows[0], rows[-1]
    size = last[0].row - header[0].row + 1, header[-1].column - header[0].column + 1
    is_whole = size == (len(table), len(table[0])) == (len(rows), len(header))
    return is_whole and all(row[0].column == header[0].column for row in rows)


def _is_apart(previous: list[Row] | None, rows: list[Row]) -> bool:
    if not previous:
        return True
    first = rows[0][0]
    is_beside = first.row == previous[0][0].row and first.column > previous[0][-1].column + 1
    return is_beside or first.row > previous[-1][0].row + 1
