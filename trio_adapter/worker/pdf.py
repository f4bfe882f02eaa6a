"""Reads a PDF in ranges of pages, and judges whether it is readable without OCR."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from docling.datamodel.document import ConversionResult
from docling.datamodel.settings import PageRange
from docling.exceptions import ConversionError
from docling_core.types.doc import BoundingBox, DoclingDocument, Size
from docling_core.types.io import DocumentStream

from trio_adapter import errors
from trio_adapter.notices import Lack, Notice
from trio_adapter.worker.formats import make_converter

# Docling holds every word of a range with its geometry, some 3 MiB a page.
PAGES_AT_ONCE = 20
# It also opens the file anew for each range. A bound on their number keeps the time linear.
MOST_RANGES = 100
SCAN_COVERS = 3 / 4  # of its page, since a scan that is fitted to other paper leaves margins

# Such as "7", "- vii -", "Page 7 of 12" or "第 7 页", once all but letters and digits is gone.
_PAGE_NUMBER = re.compile(r"|[ivxlc]{1,7}|\D{0,6}\d+(\D{1,4}\d+)?\D?", re.IGNORECASE)
# The replacement character, control codes and the private use areas.
_UNMAPPED = re.compile("[\ufffd\0-\x08\x0e-\x1b\ue000-\uf8ff\U000f0000-\U0010ffff]")


@dataclass
class Page:
    number: int
    size: Size
    words: list[str] = field(default_factory=list)
    pictures: list[BoundingBox] = field(default_factory=list)

    def is_a_scan(self) -> bool:
        # Some scanners store their one image as strips, which share their left and right edges.
        columns: dict[tuple[int, int], float] = defaultdict(float)
        for box in self.pictures:
            columns[round(box.l), round(box.r)] += box.area()
        covered = (
            max(columns.values(), default=0) > SCAN_COVERS * self.size.width * self.size.height
        )
        return covered and bool(_PAGE_NUMBER.fullmatch(re.sub(r"\W", "", "".join(self.words))))


@dataclass
class Tally:
    unreadable_pages: list[int] = field(default_factory=list)
    characters: int = 0
    garbled_characters: int = 0

    def add(self, page: Page) -> None:
        characters = sum(map(len, page.words))
        garbled = sum(len(word) for word in page.words if _is_garbled(word))
        if 2 * garbled > characters or page.is_a_scan():
            self.unreadable_pages.append(page.number)
        self.characters += characters
        self.garbled_characters += garbled


def read(name: str, content: bytes, declines_ocr: bool) -> tuple[DoclingDocument, list[Notice]]:
    """The document, and what it lacks."""
    converter = make_converter()

    def convert(pages: PageRange) -> ConversionResult:
        source = DocumentStream(name=name, stream=io.BytesIO(content))
        return converter.convert(source, page_range=pages)

    parts, faults = [], []
    tally = Tally()
    for result in _in_ranges(convert):
        for page in _pages_of(result.document):
            tally.add(page)
        for fault in result.errors:  # each is a page that Docling could not parse
            faults.append(fault.error_message)
            if fault.page_no:  # without a blank in its place, later pages would be renumbered
                result.document.add_page(fault.page_no, Size())
                tally.unreadable_pages.append(fault.page_no)
        parts.append(result.document)
    pages, unreadable = result.input.page_count, len(tally.unreadable_pages)

    if 2 * len(faults) > pages:
        raise ConversionError(faults[0])
    if not tally.characters:
        raise errors.NoText(detail="no page has any text")
    is_garbled = 2 * tally.garbled_characters > tally.characters
    if (is_garbled or 2 * unreadable > pages) and not declines_ocr:
        raise errors.NeedsOcr(detail=f"{unreadable} of {pages} pages are scanned or garbled")
    notice = Notice(Lack.UNREADABLE_PAGES, tuple(sorted(tally.unreadable_pages)))
    return _joined(parts), [notice] if unreadable else []


def _in_ranges(convert: Callable[[PageRange], ConversionResult]) -> Iterator[ConversionResult]:
    first, length = 1, PAGES_AT_ONCE
    while True:
        result = convert((first, first + length - 1))
        result.pages.clear()
        yield result
        first += length
        if first > result.input.page_count:
            return
        length = max(PAGES_AT_ONCE, result.input.page_count // MOST_RANGES)


def _pages_of(document: DoclingDocument) -> list[Page]:
    pages = {number: Page(number, page.size) for number, page in document.pages.items()}
    for text in document.texts:
        pages[text.prov[0].page_no].words += text.text.split()
    for picture in document.pictures:
        pages[picture.prov[0].page_no].pictures.append(picture.prov[0].bbox)
    return list(pages.values())


def _is_garbled(word: str) -> bool:
    """Where a font has no map to Unicode, Docling takes most glyph numbers for letters.

    Only the spaces and the punctuation then show as unmapped: "the ferry" is "WKH\ufffdIHUU\\".
    So a few such characters spoil their word, unless they only lead it, as a bullet does.
    """
    unmapped = len(_UNMAPPED.findall(word, 1 if len(word) > 1 else 0))
    return 10 * unmapped >= len(word)


def _joined(parts: list[DoclingDocument]) -> DoclingDocument:
    if len(parts) == 1:
        return parts[0]
    document = DoclingDocument.concatenate(parts)
    document.origin = parts[0].origin
    return document
