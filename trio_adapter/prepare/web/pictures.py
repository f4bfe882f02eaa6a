"""Tells of an embedded picture that Docling would drop in silence, and spares it the sending."""

import binascii
import io
from contextlib import suppress

import imagesize

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.web.tree import Element
from trio_adapter.units import MIB

# Docling's limits for the pictures of a page.
MOST_PIXELS = 89_478_485
MOST_BYTES = 20 * MIB


def drop_huge_pictures(page: Element, draft: Draft) -> None:
    for picture in page.elements("img"):
        kind, _, encoded = picture.get("src").partition(";base64,")
        with suppress(ValueError):  # A picture that cannot be decoded is not seen either.
            if kind.startswith("data:") and is_huge(binascii.a2b_base64(encoded)):
                del picture.attributes["src"]
                draft.lacks.append(Lack.HUGE_PICTURES)


def is_huge(picture: bytes) -> bool:
    width, height = imagesize.get(io.BytesIO(picture))
    return len(picture) > MOST_BYTES or width * height > MOST_PIXELS
