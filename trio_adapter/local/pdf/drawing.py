"""A page as a viewer draws it, by PDFium. Its boxes are placed as the parser places its cells."""

import ctypes
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from trio_adapter.local.pdf import objects
from trio_adapter.local.pdf.model import Box, Page, between
from trio_adapter.local.pdf.objects import Drawn
from trio_adapter.local.pdf.tolerances import (
    FLATTEST_SHAPE,
    MOST_OBJECTS,
    MOST_PIXELS,
    SAME_EDGE,
    THICKEST_RULE,
)

Colour = tuple[int, int, int]
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NEVER_COVERING = {raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP}


class Annotation(NamedTuple):
    kind: int
    box: Box
    is_shown: bool


class Glyph(NamedTuple):
    colour: Colour
    has_a_shape: bool  # A font that is neither in the file nor on this machine gives it none.


class Letter(NamedTuple):
    text: str
    turn: int  # among the page's texts, of the one that it is in
    origin: tuple[float, float]
    ink: Box


class Drawing:
    def __init__(self, drawn: pypdfium2.PdfPage, page: Page) -> None:
        self._drawn = drawn
        # PDFium shows only what the crop box and the paper share. The parser takes the crop box.
        shown = drawn.get_bbox()
        crop_box = between(*drawn.get_cropbox(fallback_ok=False) or shown)
        self._angle = drawn.get_rotation()
        self._frame = crop_box.turned_to(self._angle)
        self._unit = page.width / self._frame.width
        self.area = self._placed(between(*shown))
        self._annotations = list(self._read_annotations())
        self._overlays = [
            each for each in self._annotations if each.is_shown and each.kind not in _NEVER_COVERING
        ]
        self.texts: list[Drawn] = []
        self.shapes: list[Box] = []
        self._images: list[tuple[Drawn, int]] = []  # and the number of texts before each
        self._black_boxes = [a.box for a in self._overlays if a.kind != raw.FPDF_ANNOT_WIDGET]
        self._covers = [each.box for each in self._overlays]
        self._gives_cause = False
        self._examine()

    @property
    def has_attachments(self) -> bool:
        return any(each.kind == raw.FPDF_ANNOT_FILEATTACHMENT for each in self._annotations)

    @property
    def hidden_fields(self) -> list[Box]:
        fields = (each for each in self._annotations if each.kind == raw.FPDF_ANNOT_WIDGET)
        return [each.box for each in fields if not each.is_shown]

    @property
    def has_text_outside(self) -> bool:
        paper = Box(*self._drawn.get_bbox())
        return any(
            max(paper.left - box.left, box.right - paper.right) > box.height + SAME_EDGE
            or not paper.meets(box)
            for box in (text.box for text in self.texts if text.box.width)
        )

    @cached_property
    def possible_scans(self) -> list[Box]:
        """Not the backgrounds, on which text is drawn later and in ink."""
        is_inkless = any(map(objects.has_no_ink, self.texts))
        return [
            self._placed(image.box)
            for image, turn in self._images
            if is_inkless or any(image.box.meets(text.box) for text in self.texts[:turn])
        ]

    def may_black_out(self, picture: Box) -> bool:
        return any(picture.holds(*box.centre) for box in self._black_boxes)

    def is_under_an_annotation(self, text: Drawn) -> bool:
        return any(each.box.meets(self._placed(text.box)) for each in self._overlays)

    def may_hide(self, boxes: list[Box]) -> bool:
        """Whether anything is drawn in a way, or at a place, that could hide text in the boxes."""
        if self._gives_cause or len(self._covers) > MOST_OBJECTS:
            return True
        return any(cover.meets(box) for cover in self._covers for box in boxes)

    def rendered(self, box: Box, scale: float) -> pypdfium2.PdfBitmap:
        scale = min(scale, MOST_PIXELS / max(box.width, box.height)) * self._unit
        area = self.area
        left, bottom = box.left - area.left, box.bottom - area.bottom
        right, top = area.right - box.right, area.top - box.top
        crop = [max(margin, 0) / self._unit for margin in (left, bottom, right, top)]
        return self._drawn.render(scale, crop=crop, rev_byteorder=True)

    @contextmanager
    def without(self, turns: Iterable[int]) -> Iterator[None]:
        """Meanwhile those of its texts are not rendered."""
        handles = [self.texts[turn].handle for turn in turns]
        for handle in handles:
            raw.FPDFPageObj_SetIsActive(handle, False)
        try:
            yield
        finally:
            for handle in handles:
                raw.FPDFPageObj_SetIsActive(handle, True)

    def letters_of(self, turns: Collection[int]) -> Iterator[Letter]:
        """Of those of its texts, but for the letters that have no shape."""
        turn_at = {ctypes.addressof(self.texts[turn].handle.contents): turn for turn in turns}
        x, y = ctypes.c_double(), ctypes.c_double()
        for at in range(self._text.count_chars() if turns else 0):
            text = raw.FPDFText_GetTextObject(self._text, at)
            if not text or (turn := turn_at.get(ctypes.addressof(text.contents))) is None:
                continue
            ink, code = (
                between(*self._text.get_charbox(at)),
                raw.FPDFText_GetUnicode(self._text, at),
            )
            if objects.thickness_of(ink) > FLATTEST_SHAPE and code <= sys.maxunicode:
                raw.FPDFText_GetCharOrigin(self._text, at, x, y)
                origin = self._placed(Box(x.value, y.value, x.value, y.value)).centre
                yield Letter(chr(code), turn, origin, self._placed(ink))

    def glyph_at(self, x: float, y: float, reach: float = 0) -> Glyph | None:
        """The one whose ink would surround the point, or else the nearest within reach."""
        x, y = self._frame.left + x / self._unit, self._frame.bottom + y / self._unit
        point = Box(x, y, x, y, self._angle).turned_to(0)
        at = raw.FPDFText_GetCharIndexAtPos(self._text, point.left, point.top, 2 * reach, 2 * reach)
        if at < 0 or not (text := raw.FPDFText_GetTextObject(self._text, at)):
            return None
        font, letter = raw.FPDFTextObj_GetFont(text), raw.FPDFText_GetUnicode(self._text, at)
        has_a_shape = (
            raw.FPDFFont_GetIsEmbedded(font) == 1
            or raw.FPDFFont_GetBaseFontName(font, None, 0) <= 1  # Its glyphs are drawings.
            or bool(raw.FPDFFont_GetGlyphPath(font, letter, 1))
        )
        red, green, blue, _ = objects.fill_of(text)
        return Glyph((red, green, blue), has_a_shape)

    @cached_property
    def _text(self) -> pypdfium2.PdfTextPage:
        return self._drawn.get_textpage()

    def _examine(self) -> None:
        for count, each in enumerate(objects.on_page(self._drawn.raw)):
            self._gives_cause = self._gives_cause or count > MOST_OBJECTS
            if each.kind == objects.TEXT:
                self.texts.append(each)
                self._gives_cause = self._gives_cause or objects.may_leave_no_ink(each)
                continue
            box = self._placed(each.box)
            if each.kind == objects.PATH:
                self.shapes.append(box)
                if len(self.shapes) < MOST_OBJECTS:
                    self.shapes += map(self._placed, objects.strokes_in(each))
                if not self._gives_cause and objects.may_cover(each, self.texts):
                    self._covers.append(box)
                if self._images and objects.is_a_black_box(each):
                    self._black_boxes.append(box)
            elif objects.thickness_of(box) > THICKEST_RULE:
                self._covers.append(box)
            if each.kind == objects.IMAGE:
                self._images.append((each, len(self.texts)))

    def _read_annotations(self) -> Iterator[Annotation]:
        for number in range(raw.FPDFPage_GetAnnotCount(self._drawn)):
            each, rect = raw.FPDFPage_GetAnnot(self._drawn, number), raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(each, rect)
            box = self._placed(between(rect.left, rect.bottom, rect.right, rect.top))
            is_shown = not raw.FPDFAnnot_GetFlags(each) & _NOT_SHOWN
            kind = raw.FPDFAnnot_GetSubtype(each)
            raw.FPDFPage_CloseAnnot(each)
            yield Annotation(kind, box, is_shown)

    def _placed(self, box: Box) -> Box:
        box = box.turned_to(self._angle)
        x, y, unit = self._frame.left, self._frame.bottom, self._unit
        left, right = (box.left - x) * unit, (box.right - x) * unit
        return Box(left, (box.bottom - y) * unit, right, (box.top - y) * unit)
