"""All that is used of Docling, docling-core and docling-parse beyond their public names.

Any release may rename these. So a worker checks them as it starts, and stops with the missing name
rather than read documents wrongly.
"""

import io
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from docling.datamodel import document as inputs
from docling.datamodel.base_models import InputFormat
from docling_core.types.doc import ImageRef
from docling_core.types.io import DocumentStream
from docling_parse.pdf_parser import ContentConfig, PdfDocument
from PIL.Image import Image


class Cell(Protocol):
    """A glyph or a line, as the PDF parser's own code holds it."""

    text: str
    # The corners, counterclockwise from the start of its foot.
    r_x0: float
    r_y0: float
    r_x1: float
    r_y1: float
    r_x2: float
    r_y2: float
    r_x3: float
    r_y3: float
    has_clip_bbox: bool
    clip_x0: float
    clip_y0: float
    clip_x1: float
    clip_y1: float
    rendering_mode: int
    widget: bool


NAMES = [
    "docling.datamodel.document:_DocumentConversionInput._guess_format",
    "docling.datamodel.document:build_invalid_input_errors",
    "docling.datamodel.document:get_input_rejection_cause",
    "docling_core.types.doc:ImageRef.from_pil",
    "docling_parse.pdf_parser:PdfDocument._ensure_page_decoder",
    "docling_parse.pdf_parsers:PdfPageDecoder.get_char_cells",
    "docling_parse.pdf_parsers:PdfPageDecoder.get_line_cells",
    *(f"docling_parse.pdf_parsers:PdfCell.{name}" for name in Cell.__annotations__),
]


def check() -> None:
    for name in NAMES:
        try:
            pkgutil.resolve_name(name)
        except (AttributeError, ImportError):
            raise ImportError(
                f"The installed Docling no longer has {name}. Install an earlier release of it,"
                " or a later one of the adapter."
            ) from None


def guess_format(name: str, content: bytes) -> InputFormat | None:
    """Docling has no public way to tell a format without converting the file."""
    guesser = inputs._DocumentConversionInput(path_or_stream_iterator=[])
    return guesser._guess_format(DocumentStream(name=name, stream=io.BytesIO(content)))


def rejection_of(source: inputs.InputDocument) -> tuple[str, BaseException | None]:
    """Why a backend would not open a file, which `DocumentConverter` alone would tell."""
    [error] = inputs.build_invalid_input_errors(source)
    return error.error_message, inputs.get_input_rejection_cause(source)


def store_pictures_with(store: Callable[[Image, int], ImageRef | None]) -> None:
    """Docling has no option for it. Where `store` gives None, it makes a PNG as before."""
    as_png = ImageRef.from_pil

    def from_pil(image: Image, dpi: int) -> ImageRef:
        return store(image, dpi) or as_png(image, dpi)

    ImageRef.from_pil = staticmethod(from_pil)  # type: ignore[method-assign]


def lines_and_glyphs(
    document: PdfDocument, number: int, content: ContentConfig
) -> tuple[Iterable[Cell], Sequence[Cell]]:
    """The public way makes a model of every glyph, which triples the time that a page takes."""
    decoder = document._ensure_page_decoder(number, content)
    return decoder.get_line_cells(), list(decoder.get_char_cells())
