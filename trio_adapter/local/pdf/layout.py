"""Puts a page's cells of text in the order in which they are read.

A PDF states where each bit of text is drawn, and in which order. That order is kept, but for the
few cases in `order`. Positions decide only what stands between two bits: nothing, a space or a
new line. Where they leave a doubt, it is a new line.
"""

from trio_adapter.local.pdf import order
from trio_adapter.local.pdf.lines import lines_of
from trio_adapter.local.pdf.model import Line, Piece


def lines_from(cells: list[Piece]) -> list[Line]:
    return order.untangled(lines_of(cells))
