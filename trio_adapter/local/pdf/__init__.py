"""Reads a PDF from the lines of text that docling-parse finds on its pages."""

from docling_core.types.doc import DoclingDocument

from trio_adapter.causes.notices import Notice
from trio_adapter.child.frames import Request
from trio_adapter.local.pdf import assembly, layout, text_layer
from trio_adapter.local.pdf.model import Page
from trio_adapter.local.pdf.readability import Tally
from trio_adapter.local.pdf.source import Source, opened


def read(request: Request, content: bytes) -> tuple[DoclingDocument, list[Notice]]:
    """The document, and what it lacks. No bitmap is decoded before the PDF is known to be read."""
    with opened(content) as source:
        tally = Tally()
        pages = [_page(source, number, tally) for number in source.page_numbers]
        notices = tally.verdict(len(pages), request.declines_ocr)
        document, left_out = assembly.of_pdf(request.name, content, pages, source)
        return document, notices + left_out


def _page(source: Source, number: int, tally: Tally) -> Page:
    try:
        page, cells = text_layer.read(source, number)
    except Exception as error:  # whatever the parser makes of one page, the others are still read
        tally.add_broken(number, error)
        return Page(number)
    tally.add(page, cells)
    page.lines = layout.lines_from(cells, page.rules)
    return page
