"""The bitmaps of a PDF's pictures.

Those that the parser cannot decode are rendered. So are those with a black box on them, as the
stored bitmap would show what the box hides.
"""

import base64
import io

from docling_core.types.doc import ImageRef, Size
from pydantic import AnyUrl

from trio_adapter.causes.notices import Lack
from trio_adapter.local.pdf.drawing import Drawing
from trio_adapter.local.pdf.model import Box, Page
from trio_adapter.local.pdf.source import Source
from trio_adapter.local.pdf.tolerances import JPEG_QUALITY, PICTURE_DPI, SMALLEST_PICTURE

_POINTS_IN_AN_INCH = 72


def decode(pages: list[Page], source: Source) -> None:
    for page in pages:
        if page.pictures and not page.bitmaps:
            page.bitmaps = _bitmaps_of(page, source)


def _bitmaps_of(page: Page, source: Source) -> list[ImageRef | None]:
    """In the order of the page's pictures. The page is told if it lacks one."""
    bitmaps = source.bitmaps(page.number)
    if len(bitmaps) != len(page.pictures):
        bitmaps = [None] * len(page.pictures)
    missing = {
        at: box
        for at, box in enumerate(page.pictures)
        if (not bitmaps[at] or at in page.blacked_out)
        and min(box.width, box.height) >= SMALLEST_PICTURE
    }
    if missing and (drawing := source.drawing_of(page)):
        with drawing.without(range(len(drawing.texts))):
            for at, box in missing.items():
                bitmaps[at] = _rendered(box, drawing, bitmaps[at])
    if not all(bitmaps[at] for at in missing):
        page.lacks.add(Lack.PAGE_PICTURES)
    return bitmaps


def _rendered(box: Box, drawing: Drawing, stored: ImageRef | None) -> ImageRef | None:
    try:
        image = drawing.rendered(box, PICTURE_DPI / _POINTS_IN_AN_INCH).to_pil()
    except ValueError:  # It lies outside the page.
        return None
    if image.getcolors(1):
        return None
    dpi = round(image.width * _POINTS_IN_AN_INCH / box.width)
    if not stored or stored.mimetype != "image/jpeg":
        return ImageRef.from_pil(image, dpi)
    image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    uri = AnyUrl(f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}")
    size = Size(width=image.width, height=image.height)
    return ImageRef(mimetype="image/jpeg", dpi=dpi, size=size, uri=uri)
