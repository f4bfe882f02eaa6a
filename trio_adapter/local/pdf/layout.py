"""Puts a page's cells of text in the order in which they are read.

A PDF states where each bit of text is drawn, and in which order. That order is kept, but for
forms, tables, and columns that are drawn across. Positions decide what stands between two bits:
nothing, a space or a new line. Where they leave a doubt, it is a new line.
"""

from collections import Counter
from collections.abc import Sequence

from trio_adapter.local.pdf import late_cells, order, tables, wrapped_cells
from trio_adapter.local.pdf.gutters import Rules
from trio_adapter.local.pdf.lines import lines_of
from trio_adapter.local.pdf.model import Box, Line, Piece


def lines_from(cells: list[Piece], shapes: Sequence[Box] = ()) -> list[Line]:
    lines = list(order.prose_by_columns(order.fields_by_labels(lines_of(cells))))
    lines = list(late_cells.put_in_rows(lines))
    if not lines:
        return []
    letters: Counter[int] = Counter()
    for line in lines:
        letters[line[0].box.angle] += sum(len(piece.text) for piece in line)
    [(angle, _)] = letters.most_common(1)
    rules = Rules(shapes, angle)
    return list(wrapped_cells.joined(tables.by_rows(lines, rules), rules))
