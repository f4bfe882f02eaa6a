"""The pictures that a page embeds. Docling drops a huge one in silence, and a stock one all."""

import binascii
import io
import re
from contextlib import suppress

import imagesize

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.web.tree import Element, Text
from trio_adapter.stand_ins import NO_CAPTION, PICTURE_LINK
from trio_adapter.units import MIB

# Docling's limits for the pictures of a page.
MOST_PIXELS = 89_478_485
MOST_BYTES = 20 * MIB

_EMBEDDED = re.compile(r"(?is)data:image/(png|jpeg|jpg|gif|webp);base64,(.*)")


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


def has_embedded_pictures(page: Element) -> bool:
    return any(_EMBEDDED.match(picture.get("src")) for picture in page.elements("img"))


def send_as_links(page: Element) -> None:
    """Recovery takes each from its caption, and gives it back to its picture."""
    captions = dict(filter(None, map(_captioned_picture, page.elements("figure"))))
    for picture in list(page.elements("img")):
        if not (link := _link_for(picture.get("src"))):
            continue
        del picture.attributes["src"]
        if caption := captions.get(picture):
            for inner in caption.elements("a"):  # Only a link on all of it is kept.
                inner.attributes.pop("href", None)
            words = caption.children if caption.first_words() else [Text(NO_CAPTION)]
            caption.children = [Element("a", {"href": link}, [*words])]
        else:
            described = picture.attributes | {"alt": picture.get("alt") or NO_CAPTION}
            picture.name, picture.attributes = "a", {"href": link}
            picture.children = [Element("img", described)]


def _captioned_picture(figure: Element) -> tuple[Element, Element] | None:
    """Docling gives a figure's caption to its first picture."""
    picture = next(figure.elements("img", skipping={"figure"}), None)
    caption = next((each for each in figure.child_elements() if each.name == "figcaption"), None)
    return (picture, caption) if picture and caption else None


def _link_for(source: str) -> str:
    """Empty unless it is an embedded picture of a kind that every model reads."""
    with suppress(ValueError):
        if embedded := _EMBEDDED.match(source):
            content = binascii.a2b_base64(embedded[2])
            width, height = imagesize.get(io.BytesIO(content))
            kind = embedded[1].lower().replace("jpg", "jpeg")
            if min(width, height) > 0:
                start = PICTURE_LINK.format(kind=kind, width=width, height=height)
                return start + binascii.b2a_base64(content, newline=False).decode()
    return ""
