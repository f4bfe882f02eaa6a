"""What OpenDocument's texts and decks have in common: styles, and the text of a paragraph."""

import binascii
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lxml import etree

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.looks import (
    LEAST_PERCENT,
    PLAIN,
    Look,
    needs_a_space,
    spelt_out,
    tag_for,
)
from trio_adapter.prepare.office.markup import Element, attribute, find, name_of, nearest, remove
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.office.symbols import characters_of

CONTENT, STYLES, MANIFEST = r"content\.xml", "styles.xml", r"META-INF/manifest\.xml"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")

_SOFT_HYPHEN = "\N{SOFT HYPHEN}"
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_FAMILIES = {
    "p": "paragraph",
    "h": "paragraph",
    "span": "text",
    "a": "text",
    "page": "drawing-page",
}
_EMBEDDED = re.compile(r".*\.(oleobject|opendocument\.(text|spreadsheet|presentation))")


def styles_part(package: Package) -> Element:
    return package.parse(STYLES) if STYLES in package.names else etree.Element("none")


class Styles:
    def __init__(self, *roots: Element) -> None:
        """Of two styles with one name, that of the later part counts."""
        self._by_name = {
            (attribute(style, "family"), attribute(style, "name")): style
            for root in roots
            for style in root.iterfind("*/{*}style")
        }
        self._fonts = {
            attribute(font, "name"): attribute(font, "font-family")
            for root in roots
            for font in root.iterfind("*/{*}font-face")
        }

    def lineage(self, element: Element) -> Iterator[Element]:
        """Its style, then those on which that is based."""
        family = _FAMILIES.get(name_of(element), name_of(element))
        name, seen = attribute(element, "style-name"), set()
        while name not in seen and (style := self._by_name.get((family, name))) is not None:
            seen.add(name)
            yield style
            name = attribute(style, "parent-style-name")

    def stated(self, element: Element, name: str) -> str | None:
        """An attribute of its style, with which an empty one overrides what is inherited."""
        values = (attribute(style, name) for style in self.lineage(element))
        return next((each for each in values if each is not None), None)

    def font_of(self, element: Element) -> str:
        family = self._fonts.get(self.setting(element, "font-name"))
        return (family or self.setting(element, "font-family") or "").strip("'")

    def setting(self, element: Element, name: str, group: str = "text-properties") -> str | None:
        stated = (attribute(find(style, group), name) for style in self.lineage(element))
        return next(filter(None, stated), None)

    def look_of(self, span: Element, around: Look) -> Look:
        position = self.setting(span, "text-position")
        line = self.setting(span, "text-line-through-style")
        return Look(
            around.tag if position is None else _tag_at(position),
            around.is_struck if line is None else line != "none",
        )


def _tag_at(position: str) -> str:
    if percent := re.match(r"-?\d+", position):
        return tag_for(int(percent[0]), LEAST_PERCENT)
    return position[:3] if position.startswith(("super", "sub")) else ""


class Piece(NamedTuple):
    text: str
    look: Look
    holder: Element
    slot: str  # "text" or "tail", or nothing if the holder itself stands for the text

    def rewrite(self, text: str) -> None:
        if self.slot:
            setattr(self.holder, self.slot, text)


def pieces_of(element: Element, styles: Styles, look: Look = PLAIN) -> Iterator[Piece]:
    """A paragraph's own text, without that of its notes, comments and frames."""
    if element.text:
        yield Piece(element.text, look, element, "text")
    for child in element:
        if (name := name_of(child)) in _SPACES:
            yield Piece(_SPACES[name], PLAIN, child, "")
        elif str(child.tag).startswith(DRAW) or name == "note":
            yield Piece("", look, child, "")
        elif name != "annotation" and isinstance(child.tag, str):
            yield from pieces_of(child, styles, styles.look_of(child, look))
        if child.tail:
            yield Piece(child.tail, look, child, "tail")


def drop_aids_to_reading(root: Element) -> None:
    """Phonetic guides and soft hyphens, which Docling puts in the middle of their words."""
    etree.strip_elements(root, f"{TEXT}ruby-text", with_tail=False)
    for text in root.xpath(f".//text()[contains(., '{_SOFT_HYPHEN}')]"):
        setattr(
            text.getparent(), "tail" if text.is_tail else "text", text.replace(_SOFT_HYPHEN, "")
        )


def write_out_symbols(root: Element, styles: Styles) -> None:
    for span in root.iter(f"{TEXT}span"):
        if span.text and (characters := characters_of(styles.font_of(span))):
            span.text = span.text.translate(characters)


def move_pictures_to_parts(root: Element, package: Package) -> None:
    """Docling indexes the base64 of a picture that is stored in the XML as if it were text."""
    for number, data in enumerate(root.findall(f".//{DRAW}image/{{*}}binary-data")):
        part, image = f"Pictures/inline{number}.png", data.getparent()
        package.write(part, binascii.a2b_base64(data.text or ""))
        image.set("{http://www.w3.org/1999/xlink}href", part)
        remove(data)


def keep_words_whole(root: Element, styles: Styles) -> None:
    """Docling's JSON does not say whether two pieces touch, so those that do become one.

    Inner paragraphs go first, as they lose their formatting along with the outer one.
    """
    for paragraph in reversed(list(root.iter(*PARAGRAPHS))):
        pieces = [piece for piece in pieces_of(paragraph, styles) if piece.text]
        texts = [piece.text for piece in pieces]
        spelt = spelt_out(texts, [piece.look for piece in pieces])
        if spelt != texts or any(not re.search(r"\s", a[-1] + b[0]) for a, b in pairwise(texts)):
            for piece, text in zip(pieces, spelt, strict=True):
                piece.rewrite(text)
            etree.strip_tags(paragraph, f"{TEXT}span", f"{TEXT}a")


def keep_words_apart(root: Element, styles: Styles) -> None:
    """Docling runs together a list item's paragraphs, and a paragraph with all that it holds."""
    for paragraph in root.iter(*PARAGRAPHS):
        follows_another = next(paragraph.itersiblings(*PARAGRAPHS, preceding=True), None)
        is_in_a_list = name_of(paragraph.getparent()) == "list-item" and follows_another is not None
        is_held = nearest(paragraph, "p", "h") is not None and nearest(paragraph, "note") is None
        if is_in_a_list or is_held:
            paragraph.text = " " + (paragraph.text or "")
        _part_at_frames(list(pieces_of(paragraph, styles)))


def _part_at_frames(pieces: list[Piece]) -> None:
    before, is_due = "", False
    for piece in pieces:
        if piece.text:
            if is_due and needs_a_space(before, piece.text):
                piece.rewrite(f" {piece.text}")
            before, is_due = piece.text, False
        elif name_of(piece.holder) == "note":
            is_due = True
        elif held := "".join(piece.holder.itertext()).strip():
            for label in piece.holder.iter("{*}title", "{*}desc"):
                label.text = f" {label.text or ''}"
            before, is_due = held, True
        else:
            is_due |= attribute(piece.holder, "anchor-type") == "as-char"


def note_embedded_files(package: Package, part: str) -> None:
    for entry in package.parse(part).iter("{*}file-entry"):
        is_embedded = _EMBEDDED.fullmatch(attribute(entry, "media-type") or "")
        if is_embedded and attribute(entry, "full-path") != "/":
            package.lacks.append(Lack.EMBEDDED_FILES)
