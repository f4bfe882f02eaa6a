"""A shadow, and bold that a font lacks, are the same text again, a little to the side."""

import re
from collections import defaultdict

from trio_adapter.local.pdf.model import Box, Piece
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.tolerances import FURTHEST_COPY

_GRID = 32  # points. Only cells in neighbouring squares are compared.
_DOUBLED = re.compile(r"(.)(?=\1)")


def drop_within(run: Run) -> None:
    """For text that is drawn again glyph by glyph."""
    for doubled in _DOUBLED.finditer(run.letters if run.is_exact else ""):
        at = doubled.end()
        first, second = run.glyphs[at - 1], run.glyphs[at]
        if not run.box.angle and second.r_x0 >= (first.r_x0 + first.r_x1) / 2:  # as nearly always
            continue
        box = run.box_of(at)
        is_a_ligature = first is second
        if not is_a_ligature and _is_a_copy(box, box.height, run.box_of(at - 1)):
            run.edits[at] = ""


def dropped_among(cells: list[Piece]) -> list[Piece]:
    kept = []
    drawn: dict[tuple[str, float, float], list[Box]] = defaultdict(list)
    texts: set[str] = set()
    for cell in cells:
        x, y = cell.box.left // _GRID, cell.box.bottom // _GRID
        squares = ((cell.text, x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
        near = (box for square in squares for box in drawn.get(square, []))
        if cell.text not in texts or not any(_is_a_copy(cell.box, cell.size, box) for box in near):
            kept.append(cell)
            texts.add(cell.text)
            drawn[cell.text, x, y].append(cell.box)
    return kept


def _is_a_copy(box: Box, size: float, first: Box) -> bool:
    reach = FURTHEST_COPY * size
    # The second l of "ll" is as near as that, but does not cover the first.
    sideways = min(reach, box.width / 2)
    return abs(box.left - first.left) < sideways and abs(box.bottom - first.bottom) <= reach
