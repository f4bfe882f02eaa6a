"""Makes one document of pages whose lines are known, from a text layer or from OCR."""

from collections.abc import Iterator

from docling_core.types.doc import DoclingDocument

from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.local.pdf import bookmarks, flow, margins, paragraphs, pictures, rows
from trio_adapter.local.pdf.document import document_of
from trio_adapter.local.pdf.hyphens import Spelling
from trio_adapter.local.pdf.model import Block, Line, Page
from trio_adapter.local.pdf.source import Source


def of_pdf(
    name: str, content: bytes, pages: list[Page], source: Source
) -> tuple[DoclingDocument, list[Notice]]:
    """With its bookmarks and pictures, and with what was left out of it."""
    bookmarks.place(source.bookmarks(), pages)
    pictures.decode(pages, source)
    document = of_pages(name, content, pages)
    notices = [
        Notice(lack, numbers)
        for lack in (Lack.UNSEEN_TEXT, Lack.PAGE_PICTURES)
        if (numbers := tuple(page.number for page in pages if lack in page.lacks))
    ]
    if source.has_attachments() or any(Lack.ATTACHMENTS in page.lacks for page in pages):
        notices.append(Notice(Lack.ATTACHMENTS))
    return document, notices


def of_pages(name: str, content: bytes, pages: list[Page]) -> DoclingDocument:
    pieces = (piece for page in pages for line in page.lines for piece in line)
    spelling = Spelling(text for piece in pieces for text in piece.lines)
    margins.set_apart(pages)
    blocks = flow.through_pages(map(_blocks, pages))
    return document_of(name, content, pages, blocks, spelling)


def _blocks(page: Page) -> tuple[Page, list[Block]]:
    def text(lines: list[Line]) -> Iterator[Block]:
        return rows.joined(paragraphs.wrapped(filter(None, lines), page), page.rules)

    return page, list(bookmarks.around_headings(page, text))
