"""All that is asked of the parser. It holds one page at a time."""

import io
import math
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from docling_core.types.doc import ImageRef
from docling_core.types.doc.page import (
    PdfCellRenderingMode,
    PdfTextCell,
    SegmentedPdfPage,
    TextCell,
)
from docling_parse.pdf_parser import (
    ContentConfig,
    ContentLevel,
    DecodeConfig,
    DoclingPdfParser,
    PdfDocument,
)

from trio_adapter.causes import errors
from trio_adapter.local.pdf.model import Box, Page, Piece, turned
from trio_adapter.local.pdf.scripts import columns_of, with_marks_attached


def _only(**wanted: ContentLevel | bool) -> ContentConfig:
    kinds = ["char_cells", "word_cells", "line_cells", "shapes", "bitmaps"]
    nothing = {f"{kind}_content_level": ContentLevel.SKIP for kind in kinds}
    return ContentConfig.model_validate(nothing | wanted)


_GIVEN = ContentLevel.COMPUTE_AND_MATERIALIZE
LINES = _only(
    char_cells_content_level=ContentLevel.COMPUTE,
    line_cells_content_level=_GIVEN,
    bitmaps_content_level=_GIVEN,
    include_bitmap_bytes=False,
)
_CHARACTERS = _only(char_cells_content_level=_GIVEN)
_BITMAPS = _only(bitmaps_content_level=_GIVEN)

_NO_INK = {PdfCellRenderingMode.INVISIBLE, PdfCellRenderingMode.ONLY_CLIPPING}
_ANGLE_STEP = 15  # degrees. The lines over a crooked scan still count as level.
_LIGATURES = range(0xFB00, 0xFB07)
# The parser gives a null for a glyph that it has no letter for.
_PLAIN = {0: "\ufffd"} | {code: unicodedata.normalize("NFKC", chr(code)) for code in _LIGATURES}


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    page: int
    point: Box | None


class Source:
    def __init__(self, content: bytes, parsed: PdfDocument) -> None:
        self._content, self._parsed = content, parsed
        self.page_numbers = range(1, parsed.number_of_pages() + 1)

    def page(self, number: int) -> tuple[Page, list[Piece]]:
        """With its cells of text, in the order in which they are drawn."""
        parsed = self._decoded(number, LINES)
        boxes = (bitmap.rect.to_bounding_box() for bitmap in parsed.bitmap_resources)
        pictures = [Box(box.l, box.b, box.r, box.t) for box in boxes]
        cells = [_piece(cell) for cell in parsed.textline_cells if cell.text.strip()]
        return Page(number, parsed.dimension.width, parsed.dimension.height, pictures), cells

    def hidden_characters(self, number: int) -> str:
        cells = self._decoded(number, _CHARACTERS).char_cells
        return _plain("".join(cell.text for cell in cells if _is_hidden(cell)))

    def bitmaps(self, number: int) -> list[ImageRef | None]:
        """In the order of the page's pictures."""
        try:
            return [bitmap.image for bitmap in self._decoded(number, _BITMAPS).bitmap_resources]
        except (RuntimeError, ValueError):  # as for any bitmap that the parser cannot decode
            return []

    def bookmarks(self) -> list[Bookmark]:
        try:
            outline = self._parsed.get_table_of_contents()
        except (RuntimeError, ValueError):  # a damaged outline leaves the text whole
            return []
        found: list[Bookmark] = []
        for depth, entry in reversed(list(outline.iterate() if outline else [])):
            title = " ".join(entry.text.replace("\0", "").split())
            if target := entry.destination:
                point = Box(*target.point, *target.point) if target.point else None
                found.append(Bookmark(title, depth + 1, target.page_no, point))
            elif found and found[-1].level > depth + 1:  # it only groups others
                found.append(found[-1]._replace(title=title, level=depth + 1))
        return [each for each in reversed(found) if each.title and each.page in self.page_numbers]

    def is_a_dynamic_form(self) -> bool:
        """Its one page only asks for another viewer. docling-parse does not read that flag."""
        if len(self.page_numbers) != 1:
            return False
        try:
            with closing(pypdfium2.PdfDocument(self._content)) as document:
                return bool(document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL)
        except pypdfium2.PdfiumError:  # docling-parse repairs more than PDFium does
            return False

    def _decoded(self, number: int, content: ContentConfig) -> SegmentedPdfPage:
        try:
            return self._parsed.get_page(number, content_config=content)
        finally:
            self._parsed.unload_pages((number, number + 1))


@contextmanager
def opened(content: bytes) -> Iterator[Source]:
    # The parser's normalization makes a hyphen of every dash, and a dash splits no word.
    decoding = DecodeConfig(do_char_normalization=False)
    parsed = DoclingPdfParser().load(io.BytesIO(content), decode_config=decoding)
    try:
        source = Source(content, parsed)
        if source.is_a_dynamic_form():
            raise errors.DynamicForm(detail="the pages are drawn from an XFA template")
        yield source
    finally:
        parsed.unload()


def _piece(cell: TextCell) -> Piece:
    rect, text = cell.rect, _plain(cell.text.strip())
    (x0, y0), (x2, y2) = (rect.r_x0, rect.r_y0), (rect.r_x2, rect.r_y2)
    along = rect.r_x1 - x0, rect.r_y1 - y0
    # A mark has no width, so its upright side tells its direction.
    dx, dy = along if math.hypot(*along) > 0.1 else (rect.r_y3 - y0, x0 - rect.r_x3)
    if angle := round(math.degrees(math.atan2(dy, dx)) / _ANGLE_STEP) * _ANGLE_STEP % 360:
        (x0, y0), (x2, y2) = turned(x0, y0, angle), turned(x2, y2, angle)
    box = Box(min(x0, x2), min(y0, y2), max(x0, x2), max(y0, y2), angle)
    # Some fonts get a box of a third of their height. A letter is about half as wide as high.
    size = max(box.height, 1.8 * box.width / columns_of(text))
    return Piece(text, box, size, _is_hidden(cell), isinstance(cell, PdfTextCell) and cell.widget)


def _plain(text: str) -> str:
    return with_marks_attached(text.translate(_PLAIN))


def _is_hidden(cell: TextCell) -> bool:
    return isinstance(cell, PdfTextCell) and cell.rendering_mode in _NO_INK
