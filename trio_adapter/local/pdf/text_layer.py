"""The text that a page holds and shows."""

from trio_adapter.local.pdf import sight
from trio_adapter.local.pdf.model import Page, Piece
from trio_adapter.local.pdf.source import Source


def read(source: Source, number: int) -> tuple[Page, list[Piece]]:
    """The page, as yet without lines, and its cells in the order in which they are drawn."""
    page, cells = source.page(number)
    return page, sight.as_seen(page, cells, source.hidden_characters)
