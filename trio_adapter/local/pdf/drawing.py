"""A page as a viewer draws it, by PDFium. Its boxes are placed as the parser places its cells."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from trio_adapter.local.pdf.model import Box, Page, between
from trio_adapter.local.pdf.tolerances import (
    FAINTEST_INK,
    MOST_OBJECTS,
    MOST_PIXELS,
    PALEST_INK,
    THICKEST_RULE,
)

Colour = tuple[int, int, int]
_Object = Any  # PDFium's handle of something that is drawn
_NO_INK = {raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP}
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_LAYER = "OC\0".encode("utf-16-le")


class Annotation(NamedTuple):
    kind: int
    box: Box
    is_shown: bool


class Glyph(NamedTuple):
    colour: Colour
    has_a_shape: bool  # A font that is neither in the file nor on this machine gives it none.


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
        self.shapes: list[Box] = []
        self.has_text_outside = False
        self._covers = [each.box for each in self._annotations if each.kind != raw.FPDF_ANNOT_LINK]
        self._gives_cause = raw.FPDFPage_CountObjects(drawn) > MOST_OBJECTS
        self._text: pypdfium2.PdfTextPage | None = None
        self._examine()

    @property
    def has_attachments(self) -> bool:
        return any(each.kind == raw.FPDF_ANNOT_FILEATTACHMENT for each in self._annotations)

    @property
    def hidden_fields(self) -> list[Box]:
        fields = (each for each in self._annotations if each.kind == raw.FPDF_ANNOT_WIDGET)
        return [each.box for each in fields if not each.is_shown]

    def may_hide(self, boxes: list[Box]) -> bool:
        """Whether anything is drawn in a way, or at a place, that could hide text in the boxes."""
        if self._gives_cause or len(self._covers) > MOST_OBJECTS:
            return True
        return any(cover.meets(box) for cover in self._covers for box in boxes)

    def rendered(self, box: Box, scale: float) -> pypdfium2.PdfBitmap:
        scale = min(scale, MOST_PIXELS / max(box.width, box.height)) * self._unit
        area = self.area
        margins = box.left - area.left, box.bottom - area.bottom
        margins += area.right - box.right, area.top - box.top
        crop = [max(margin, 0) / self._unit for margin in margins]
        return self._drawn.render(scale, crop=crop, rev_byteorder=True)

    def take_text_away(self) -> None:
        for each in self._drawn.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
            raw.FPDFPageObj_SetIsActive(each, False)

    def glyph_at(self, x: float, y: float, reach: float = 0) -> Glyph | None:
        """The one whose ink would surround the point, or else the nearest within reach."""
        self._text = self._text or self._drawn.get_textpage()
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
        red, green, blue, _ = _fill_of(text)
        return Glyph((red, green, blue), has_a_shape)

    def _examine(self) -> None:
        page, shown = self._drawn.raw, Box(*self._drawn.get_bbox())
        x0, y0, x1, y1 = (ctypes.c_float() for _ in range(4))
        texts: list[Box] = []
        for number in range(raw.FPDFPage_CountObjects(page)):
            each = raw.FPDFPage_GetObject(page, number)
            kind = raw.FPDFPageObj_GetType(each)
            raw.FPDFPageObj_GetBounds(each, x0, y0, x1, y1)
            box = Box(x0.value, y0.value, x1.value, y1.value)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                texts.append(box)
                self._gives_cause = self._gives_cause or _may_leave_no_ink(each)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self.shapes.append(self._placed(box))
                if not self._gives_cause and _may_cover(each, box, texts):
                    self._covers.append(self.shapes[-1])
            elif min(box.width, box.height) > THICKEST_RULE:
                self._covers.append(self._placed(box))
        self.has_text_outside = any(box.width and not shown.meets(box) for box in texts)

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


def _may_cover(path: _Object, box: Box, earlier_texts: list[Box]) -> bool:
    if min(box.width, box.height) <= THICKEST_RULE:
        return False
    fill, stroke, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    raw.FPDFPageObj_GetStrokeWidth(path, width)
    if stroke.value and width.value > THICKEST_RULE:
        return True
    # Text that is drawn later can be lost only in its own colour, and pale text is a cause anyway.
    is_pale = min(_fill_of(path)[:3]) > PALEST_INK
    return bool(fill.value) and (not is_pale or any(map(box.meets, earlier_texts)))


def _may_leave_no_ink(text: _Object) -> bool:
    *colour, opacity = _fill_of(text)
    return (
        min(colour) > PALEST_INK
        or opacity < FAINTEST_INK
        or raw.FPDFTextObj_GetTextRenderMode(text) in _NO_INK
        or any(_is_a_layer(text, mark) for mark in range(raw.FPDFPageObj_CountMarks(text)))
    )


def _fill_of(drawn: _Object) -> list[int]:
    parts = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFPageObj_GetFillColor(drawn, *parts)
    return [part.value for part in parts]


def _is_a_layer(text: _Object, mark: int) -> bool:
    name = (ctypes.c_ushort * (len(_LAYER) // 2))()
    raw.FPDFPageObjMark_GetName(
        raw.FPDFPageObj_GetMark(text, mark), name, len(_LAYER), ctypes.c_ulong()
    )
    return bytes(name) == _LAYER
