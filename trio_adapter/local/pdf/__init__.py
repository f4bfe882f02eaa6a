"""Reads a PDF from the lines of text that docling-parse finds on its pages, or else by OCR."""

from docling_core.types.doc import DoclingDocument

from trio_adapter.causes.notices import Notice
from trio_adapter.child.frames import Request
from trio_adapter.local.pdf import assembly, layout, pictures, scanned, text_layer
from trio_adapter.local.pdf.model import Page
from trio_adapter.local.pdf.readability import Tally
from trio_adapter.local.pdf.source import Source, opened
from trio_adapter.local.scans.pace import Pace


def read(request: Request, content: bytes) -> tuple[DoclingDocument, list[Notice]]:
    """The document, and what it lacks. No bitmap is decoded before the PDF is known to be read."""
    pace, tally = Pace(request.seconds), Tally()
    with opened(content) as source:
        pages = [_page(source, number, tally) for number in source.page_numbers]
        if not request.declines_ocr:
            sheets = scanned.sheets_of_pdf(content)
            scanned.read_unreadable(tally, sheets, pace, lambda: pictures.decode(pages, source))
        notices = tally.verdict(request.declines_ocr)
        document, left_out = assembly.of_pdf(request.name, content, pages, source)
        return document, notices + left_out


def _page(source: Source, number: int, tally: Tally) -> Page:
    try:
        page, cells = text_layer.read(source, number)
    except Exception as error:  # whatever the parser makes of one page, the others are still read
        tally.add_fault(page := Page(number), error)
        return page
    tally.add(page, cells)
    page.lines = layout.lines_from(cells, page.rules)
    return page
