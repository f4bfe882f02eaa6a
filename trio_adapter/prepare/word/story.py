"""A part of a Word file that holds paragraphs: the body, the footnotes, or a header."""

from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from trio_adapter.prepare.office.markup import Element, beside, find, name_of
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.word.styles import Styles

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


@dataclass
class Story:
    package: Package
    body_part: str
    styles: Styles
    part: str
    root: Element

    def all(self, *names: str) -> list[Element]:
        """A list, so that an edit may move and remove them."""
        return list(self.root.iter(*(beside(self.root, name) for name in names)))

    def linked_roots(self, kind: str) -> list[Element]:
        return list(map(self.package.parse, self.package.linked(self.body_part, kind)))


def runs_of(holder: Element) -> Iterator[Element]:
    """A paragraph's own, without those in its text boxes and equations."""
    for child in holder:
        if (name := name_of(child)) == "r":
            yield child
        elif name not in {"pPr", "Fallback", "oMath"}:
            yield from runs_of(child)


def pieces_of(paragraph: Element) -> Iterator[Element]:
    """Its texts, breaks, pictures and whatever else its runs hold."""
    return (piece for run in runs_of(paragraph) for piece in run if name_of(piece) != "rPr")


def text_of(piece: Element) -> str:
    name = name_of(piece)
    return (piece.text or "") if name == "t" else _SIGNS.get(name, "")


def write(words: Element, text: str) -> None:
    words.text = text
    words.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def new_text(neighbour: Element, text: str) -> Element:
    write(words := neighbour.makeelement(beside(neighbour, "t")), text)
    return words


def put_first(paragraph: Element, content: list[Element]) -> None:
    first = next(iter(paragraph), None)
    for element in reversed(content):
        if first is not None and name_of(first) == "pPr":
            first.addnext(element)
        else:
            paragraph.insert(0, element)


def add_run(paragraph: Element, text: str) -> None:
    """At the paragraph's start."""
    run = paragraph.makeelement(beside(paragraph, "r"))
    run.append(new_text(run, text))
    put_first(paragraph, [run])


def new_paragraph(neighbour: Element, text: str) -> Element:
    add_run(paragraph := neighbour.makeelement(beside(neighbour, "p")), text)
    return paragraph


def join_to_the_next(paragraph: Element) -> None:
    """Unless a table comes next, or nothing."""
    following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
    if following is not None and name_of(following) == "p":
        put_first(following, [child for child in paragraph if name_of(child) != "pPr"])
        paragraph.getparent().remove(paragraph)


def put_in_list(paragraph: Element, list_id: int, level: int) -> None:
    """List 0 is no list."""
    if (properties := find(paragraph, "pPr")) is None:
        paragraph.insert(0, properties := paragraph.makeelement(beside(paragraph, "pPr")))
    etree.strip_elements(properties, "{*}numPr")
    numbering = etree.SubElement(properties, beside(paragraph, "numPr"))
    for name, number in [("ilvl", level), ("numId", list_id)]:
        setting = etree.SubElement(numbering, beside(paragraph, name))
        setting.set(beside(paragraph, "val"), str(number))
