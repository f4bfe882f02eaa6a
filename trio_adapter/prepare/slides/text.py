"""Moves text that a slide shows to where Docling looks for it."""

from lxml import etree

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.drawn_text import Line, smartart_lines
from trio_adapter.prepare.office.markup import (
    Element,
    attribute,
    current,
    find,
    is_in_hidden_shape,
    name_of,
    nearest,
    remove,
)
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.office.symbols import characters_of, private_characters_of
from trio_adapter.prepare.slides.shapes import DRAWING, new_paragraph, new_text_box


def unwrap_newer_shapes(package: Package, part: str) -> None:
    """A shape with an equation is stored as one of two alternatives, and Docling reads neither."""
    with package.editing(part) as root:
        for choice in root.findall(".//{*}AlternateContent/{*}Choice[1]"):
            wrapper = choice.getparent()
            is_a_shape = name_of(wrapper.getparent()) in {"spTree", "grpSp"}
            if is_a_shape and choice.find(".//{*}t") is not None:
                for shape in list(choice):
                    wrapper.addprevious(shape)
                remove(wrapper)


def write_out_symbols(package: Package, part: str) -> None:
    """A run names one font for its letters, and another for its private characters."""
    with package.editing(part) as root:
        for run in root.iter(f"{DRAWING}r"):
            latin, symbols = (
                attribute(find(run, f"rPr/{n}"), "typeface") for n in ("latin", "sym")
            )
            if (words := find(run, "t")) is not None and words.text:
                characters = characters_of(latin) | private_characters_of(symbols)
                words.text = words.text.translate(characters)


def empty_covered_cells(package: Package, part: str) -> None:
    """Docling reads the text that a merged cell covers."""
    with package.editing(part) as root:
        for cell in root.iter("{*}tc"):
            if {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                etree.strip_elements(cell, "{*}r", "{*}fld")


def note_skipped_text(package: Package, part: str) -> None:
    """For the text that is still where Docling does not look, after all the edits."""
    root = package.parse(part)
    if name_of(root) != "sld" or root.get("show") in {"0", "false"}:
        return
    for words in current(root, "t"):
        is_lost = (words.text or "").strip() and not _is_within_reach(words)
        if is_lost and not is_in_hidden_shape(words):
            package.lacks.append(Lack.SOME_TEXT)
            return


def _is_within_reach(words: Element) -> bool:
    """In a table, Docling reads plain runs only, and so no equation."""
    holder = nearest(words, "tc", "sp")
    if holder is None:
        return False
    if name_of(holder) == "tc":
        return name_of(words.getparent().getparent()) == "p"
    return nearest(holder, "graphicFrame", "Choice") is None


def write_out_slide_smartart(package: Package, part: str) -> None:
    """Each diagram becomes a text box in its place, with its outline as a list."""
    root, links = package.parse(part), package.links(part)
    for frame in root.findall(".//{*}graphicFrame"):
        if (reference := find(frame, "graphic/graphicData/relIds")) is not None:
            points = list(map(_point_of, smartart_lines(package, links, reference)))
            frame.getparent().replace(frame, new_text_box(frame, points))
    package.store(part, root)


def _point_of(line: Line) -> Element:
    paragraph = new_paragraph(line.text)
    paragraph.insert(0, properties := etree.Element(f"{DRAWING}pPr", lvl=str(line.depth)))
    etree.SubElement(properties, f"{DRAWING}buChar", char="•")
    return paragraph
