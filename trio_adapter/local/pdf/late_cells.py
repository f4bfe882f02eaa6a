"""Puts back the cells that a spreadsheet draws after all of its rows, which are those that wrap.

Each is aligned with one row, and reaches no other. A column of prose may do so here and there,
but not throughout, and its sentences run on from one row to the next.
"""

from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Line, Piece, as_one_cell, box_of
from trio_adapter.local.pdf.tolerances import (
    FEWEST_ROWS,
    MOST_LINES_OF_A_TALL_CELL,
    SAME_EDGE,
    SAME_MIDDLE,
    WIDEST_CELL_PITCH,
)

# Which of a cell's lines are level with its row, if that is set at its foot, top or middle.
_ALIGNMENTS = [slice(-1, None), slice(1), slice(None)]


class _Cell(NamedTuple):
    lines: list[Piece]
    row: Line


def put_in_rows(lines: list[Line]) -> Iterator[Line]:
    while lines:
        end = _end_of_descent(lines)
        rows, lines = lines[:end], lines[end:]
        cells = _cells_of(rows, lines)
        for cell in cells:
            cell.row.append(as_one_cell(cell.lines))
            is_backwards = scripts.runs_backwards("".join(piece.text for piece in cell.row))
            cell.row.sort(key=lambda piece: piece.box.left, reverse=is_backwards)
        yield from rows
        lines = lines[sum(len(cell.lines) for cell in cells) :]


def _end_of_descent(lines: list[Line]) -> int:
    steps = enumerate(pairwise(line[0].box for line in lines), 1)
    ends = (at for at, (a, b) in steps if a.angle != b.angle or a.middle <= b.middle)
    return next(ends, len(lines))


def _cells_of(rows: list[Line], later: list[Line]) -> list[_Cell]:
    """Empty if anything else is drawn beside the rows right after them."""
    if sum(len(row) > 1 for row in rows) < FEWEST_ROWS:
        return []
    angle = rows[0][0].box.angle
    alone = takewhile(lambda line: len(line) == 1 and line[0].box.angle == angle, later)
    pieces = [piece for [piece] in alone]
    table = box_of(piece for row in rows if len(row) > 1 for piece in row)
    for alignment in _ALIGNMENTS:
        cells = list(_aligned_cells(rows, pieces, alignment))
        rest = later[sum(len(cell.lines) for cell in cells) :]
        is_left_over = rest and rest[0][0].box.is_level_with(table)
        run_on = (wraps.runs_on(a.lines[-1], b.lines[0]) for a, b in pairwise(cells))
        if cells and not is_left_over and not any(run_on):
            return cells
    return []


def _aligned_cells(rows: list[Line], pieces: list[Piece], alignment: slice) -> Iterator[_Cell]:
    while pieces:
        stack = _stack_at_start(pieces[:MOST_LINES_OF_A_TALL_CELL])
        longest_first = (stack[:length] for length in range(len(stack), 1, -1))
        cells = (_in_its_row(lines, rows, alignment) for lines in longest_first)
        if not (cell := next(filter(None, cells), None)):
            return
        yield cell
        pieces = pieces[len(cell.lines) :]


def _stack_at_start(pieces: list[Piece]) -> list[Piece]:
    steps = takewhile(lambda step: _are_close(*step), pairwise(pieces))
    return [pieces[0], *(lower for _, lower in steps)]


def _are_close(upper: Piece, lower: Piece) -> bool:
    pitch = upper.box.middle - lower.box.middle
    return pitch < WIDEST_CELL_PITCH * upper.size and upper.box.is_over(lower.box)


def _in_its_row(lines: list[Piece], rows: list[Line], alignment: slice) -> _Cell | None:
    box = box_of(lines)
    bottom, top = box.bottom + SAME_EDGE, box.top - SAME_EDGE
    reached = [row for row in rows if row[0].box.bottom < top and bottom < row[0].box.top]
    row = reached[0] if len(reached) == 1 else []
    if len(row) < 2 or any(piece.box.gap_to(box) < 0 for piece in row):
        return None
    shift = abs(box_of(lines[alignment]).middle - box_of(row).middle)
    return _Cell(lines, row) if shift < SAME_MIDDLE * lines[0].size else None
