"""Puts the cells of a table in rows, if they are drawn in another order."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from trio_adapter.local.pdf import scripts, tangles, wraps
from trio_adapter.local.pdf.gutters import Rules, levels_of
from trio_adapter.local.pdf.model import Box, Line, Piece, as_one_cell


def by_rows(lines: list[Line], rules: Rules) -> list[Line]:
    """A table takes the place of the first of its cells that is drawn."""
    if all(line[0].box.middle > following[0].box.middle for line, following in pairwise(lines)):
        return lines
    pieces = [piece for line in lines for piece in line if piece.box.angle == rules.angle]
    table_of = _tables_of(pieces, tangles.Finder(lines, rules).tables())
    tables = defaultdict(list)
    for piece in filter(table_of.__contains__, pieces):
        tables[table_of[piece]].append(piece)
    result: list[Line] = []
    for line in lines:
        if rest := [piece for piece in line if piece not in table_of]:
            result.append(rest)
        for number in (table_of[piece] for piece in line if piece in table_of):
            result += _rows_of(tables.pop(number, []))
    return result


def _tables_of(pieces: list[Piece], boxes: list[Box]) -> dict[Piece, int]:
    """The number of the table that each piece is in, or that its cell wraps out of."""
    table_of = {
        piece: number
        for number, box in enumerate(boxes)
        for piece in pieces
        if box.holds(*piece.box.centre)
    }
    steps = list(pairwise(pieces))
    for upper, lower in steps + steps[::-1]:
        if (upper in table_of) != (lower in table_of) and wraps.wraps_in_a_cell(upper, lower):
            table_of[upper] = table_of[lower] = table_of[upper if upper in table_of else lower]
    return table_of


def _rows_of(pieces: list[Piece]) -> Iterator[Line]:
    """Wrapped lines that are drawn in turn are one cell, if only one of them stands in a row."""
    cells = [[piece] for piece in pieces[:1]]
    for last, piece in pairwise(pieces):
        if wraps.wraps_in_a_cell(last, piece):
            cells[-1].append(piece)
        else:
            cells.append([piece])
    levels = levels_of(pieces)
    unwrapped = {cell[0] for cell in cells if len(cell) == 1}
    in_rows = {piece for level in levels if not unwrapped.isdisjoint(level) for piece in level}
    standing_for = {piece: piece for piece in pieces}
    for cell in cells:
        if len(in_row := in_rows.intersection(cell)) == 1:
            for piece in cell:
                del standing_for[piece]
            standing_for[in_row.pop()] = as_one_cell(cell)
    for level in levels:
        if row := [standing_for[piece] for piece in level if piece in standing_for]:
            yield row[::-1] if scripts.runs_backwards("".join(p.text for p in row)) else row
