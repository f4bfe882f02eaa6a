"""An EPUB, which is a zip of web pages."""

from contextlib import suppress

from trio_adapter.causes import errors
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.office.package import Package, edit_package
from trio_adapter.prepare.web.pages import html_of, mended_html


def edit_book(draft: Draft) -> None:
    edit_package(draft, _edit_chapters)


def _edit_chapters(book: Package) -> None:
    for name, part in book.names.items():
        if name.endswith((".xhtml", ".html", ".htm")):
            with suppress(errors.UnknownEncoding):  # Docling still reads the other chapters.
                _edit_chapter(book, part)


def _edit_chapter(book: Package, part: str) -> None:
    content = book.read(part)
    html = html_of(content)
    # Docling skips a chapter in a legacy encoding.
    if (mended := mended_html(html, book.draft)) or not content.endswith(html.encode()):
        book.write(part, (mended or html).encode())
