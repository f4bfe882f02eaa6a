"""All that is asked of the parser and of PDFium. They hold one page at a time."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

import pikepdf
import pypdfium2
from docling_core.types.doc import ImageRef
from docling_core.types.doc.page import PdfWidget
from docling_parse.pdf_parser import (
    ContentConfig,
    ContentLevel,
    DecodeConfig,
    DoclingPdfParser,
    PdfDocument,
)

from trio_adapter.causes import errors
from trio_adapter.local import limits, patches
from trio_adapter.local.pdf import choices, own_pages
from trio_adapter.local.pdf.drawing import Drawing
from trio_adapter.local.pdf.model import Box, Page
from trio_adapter.local.pdf.runs import Run, runs_of


def _only(**wanted: ContentLevel | bool) -> ContentConfig:
    kinds = ["char_cells", "word_cells", "line_cells", "shapes", "bitmaps"]
    nothing = {f"{kind}_content_level": ContentLevel.SKIP for kind in kinds}
    return ContentConfig.model_validate(nothing | wanted)


LINES = _only(
    char_cells_content_level=ContentLevel.COMPUTE,
    line_cells_content_level=ContentLevel.COMPUTE,
    bitmaps_content_level=ContentLevel.COMPUTE_AND_MATERIALIZE,
    include_bitmap_bytes=False,
)
_BITMAPS = _only(bitmaps_content_level=ContentLevel.COMPUTE_AND_MATERIALIZE)


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    page: int
    point: Box | None


class Source:
    def __init__(
        self, content: bytes, parsed: PdfDocument, drawn: pypdfium2.PdfDocument | None
    ) -> None:
        self._content, self._parsed, self._drawn = content, parsed, drawn
        self._last_drawn: pypdfium2.PdfPage | None = None
        self.page_numbers = range(1, parsed.number_of_pages() + 1)

    def page(self, number: int) -> tuple[Page, list[Run], list[PdfWidget]]:
        """With its text, in the order in which it is drawn, and the fields of its form."""
        with self._loaded(number):
            parsed = self._parsed.get_page(number, content_config=LINES)
            runs = list(runs_of(*patches.lines_and_glyphs(self._parsed, number, LINES)))
        boxes = (bitmap.rect.to_bounding_box() for bitmap in parsed.bitmap_resources)
        pictures = [Box(box.l, box.b, box.r, box.t) for box in boxes]
        page = Page(number, parsed.dimension.width, parsed.dimension.height, pictures)
        if any(widget.widget_field_type == choices.KIND for widget in parsed.widgets):
            with suppress(pikepdf.PikepdfError, IndexError):  # The parser repairs more.
                choices.spell_out(parsed.widgets, self._objects.pages[number - 1])
        return page, runs, parsed.widgets

    def drawing_of(self, page: Page) -> Drawing | None:
        """It lasts until the next is asked for. None for a page that only the parser can read."""
        if not self._drawn or len(self._drawn) != len(self.page_numbers):
            return None
        try:
            # The last page is closed only now, so that PDFium keeps the fonts that both use.
            drawn = self._drawn[page.number - 1]
            if self._last_drawn:
                self._last_drawn.close()
            self._last_drawn = drawn
            return Drawing(drawn, page)
        except (pypdfium2.PdfiumError, ZeroDivisionError):  # The page is damaged, or has no size.
            return None

    def bitmaps(self, number: int) -> list[ImageRef | None]:
        """In the order of the page's pictures."""
        try:
            with self._loaded(number):
                parsed = self._parsed.get_page(number, content_config=_BITMAPS)
        except (RuntimeError, ValueError):  # as for any bitmap that the parser cannot decode
            return []
        return [bitmap.image for bitmap in parsed.bitmap_resources]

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

    def has_attachments(self) -> bool:
        """The files of a portfolio are attachments too."""
        return bool(self._drawn and self._drawn.count_attachments())

    def is_a_dynamic_form(self) -> bool:
        """Its one page only asks for another viewer. docling-parse does not read that flag."""
        kind = self._drawn and self._drawn.get_formtype()
        return len(self.page_numbers) == 1 and kind == pypdfium2.raw.FORMTYPE_XFA_FULL

    @cached_property
    def _objects(self) -> pikepdf.Pdf:
        return pikepdf.open(io.BytesIO(self._content))

    @contextmanager
    def _loaded(self, number: int) -> Iterator[None]:
        try:
            yield
        finally:
            self._parsed.unload_pages((number, number + 1))


@contextmanager
def opened(content: bytes) -> Iterator[Source]:
    with ExitStack() as stack:
        parsed = _parsed(content, stack)
        limits.check_pages(parsed.number_of_pages())
        if copy := own_pages.of(content):
            parsed.unload()
            parsed = _parsed(copy, stack)
        drawn = None
        with suppress(pypdfium2.PdfiumError):  # docling-parse repairs more than PDFium does
            drawn = stack.enter_context(closing(pypdfium2.PdfDocument(content)))
        source = Source(content, parsed, drawn)
        if source.is_a_dynamic_form():
            raise errors.DynamicForm(detail="the pages are drawn from an XFA template")
        yield source


def _parsed(content: bytes, stack: ExitStack) -> PdfDocument:
    # The parser's normalization makes a hyphen of every dash, and a dash splits no word.
    # Its search for copies misses most of them, and takes a fifth of its time.
    decoding = DecodeConfig(do_char_normalization=False, do_remove_duplicate_cells=False)
    parsed = DoclingPdfParser().load(io.BytesIO(content), decode_config=decoding)
    stack.callback(parsed.unload)
    return parsed
