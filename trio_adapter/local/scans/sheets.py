"""Makes a sheet, which is one page as pixels, of a PDF's page or of an image's frame."""

import io
import math
from collections.abc import Iterable
from contextlib import closing

import numpy as np
import pypdfium2
from PIL import Image, ImageDraw, ImageOps

from trio_adapter.local.scans import tolerances

Area = list[tuple[float, float]]  # its corners, in pixels
POINTS_PER_INCH = 72


def of_page(document: pypdfium2.PdfDocument, number: int) -> Image.Image:
    with closing(document[number - 1]) as page:
        usual = tolerances.USUAL_DPI / POINTS_PER_INCH
        scale = usual * _scale_for(usual * page.get_width(), usual * page.get_height())
        sheet: Image.Image = page.render(scale=scale).to_pil()
        return sheet


def of_frame(frame: Image.Image) -> Image.Image:
    """As a viewer shows it: the right way up, on white, and with square pixels."""
    width, height = frame.width, frame.height * _stretch_of(frame)
    scale = _scale_for(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    frame.draft(None, size)  # A large JPEG is then never decoded at its full size.
    sheet = _resized(frame, size)
    sheet.getexif().update(frame.getexif())  # only now, as a TIFF is turned while it is decoded
    return ImageOps.exif_transpose(sheet)


def size_in_points(sheet: Image.Image) -> tuple[float, float]:
    scale = POINTS_PER_INCH / tolerances.USUAL_DPI
    return scale * sheet.width, scale * sheet.height


def reduced(sheet: Image.Image, most_pixels: int) -> Image.Image:
    scale = min(math.sqrt(most_pixels / (sheet.width * sheet.height)), 1)
    size = math.ceil(sheet.width * scale), math.ceil(sheet.height * scale)
    return sheet.resize(size, Image.Resampling.BILINEAR)


def as_jpeg(sheet: Image.Image) -> tuple[bytes, tuple[int, int]]:
    small = reduced(sheet, tolerances.MOST_PIXELS_TO_KEEP)
    small.save(file := io.BytesIO(), "JPEG")
    return file.getvalue(), small.size


def without(sheet: Image.Image, areas: Iterable[Area]) -> Image.Image:
    """A grey copy, in which those areas are bare paper."""
    grey = sheet.convert("L")
    paper = _paper_of(grey)
    for area in areas:
        ImageDraw.Draw(grey).polygon(area, fill=paper)
    return grey


def is_of_one_shade(sheet: Image.Image) -> bool:
    return bool(np.ptp(np.asarray(sheet)) < tolerances.FAINTEST_MARK)


def is_bare_paper(sheet: Image.Image) -> bool:
    is_light = _paper_of(sheet) >= tolerances.DARKEST_PAPER
    return is_light and ink_on(sheet) <= tolerances.MOST_INK_ON_A_BLANK


def ink_on(sheet: Image.Image) -> float:
    """The share of a grey sheet that stands out from its paper."""
    side, top = (int(tolerances.EDGE * length) for length in sheet.size)
    counts = np.array(ImageOps.crop(sheet, (side, top)).histogram())
    is_ink = abs(np.arange(256) - _paper_of(sheet)) > tolerances.FAINTEST_INK
    return float(counts[is_ink].sum() / counts.sum())


def _paper_of(sheet: Image.Image) -> int:
    """The shade of a grey sheet's background, which is its median."""
    return int(np.searchsorted(np.cumsum(sheet.histogram()), sheet.width * sheet.height / 2))


def _scale_for(width: float, height: float) -> float:
    pixels = width * height
    wanted = min(max(pixels, tolerances.FEWEST_PIXELS), tolerances.MOST_PIXELS)
    longest = tolerances.LONGEST_SIDE / max(width, height)
    return min(math.sqrt(wanted / pixels), tolerances.MOST_ENLARGEMENT, longest)


def _stretch_of(frame: Image.Image) -> float:
    """A fax has half as many rows to the inch as columns."""
    across, down = map(float, frame.info.get("dpi") or frame.info.get("resolution") or (1, 1))
    return across / down if 0 < across <= 4 * down <= 16 * across else 1


def _resized(frame: Image.Image, size: tuple[int, int]) -> Image.Image:
    """In bands, so that a large image is never held a second time."""
    white = _white_of(frame)
    sheet = Image.new("RGB", size)
    rows_per_row = frame.height / size[1]
    band_height = math.ceil(size[1] / 16)
    for top in range(0, size[1], band_height):
        height = min(band_height, size[1] - top)
        start, end = top * rows_per_row, (top + height) * rows_per_row
        band = _in_rgb(frame.crop((0, int(start), frame.width, math.ceil(end))), white)
        box = 0, start % 1, frame.width, min(end - int(start), band.height)
        sheet.paste(band.resize((size[0], height), Image.Resampling.BICUBIC, box), (0, top))
    return sheet


def _white_of(frame: Image.Image) -> float | None:
    """The highest value in a frame of over 8 bits. Many use only a part of their range."""
    return float(np.asarray(frame).max()) or 1 if frame.mode[0] in "IF" else None


def _in_rgb(band: Image.Image, white: float | None) -> Image.Image:
    if white:  # Pillow would make white of every value over 255.
        band = Image.fromarray((np.asarray(band) / white * 255).clip(0).astype(np.uint8))
    if band.has_transparency_data:
        band = Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
    return band.convert("RGB")
