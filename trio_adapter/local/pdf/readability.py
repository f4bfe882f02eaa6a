"""Judges whether a PDF is readable without OCR."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from docling.exceptions import ConversionError

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.local.pdf.model import Page, Piece

SCAN_COVERS = 3 / 4  # of its page, since a scan that is fitted to other paper leaves margins
LARGEST_PAGE_NUMBER = 1 / 45  # of the page's longer side. "Vision 2030" in large type is a title.
LONGEST_STAMP = 120  # characters, which is enough for a court's filing line or a fax's header
# As shares of the page. The top margin is the narrowest, because titles stand near it.
TOP_MARGIN, OTHER_MARGINS = 0.05, 0.08

# Such as "7", "- vii -", "Page 7 of 12" or "第 7 页", once all but letters and digits is gone.
_PAGE_NUMBER = re.compile(r"|[ivxlc]{1,7}|\D{0,6}\d+(\D{1,4}\d+)?\D?", re.IGNORECASE)
# The replacement character, control codes and the private use areas.
_UNMAPPED = re.compile("[\ufffd\0-\x08\x0e-\x1b\ue000-\uf8ff\U000f0000-\U0010ffff]")


@dataclass
class Tally:
    unreadable_pages: list[int] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    characters: int = 0
    garbled_characters: int = 0

    def add(self, page: Page, cells: list[Piece]) -> None:
        text = " ".join(cell.text for cell in cells)
        words = text.split()
        characters = sum(map(len, words))
        garbled = sum(map(len, filter(_is_garbled, words))) if _UNMAPPED.search(text) else 0
        if 2 * garbled > characters or (_is_covered(page) and says_nothing(page, cells)):
            self.unreadable_pages.append(page.number)
        self.characters += characters
        self.garbled_characters += garbled

    def add_broken(self, number: int, error: Exception) -> None:
        self.unreadable_pages.append(number)
        self.faults.append(f"Page {number} failed to parse: {error}")

    def verdict(self, pages: int, declines_ocr: bool) -> list[Notice]:
        """Raises the cause for which the PDF fails, or returns what it lacks."""
        unreadable = len(self.unreadable_pages)
        if not pages or 2 * len(self.faults) > pages:
            raise ConversionError(self.faults[0] if pages else "The PDF has no pages.")
        if not self.characters:
            raise errors.NoText(detail="no page has any text")
        is_garbled = 2 * self.garbled_characters > self.characters
        if (is_garbled or 2 * unreadable > pages) and not declines_ocr:
            raise errors.NeedsOcr(detail=f"{unreadable} of {pages} pages are scanned or garbled")
        return [Notice(Lack.UNREADABLE_PAGES, tuple(self.unreadable_pages))] if unreadable else []


def says_nothing(page: Page, cells: list[Piece]) -> bool:
    """The cells are at most a page number and a stamp, such as a scanner's name."""
    if sum(len(cell.text) for cell in cells) > LONGEST_STAMP:
        return False
    rest = [cell for cell in cells if not _is_in_the_margin(cell, page)]
    if any(cell.size > LARGEST_PAGE_NUMBER * max(page.width, page.height) for cell in rest):
        return False
    return bool(_PAGE_NUMBER.fullmatch(re.sub(r"\W", "", "".join(cell.text for cell in rest))))


def _is_in_the_margin(cell: Piece, page: Page) -> bool:
    box, frame = cell.box, page.frame(cell.box.angle)
    return (
        frame.top - box.bottom < TOP_MARGIN * frame.height
        or box.top - frame.bottom < OTHER_MARGINS * frame.height
        or min(box.right - frame.left, frame.right - box.left) < OTHER_MARGINS * frame.width
    )


def _is_covered(page: Page) -> bool:
    # Some scanners store their one image as strips, which share their left and right edges.
    columns: dict[tuple[int, int], float] = defaultdict(float)
    for box in page.pictures:
        columns[round(box.left), round(box.right)] += box.width * box.height
    return max(columns.values(), default=0) > SCAN_COVERS * page.width * page.height


def _is_garbled(word: str) -> bool:
    """Where a font has no map to Unicode, Docling takes most glyph numbers for letters.

    Only the spaces and the punctuation then show as unmapped: "the ferry" is "WKH\ufffdIHUU\\".
    So a few such characters spoil their word, unless they only lead it, as a bullet does.
    """
    unmapped = len(_UNMAPPED.findall(word, 1 if len(word) > 1 else 0))
    return 10 * unmapped >= len(word)
