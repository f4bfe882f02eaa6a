"""Moves text that Word shows to where Docling looks for it."""

from lxml import etree

from trio_adapter.prepare.office.drawn_text import Line, smartart_lines
from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    beside,
    current,
    find,
    name_of,
)
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.word.styles import Styles, add_run, put_in_list, value

WRAPPED = rb"<w:(?:dir|bdo|customXml|ruby)[\s>]"
BREAKS = rb"w:type=.(?:page|column)\b"
_BULLETS = 2**31 - 1  # a list that no document defines, which Docling takes for bullets


def accept_tracked_moves(package: Package, part: str) -> None:
    """Docling skips the text at both ends of a move."""
    root = package.parse(part)
    for origin in root.findall(".//{*}moveFrom"):
        origin.clear()
        origin.tag = beside(root, "del")  # on a paragraph's mark, this keeps it from being counted
    etree.strip_tags(root, beside(root, "moveTo"))
    package.store(part, root)


def unwrap_text(package: Package, part: str) -> None:
    """Docling skips text with a stated direction, in custom tags, or under a phonetic guide."""
    root = package.parse(part)
    for guide in root.findall(".//{*}r/{*}ruby"):
        for run in reversed(guide.findall("{*}rubyBase/*")):
            guide.getparent().addnext(run)
    etree.strip_elements(root, beside(root, "ruby"), beside(root, "customXmlPr"))
    etree.strip_tags(root, *(beside(root, name) for name in ("dir", "bdo", "customXml")))
    package.store(part, root)


def part_words_at_breaks(package: Package, part: str) -> None:
    """Docling puts nothing in the place of a page or column break, and makes 45012 of 450, 12."""
    root, is_edited = package.parse(part), False
    for paragraph in root.iter("{*}p"):
        pieces = list(paragraph.iter("{*}t", "{*}br"))
        for piece in pieces[1:-1]:
            if attribute(piece, "type") in {"page", "column"}:
                piece.attrib.clear()  # which leaves a line break
                is_edited = True
    if is_edited:
        package.store(part, root)


def write_out_choices(package: Package, part: str) -> None:
    """A drop-down form field stores its entries and the number of the chosen one, but no text."""
    root = package.parse(part)
    for choices in root.findall(".//{*}r/{*}fldChar/{*}ffData/{*}ddList"):
        entries = dict(enumerate(choices.iterfind("{*}listEntry")))
        chosen = as_integer(value(choices, "result") or value(choices, "default"))
        run = next(choices.iterancestors("{*}r"))
        etree.SubElement(run, beside(run, "t")).text = attribute(entries.get(chosen), "val")
    package.store(part, root)


def part_charts_from_pictures(package: Package, part: str) -> None:
    """Docling skips the charts of a paragraph that also has a picture."""
    root, is_edited = package.parse(part), False
    for chart in reversed(root.findall(".//{*}p/{*}r/{*}drawing/*/{*}graphic/*/{*}chart")):
        run, anchor = next(chart.iterancestors("{*}r")), next(chart.iterancestors("{*}p"))
        if list(anchor.iter("{*}blip", "{*}imagedata")):
            anchor.addnext(paragraph := anchor.makeelement(anchor.tag))
            paragraph.append(run)
            is_edited = True
    if is_edited:
        package.store(part, root)


def write_out_word_drawings(package: Package, part: str) -> None:
    """The text of SmartArt, and of the old kind of WordArt, follows the paragraph that holds it."""
    root, styles, links = package.parse(part), Styles(package, part), package.links(part)
    for drawing in reversed(list(current(root, "relIds", "textpath"))):
        anchor = next(drawing.iterancestors("{*}p"), None)
        if anchor is None or not styles.is_shown(drawing) or _is_hidden(drawing):
            continue
        if name_of(drawing) == "relIds":
            lines = smartart_lines(package, links, drawing)
        else:
            lines = [Line(0, text)] if (text := drawing.get("string")) else []
        for line in reversed(lines):
            anchor.addnext(paragraph := anchor.makeelement(anchor.tag))
            add_run(paragraph, line.text)
            if lines[1:]:
                put_in_list(paragraph, _BULLETS, line.depth)
    package.store(part, root)


def _is_hidden(drawing: Element) -> bool:
    labels = (find(frame, "docPr") for frame in drawing.iterancestors("{*}inline", "{*}anchor"))
    return "visibility:hidden" in drawing.getparent().get("style", "") or any(
        label is not None and label.get("hidden") in {"1", "true"} for label in labels
    )
