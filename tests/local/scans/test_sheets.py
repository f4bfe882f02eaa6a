"""An image becomes the sheet that a viewer shows, however it is stored."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from tests.local.scans.pages import file_of, sheet_of
from trio_adapter.local.scans import sheets

SHEET = sheet_of(["The pool is closed on 23 August."], dpi=300)
# Dark grey, which is lost if the values of a deeper image are cut off at 255.
DEEP = np.asarray(SHEET).clip(40).astype(np.uint16)


def opened(content):
    return sheets.of_frame(Image.open(io.BytesIO(content)))


def transparent():
    black = Image.new("RGBA", SHEET.size, "black")
    black.putalpha(ImageOps.invert(SHEET))
    return black


def on_its_side(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return file_of([SHEET.rotate(90, expand=True)], kind, exif=exif)


def fax():
    squat = SHEET.resize((SHEET.width, SHEET.height // 2)).convert("1", dither=Image.Dither.NONE)
    squat.save(file := io.BytesIO(), "TIFF", dpi=(204, 102), compression="group3")
    return file.getvalue()


WAYS = {
    "palette": lambda: file_of([SHEET.convert("RGB").quantize(16)], "PNG"),
    "transparent": lambda: file_of([transparent()], "PNG"),
    "transparent palette": lambda: file_of([transparent().quantize(16)], "PNG"),
    "16 bits": lambda: file_of([Image.fromarray(DEEP * 257)], "PNG"),
    "12 of 16 bits": lambda: file_of([Image.fromarray(DEEP * 16)], "TIFF"),
    "floats": lambda: file_of([Image.fromarray(DEEP.astype(np.float32) / 255)], "TIFF"),
    "CMYK": lambda: file_of([SHEET.convert("CMYK")], "JPEG"),
    "JPEG on its side": lambda: on_its_side("JPEG"),
    "TIFF on its side": lambda: on_its_side("TIFF"),
    "fax": fax,
    "no resolution": lambda: file_of([SHEET], "TIFF", dpi=0),
    "BMP": lambda: file_of([SHEET], "BMP"),
    "WebP": lambda: file_of([SHEET], "WEBP"),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_sheet_looks_the_same(way):
    sheet = opened(WAYS[way]()).convert("L")
    assert sheet.size == pytest.approx(SHEET.size, abs=1)
    is_ink, was_ink = (np.asarray(each) < 128 for each in (sheet.resize(SHEET.size), SHEET))
    assert (is_ink != was_ink).sum() < was_ink.sum() / 2


@pytest.mark.parametrize("size", [(1, 1), (9000, 7000), (60_000, 3), (2, 60_000)])
def test_a_sheet_of_any_shape_is_bounded(size):
    sheet = opened(file_of([Image.new("1", size)], "PNG"))
    assert 0 < sheet.width * sheet.height < 12_100_000
    assert max(sheet.size) <= 30_000
