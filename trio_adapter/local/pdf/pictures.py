"""The bitmaps of a PDF's pictures. Those that the parser cannot decode are rendered."""

from docling_core.types.doc import ImageRef

from trio_adapter.causes.notices import Lack
from trio_adapter.local.pdf.drawing import Drawing
from trio_adapter.local.pdf.model import Box, Page
from trio_adapter.local.pdf.source import Source
from trio_adapter.local.pdf.tolerances import PICTURE_DPI, SMALLEST_PICTURE

_POINTS_IN_AN_INCH = 72


def bitmaps_of(page: Page, source: Source) -> list[ImageRef | None]:
    """In the order of the page's pictures. The page is told if it lacks one."""
    bitmaps = source.bitmaps(page.number)
    if len(bitmaps) != len(page.pictures):
        bitmaps = [None] * len(page.pictures)
    missing = {
        at: box
        for at, box in enumerate(page.pictures)
        if not bitmaps[at] and min(box.width, box.height) >= SMALLEST_PICTURE
    }
    if missing and (drawing := source.drawing_of(page)):
        drawing.take_text_away()
        for at, box in missing.items():
            bitmaps[at] = _rendered(box, drawing)
    if not all(bitmaps[at] for at in missing):
        page.lacks.add(Lack.PAGE_PICTURES)
    return bitmaps


def _rendered(box: Box, drawing: Drawing) -> ImageRef | None:
    try:
        image = drawing.rendered(box, PICTURE_DPI / _POINTS_IN_AN_INCH).to_pil()
    except ValueError:  # It lies outside the page.
        return None
    is_blank = image.getcolors(1) is not None
    dpi = round(image.width * _POINTS_IN_AN_INCH / box.width)
    return None if is_blank else ImageRef.from_pil(image, dpi)
