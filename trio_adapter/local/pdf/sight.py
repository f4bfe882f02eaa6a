"""Leaves out the text that a reader of the page does not see."""

from collections import defaultdict
from collections.abc import Callable

from trio_adapter.local.pdf.model import Box, Page, Piece
from trio_adapter.local.pdf.readability import says_nothing

_GRID = 32  # points. Only cells in neighbouring squares are compared.


def as_seen(page: Page, cells: list[Piece], hidden_characters: Callable[[int], str]) -> list[Piece]:
    """Invisible text is what OCR has read, if it lies on a picture or is all that the page says."""
    unseen = {cell for cell in cells if cell.is_hidden and not _is_on_a_picture(cell, page)}
    if unseen and not says_nothing(page, [cell for cell in cells if not cell.is_hidden]):
        # The parser calls a whole cell invisible if its first character is.
        hidden = "".join(hidden_characters(page.number).split())
        cells = [c for c in cells if c not in unseen or "".join(c.text.split()) not in hidden]
    return _without_copies(cells)


def _is_on_a_picture(cell: Piece, page: Page) -> bool:
    box = cell.box.turned_to(0)
    return any(
        box.gap_to(picture) <= 0 and box.bottom < picture.top and picture.bottom < box.top
        for picture in page.pictures
    )


def _without_copies(cells: list[Piece]) -> list[Piece]:
    """A shadow, and bold that a font lacks, are the same text again, a little to the side."""
    kept = []
    drawn: dict[tuple[str, float, float], list[Box]] = defaultdict(list)
    texts: set[str] = set()
    for cell in cells:
        x, y = cell.box.left // _GRID, cell.box.bottom // _GRID
        squares = ((cell.text, x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
        near = (box for square in squares for box in drawn.get(square, []))
        if cell.text not in texts or not any(_is_a_copy(cell, box) for box in near):
            kept.append(cell)
            texts.add(cell.text)
            drawn[cell.text, x, y].append(cell.box)
    return kept


def _is_a_copy(cell: Piece, first: Box) -> bool:
    box, reach = cell.box, cell.size / 4
    # The second l of "ll" is as near as that, but does not cover the first.
    sideways = min(reach, box.width / 2)
    return abs(box.left - first.left) <= sideways and abs(box.bottom - first.bottom) <= reach
