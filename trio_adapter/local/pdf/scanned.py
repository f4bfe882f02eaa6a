"""Gives unreadable pages the lines that OCR finds on them, for as long as there is time."""

import base64
from collections.abc import Callable
from functools import cache

import pypdfium2
from docling_core.types.doc import ImageRef, Size
from PIL import Image
from pydantic import AnyUrl

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack
from trio_adapter.local.pdf import layout
from trio_adapter.local.pdf.model import Box, Page, Piece, turned
from trio_adapter.local.pdf.readability import Tally, Unreadable
from trio_adapter.local.scans import reading, sheets
from trio_adapter.local.scans.pace import Pace
from trio_adapter.local.scans.phrases import Phrase

Sheets = Callable[[int], Image.Image]  # by the page's number


def sheets_of_pdf(content: bytes) -> Sheets:
    document = cache(lambda: pypdfium2.PdfDocument(content))
    return lambda number: sheets.of_page(document(), number)


def read_unreadable(
    tally: Tally, sheet_of: Sheets, pace: Pace, decode_pictures: Callable[[], None] = lambda: None
) -> None:
    """A page that is left arrives as a picture. Those take long, so OCR gets what they leave."""
    waiting = tally.pages_for_ocr()
    for done, unreadable in enumerate(waiting):
        pace.start_a_page()
        left, would_fail = len(waiting) - done, tally.failure()
        if would_fail and pace.is_hopeless(left):
            raise errors.ScanTooLong(detail=f"{len(waiting)} pages, judged by the first {done}")
        if not would_fail and not pace.has_time_for(left):
            decode_pictures()
        try:
            _read(unreadable, sheet_of, pace.deadline, tally)
        except TimeoutError:
            if tally.failure():
                raise errors.ScanTooLong(detail=f"{done} of {len(waiting)} pages") from None
            tally.pages_left = [each.page.number for each in waiting[done:]]
            return


def _read(unreadable: Unreadable, sheet_of: Sheets, deadline: float, tally: Tally) -> None:
    page, good_cells = unreadable.page, unreadable.good_cells
    try:
        sheet = sheet_of(page.number)
    except (pypdfium2.PdfiumError, OSError) as error:  # The other pages are still read.
        tally.add_fault(page, error)
        return
    if has_no_size := not page.width:  # as it is an image, or has failed to parse
        page.width, page.height = sheets.size_in_points(sheet)
    # What the text layer says is hidden from OCR, so that it stands once and stays exact.
    known = [_area_of(cell.box, page, sheet) for cell in good_cells]
    found = reading.read(sheets.without(sheet, known), deadline)
    if found.phrases:
        cells = _merged([_cell_of(phrase, page, sheet) for phrase in found.phrases], good_cells)
        page.lines, page.is_scanned = layout.lines_from(cells), True
        tally.add_read(page, cells)
    elif found.is_blank:
        tally.add_blank(page)
    if found.phrases or found.is_blank:
        page.pictures, page.bitmaps = [], []
        page.lacks.discard(Lack.PAGE_PICTURES)
    if found.has_a_figure or (has_no_size and page.number in tally.unreadable):
        page.pictures, page.bitmaps = [page.frame(0)], [_picture_of(sheet)]


def _merged(read: list[Piece], good_cells: list[Piece]) -> list[Piece]:
    """Each cell of the text layer stands before the first that OCR has read after it."""
    cells = list(read)
    for cell in good_cells:
        box = cell.box.turned_to(read[0].box.angle)
        after = (at for at, other in enumerate(cells) if _comes_after(other.box, box))
        cells.insert(next(after, len(cells)), cell)
    return cells


def _comes_after(box: Box, other: Box) -> bool:
    box = box.turned_to(other.angle)
    return box.left > other.left if box.is_level_with(other) else box.middle < other.middle


def _cell_of(phrase: Phrase, page: Page, sheet: Image.Image) -> Piece:
    scale = page.width / sheet.width
    x, y = turned(page.width / 2, page.height / 2, phrase.angle)
    left, right = x + scale * phrase.left, x + scale * phrase.right
    middle, size = y + scale * phrase.middle, scale * phrase.size
    box = Box(left, middle - size / 2, right, middle + size / 2, phrase.angle)
    return Piece(phrase.text, box, size)


def _area_of(box: Box, page: Page, sheet: Image.Image) -> sheets.Area:
    scale, margin = sheet.width / page.width, box.height / 4  # A box may not hold all of its ink.
    left, right = box.left - margin, box.right + margin
    bottom, top = box.bottom - margin, box.top + margin
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    on_the_page = (turned(x, y, -box.angle) for x, y in corners)
    return [(scale * x, scale * (page.height - y)) for x, y in on_the_page]


def _picture_of(sheet: Image.Image) -> ImageRef:
    jpeg, (width, height) = sheets.as_jpeg(sheet)
    uri = AnyUrl(f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}")
    size = Size(width=width, height=height)
    return ImageRef(mimetype="image/jpeg", dpi=sheets.POINTS_PER_INCH, size=size, uri=uri)
