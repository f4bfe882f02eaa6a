"""Reads an image file as a PDF whose pages are all scanned."""

import io

from docling_core.types.doc import DoclingDocument
from PIL import Image, ImageSequence

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.child.frames import Request
from trio_adapter.local import limits
from trio_adapter.local.pdf import assembly, scanned
from trio_adapter.local.pdf.model import Page
from trio_adapter.local.pdf.readability import Tally
from trio_adapter.local.scans import sheets
from trio_adapter.local.scans.pace import Pace

_KINDS = ["PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF"]  # Some others of Pillow's run a program.
_SUBFILE_TYPE, _THUMBNAIL = 254, 1  # a tag of TIFF, and one of its bits


def read(request: Request, content: bytes) -> tuple[DoclingDocument, list[Notice]]:
    if request.declines_ocr:
        raise errors.NoText(detail="the file is an image, and OCR is declined")
    try:
        return _read(request, content)
    except Image.DecompressionBombError as error:
        raise errors.ImageTooLarge(detail=str(error)) from None


def _read(request: Request, content: bytes) -> tuple[DoclingDocument, list[Notice]]:
    def opened() -> Image.Image:
        return Image.open(io.BytesIO(content), formats=_KINDS)

    def sheet_of(number: int) -> Image.Image:
        image = opened()  # anew, so that its pixels are freed before OCR needs the memory
        image.seek(frames[number - 1])
        return sheets.of_frame(image)

    pace, tally, frames = Pace(request.seconds), Tally(), _frames_of(opened())
    limits.check_pages(len(frames))
    pages = [Page(number) for number, _ in enumerate(frames, 1)]
    for page in pages:
        tally.add(page, [])
    scanned.read_unreadable(tally, sheet_of, pace)
    notices = tally.verdict(declines_ocr=False)
    document = assembly.of_pages(request.name, content, pages)
    if document.origin:
        kind = opened().format  # Pillow calls a JPEG with a preview MPO, which Docling rejects.
        document.origin.mimetype = Image.MIME["JPEG" if kind == "MPO" else str(kind)]
    return document, notices


def _frames_of(image: Image.Image) -> list[int]:
    """Those that are pages. The further frames of other kinds are previews or an animation."""
    if image.format != "TIFF":
        return [0]
    tags = (frame.getexif().get(_SUBFILE_TYPE, 0) for frame in ImageSequence.Iterator(image))
    return [at for at, tag in enumerate(tags) if not (at and tag & _THUMBNAIL)]
