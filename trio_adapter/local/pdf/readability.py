"""Judges which pages need OCR, and whether enough of a document is readable in the end."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from docling.exceptions import ConversionError

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.local.pdf.model import Page, Piece
from trio_adapter.local.pdf.tolerances import (
    LARGEST_PAGE_NUMBER,
    LEAST_UNMAPPED,
    LONGEST_STAMP,
    OTHER_MARGINS,
    SCAN_COVERS,
    TOP_MARGIN,
)

# Such as "7", "- vii -", "Page 7 of 12" or "第 7 页", once all but letters and digits is gone.
_PAGE_NUMBER = re.compile(r"|[ivxlc]{1,7}|\D{0,6}\d+(\D{1,4}\d+)?\D?", re.IGNORECASE)
# The replacement character, control codes and the private use areas.
_UNMAPPED = re.compile("[\ufffd\0-\x08\x0e-\x1b\ue000-\uf8ff\U000f0000-\U0010ffff]")


class Unreadable(NamedTuple):
    page: Page
    good_cells: list[Piece]  # such as a stamp


@dataclass
class Tally:
    """Each collection is by the page's number."""

    unreadable: dict[int, Unreadable] = field(default_factory=dict)
    pages_left: list[int] = field(default_factory=list)  # for want of time
    _pages: dict[int, Page] = field(default_factory=dict)
    _characters: dict[int, int] = field(default_factory=dict)
    _garbled: dict[int, int] = field(default_factory=dict)  # characters
    _faults: dict[int, str] = field(default_factory=dict)
    _read_by_ocr: list[int] = field(default_factory=list)

    def add(self, page: Page, cells: list[Piece]) -> None:
        self._count(page, cells)
        if 2 * self._garbled[page.number] > self._characters[page.number]:
            # A garbled font has no spaces either, so a space shows a cell that is sound.
            good = [cell for cell in cells if " " in cell.text and not _UNMAPPED.search(cell.text)]
            self.unreadable[page.number] = Unreadable(page, good)
        elif _is_covered(page) and says_nothing(page, cells):
            self.unreadable[page.number] = Unreadable(page, cells)

    def add_fault(self, page: Page, error: Exception) -> None:
        """Of a page that was parsed but cannot be drawn, the parser's word still holds."""
        self.unreadable.setdefault(page.number, Unreadable(page, []))
        if not page.width:
            self._count(page, [])
            self._faults.setdefault(page.number, f"Page {page.number} failed to parse: {error}")

    def add_blank(self, page: Page) -> None:
        """Such as the back of a sheet that was scanned on both sides."""
        if not self._garbled[page.number] and page.number not in self._faults:
            self.unreadable.pop(page.number, None)

    def add_read(self, page: Page, cells: list[Piece]) -> None:
        self._count(page, cells)
        self.unreadable.pop(page.number, None)
        self._faults.pop(page.number, None)
        self._read_by_ocr.append(page.number)

    def pages_for_ocr(self) -> list[Unreadable]:
        """If there is no text at all, a page is unreadable however small its picture is."""
        if not any(self._characters.values()):
            self.unreadable = {number: Unreadable(page, []) for number, page in self._pages.items()}
        return list(self.unreadable.values())

    def failure(self, declines_ocr: bool = False) -> Exception | None:
        """The cause for which the document fails, as it stands."""
        pages, characters = len(self._pages), sum(self._characters.values())
        if not pages or 2 * len(self._faults) > pages:
            return ConversionError(next(iter(self._faults.values()), "The PDF has no pages."))
        if not characters:
            return errors.NoText(detail="no page has any text that can be read")
        is_garbled = 2 * sum(self._garbled.values()) > characters
        if (is_garbled or 2 * len(self.unreadable) > pages) and not declines_ocr:
            return errors.NeedsOcr(detail=f"{len(self.unreadable)} of {pages} pages are unreadable")
        return None

    def verdict(self, declines_ocr: bool) -> list[Notice]:
        """Raises the cause for which the document fails, or returns what it lacks."""
        if failure := self.failure(declines_ocr):
            raise failure
        lacks = {
            Lack.UNREADABLE_PAGES: sorted(self.unreadable.keys() - self.pages_left),
            Lack.PAGES_LEFT: self.pages_left,
            Lack.READ_BY_OCR: self._read_by_ocr,
        }
        return [Notice(lack, tuple(pages)) for lack, pages in lacks.items() if pages]

    def _count(self, page: Page, cells: list[Piece]) -> None:
        text = " ".join(cell.text for cell in cells)
        words = text.split()
        garbled = filter(_is_garbled, words) if _UNMAPPED.search(text) else ()
        self._pages[page.number] = page
        self._characters[page.number] = sum(map(len, words))
        self._garbled[page.number] = sum(map(len, garbled))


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
    # Some scanners store their one image as strips, which stand upright on a turned page.
    areas: dict[tuple[int, int, int], float] = defaultdict(float)
    for box in (each.turned_to(angle) for each in page.pictures for angle in (0, 90)):
        areas[box.angle, round(box.left), round(box.right)] += box.width * box.height
    return max(areas.values(), default=0) > SCAN_COVERS * page.width * page.height


def _is_garbled(word: str) -> bool:
    """Where a font has no map to Unicode, Docling takes most glyph numbers for letters.

    Only the spaces and the punctuation then show as unmapped: "the ferry" is "WKH\ufffdIHUU\\".
    So a few such characters spoil their word, unless they only lead it, as a bullet does.
    """
    unmapped = len(_UNMAPPED.findall(word, 1 if len(word) > 1 else 0))
    return unmapped / len(word) >= LEAST_UNMAPPED
