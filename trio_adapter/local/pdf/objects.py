"""The things that PDFium draws on a page, and what each says about itself."""

import ctypes
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from trio_adapter.local.pdf.model import Box, between
from trio_adapter.local.pdf.tolerances import (
    DARKEST_SHADE,
    FAINTEST_INK,
    FLATTEST_SHAPE,
    MOST_SEGMENTS_OF_A_GRID,
    PALEST_INK,
    SHORTEST_SCRIBBLE,
    THICKEST_RULE,
)

Handle = Any  # PDFium's, of something that is drawn

TEXT, PATH, IMAGE = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE
_FILLED = {raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_FILL_STROKE}
_NO_INK = {raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP}
_LAYER = "OC\0".encode("utf-16-le")
_SEGMENTS_OF_A_RECTANGLE = 5
_OPAQUE = 255


class Drawn(NamedTuple):
    handle: Handle
    kind: int
    box: Box  # around its ink, in the file's own coordinates
    is_in_a_layer: bool
    matrix: PdfMatrix | None  # of the forms that it is in


def on_page(page: Handle) -> Iterator[Drawn]:
    """In the order of drawing. A form, which is a group of them, comes before its members."""
    handles = (raw.FPDFPage_GetObject(page, n) for n in range(raw.FPDFPage_CountObjects(page)))
    return _described(handles, None, is_in_a_layer=False)


def _described(
    handles: Iterator[Handle], matrix: PdfMatrix | None, is_in_a_layer: bool
) -> Iterator[Drawn]:
    x0, y0, x1, y1 = (ctypes.c_float() for _ in range(4))
    for handle in handles:
        raw.FPDFPageObj_GetBounds(handle, x0, y0, x1, y1)
        edges = x0.value, y0.value, x1.value, y1.value
        box = Box(*(matrix.on_rect(*edges) if matrix else edges))
        kind = raw.FPDFPageObj_GetType(handle)
        is_layered = is_in_a_layer or (kind != PATH and _is_marked_as_a_layer(handle))
        yield Drawn(handle, kind, box, is_layered, matrix)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _described(_members_of(handle), _matrix_of(handle, matrix), is_layered)


def _matrix_of(handle: Handle, outer: PdfMatrix | None) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX())
    return PdfMatrix.from_raw(own).multiply(outer or PdfMatrix())


def _members_of(form: Handle) -> Iterator[Handle]:
    return (raw.FPDFFormObj_GetObject(form, n) for n in range(raw.FPDFFormObj_CountObjects(form)))


def fill_of(handle: Handle) -> list[int]:
    return _colour_by(raw.FPDFPageObj_GetFillColor, handle)


def _colour_by(ask: Callable[..., int], handle: Handle) -> list[int]:
    """Red, green, blue and opacity."""
    parts = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    ask(handle, *parts)
    return [part.value for part in parts]


def thickness_of(box: Box) -> float:
    return min(box.width, box.height)


def lie_on_each_other(first: Box, second: Box) -> bool:
    """Not merely with their edges, as two kerned words or the lines of a shaded block do."""
    if not first.meets(second):  # as for nearly all, which spares the rest
        return False
    height = min(first.top, second.top) - max(first.bottom, second.bottom)
    return 2 * min(height, -first.gap_to(second)) > min(thickness_of(first), thickness_of(second))


def has_no_ink(text: Drawn) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(text.handle)
    return mode in _NO_INK or fill_of(text.handle)[3] < FAINTEST_INK


def may_leave_no_ink(text: Drawn) -> bool:
    *colour, opacity = fill_of(text.handle)
    return (
        text.is_in_a_layer
        or min(colour) > PALEST_INK
        or opacity < FAINTEST_INK
        # What is opaque and yet transparent has a mask, or is blended with its ground.
        or (opacity == _OPAQUE and bool(raw.FPDFPageObj_HasTransparency(text.handle)))
        or raw.FPDFTextObj_GetTextRenderMode(text.handle) not in _FILLED
        # PDFium forgets a clipping rectangle that holds all of the text.
        or raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(text.handle)) > 0
    )


def may_cover(path: Drawn, earlier_texts: list[Drawn]) -> bool:
    if thickness_of(path.box) <= THICKEST_RULE:
        return False
    is_filled, is_stroked = _painting_of(path)
    paints = [fill_of(path.handle)] if is_filled else []
    if is_stroked and _pen_width_of(path) > THICKEST_RULE:
        paints.append(_colour_by(raw.FPDFPageObj_GetStrokeColor, path.handle))
    if not paints and not _may_be_a_scribble(path):
        return False
    # Text that is drawn later can be lost only in its own colour, and pale text is a cause anyway.
    if any(min(paint[:3]) <= PALEST_INK for paint in paints):
        return True
    bottom, top = path.box.bottom, path.box.top
    level = (text.box for text in earlier_texts if text.box.bottom < top and bottom < text.box.top)
    return any(lie_on_each_other(path.box, box) for box in level)


def _may_be_a_scribble(path: Drawn) -> bool:
    """A thin pen covers text too, if it goes to and fro."""
    return raw.FPDFPath_CountSegments(path.handle) >= SHORTEST_SCRIBBLE and not strokes_in(path)


def is_a_black_box(path: Drawn) -> bool:
    *colour, opacity = fill_of(path.handle)
    is_filled, _ = _painting_of(path)
    return (
        is_filled
        and max(*colour, _OPAQUE - opacity) < DARKEST_SHADE
        and thickness_of(path.box) > THICKEST_RULE
        and raw.FPDFPath_CountSegments(path.handle) <= _SEGMENTS_OF_A_RECTANGLE
    )


def strokes_in(path: Drawn) -> list[Box]:
    """Of a path that is made of level and upright lines alone, as the grid of a table may be."""
    count = raw.FPDFPath_CountSegments(path.handle)
    if not _SEGMENTS_OF_A_RECTANGLE < count <= MOST_SEGMENTS_OF_A_GRID:
        return []
    matrix, x, y = _matrix_of(path.handle, path.matrix), ctypes.c_float(), ctypes.c_float()
    strokes, point = [], (0.0, 0.0)
    for number in range(count):
        segment = raw.FPDFPath_GetPathSegment(path.handle, number)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        last, point = point, matrix.on_point(x.value, y.value)
        if (kind := raw.FPDFPathSegment_GetType(segment)) != raw.FPDF_SEGMENT_MOVETO:
            strokes.append(between(*last, *point))
            if kind != raw.FPDF_SEGMENT_LINETO or thickness_of(strokes[-1]) > FLATTEST_SHAPE:
                return []
    return strokes


def _painting_of(path: Drawn) -> tuple[bool, bool]:
    raw.FPDFPath_GetDrawMode(path.handle, fill := ctypes.c_int(), stroke := ctypes.c_int())
    return bool(fill.value), bool(stroke.value)


def _pen_width_of(path: Drawn) -> float:
    """On the page. The file states it in whatever units the path is drawn in."""
    raw.FPDFPageObj_GetStrokeWidth(path.handle, width := ctypes.c_float())
    matrix = _matrix_of(path.handle, path.matrix)
    return width.value * max(math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d))


def _is_marked_as_a_layer(handle: Handle) -> bool:
    for number in range(raw.FPDFPageObj_CountMarks(handle)):
        name = (ctypes.c_ushort * (len(_LAYER) // 2))()
        mark = raw.FPDFPageObj_GetMark(handle, number)
        raw.FPDFPageObjMark_GetName(mark, name, len(_LAYER), ctypes.c_ulong())
        if bytes(name) == _LAYER:
            return True
    return False
