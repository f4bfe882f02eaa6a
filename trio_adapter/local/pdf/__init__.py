"""Reads a PDF from the lines of text that docling-parse finds on its pages.

A PDF states where each bit of text is drawn, and in which order. That order is kept, but for the
few cases in `order`. Positions decide only what stands between two bits: nothing, a space or a
new line. Where they leave a doubt, it is a new line.
"""

from collections.abc import Iterator

from docling_core.types.doc import DoclingDocument

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.local.pdf import bookmarks, flow, margins, order, paragraphs, rows, sight
from trio_adapter.local.pdf.document import document_of
from trio_adapter.local.pdf.hyphens import Spelling
from trio_adapter.local.pdf.lines import lines_of
from trio_adapter.local.pdf.model import Block, Line, Page
from trio_adapter.local.pdf.readability import Tally
from trio_adapter.local.pdf.source import Source, opened


def read(name: str, content: bytes, declines_ocr: bool) -> tuple[DoclingDocument, list[Notice]]:
    """The document, and what it lacks. No bitmap is decoded before the PDF is known to be read."""
    with opened(content) as source:
        if source.is_a_dynamic_form():
            raise errors.DynamicForm(detail="the pages are drawn from an XFA template")
        tally = Tally()
        pages = [_page(source, number, tally) for number in source.page_numbers]
        notices = tally.verdict(len(pages), declines_ocr)
        spelling = Spelling(piece.text for page in pages for line in page.lines for piece in line)
        bookmarks.place(source.bookmarks(), pages)
        margins.set_apart(pages)
        blocks = flow.through_pages(map(_blocks, pages))
        return document_of(name, content, pages, blocks, spelling, source.bitmaps), notices


def _page(source: Source, number: int, tally: Tally) -> Page:
    try:
        page, cells = source.page(number)
    except Exception as error:  # whatever the parser makes of one page, the others are still read
        tally.add_broken(number, error)
        return Page(number)
    cells = sight.as_seen(page, cells, source.hidden_characters)
    tally.add(page, cells)
    page.lines = order.untangled(lines_of(cells))
    return page


def _blocks(page: Page) -> tuple[Page, list[Block]]:
    def text(lines: list[Line]) -> Iterator[Block]:
        return rows.joined(paragraphs.wrapped(filter(None, lines), page))

    return page, list(bookmarks.around_headings(page, text))
