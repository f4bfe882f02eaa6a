"""Packs a picture of one bit as faxes and office scanners do."""

import io
import struct

from PIL import Image

PAGE_INFORMATION, GENERIC_REGION = 48, 38


def group4(image):
    """The code calls a set bit black, which Pillow calls white."""
    image.save(file := io.BytesIO(), "TIFF", compression="group4", strip_size=2**31 - 1)
    tags = Image.open(file).tag_v2
    return file.getvalue()[tags[273][0] :][: tags[279][0]]


def jbig2(image):
    """A page of one region in the code of group 4 (ITU-T T.88, 7.4.6 and 7.4.8)."""
    size, is_in_group4 = struct.pack(">II", *image.size), b"\1"
    ink = image.point(lambda shade: not shade)
    region = size + bytes(9) + is_in_group4 + group4(ink)
    return _segment(0, PAGE_INFORMATION, size + bytes(11)) + _segment(1, GENERIC_REGION, region)


def _segment(number, kind, data):
    references, page = 0, 1
    return struct.pack(">IBBBI", number, kind, references, page, len(data)) + data
