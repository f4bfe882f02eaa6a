"""The properties of a Word paragraph or run: its own, or else those that its style inherits."""

import re
from collections.abc import Iterator

from lxml import etree

from trio_adapter.prepare.office.markup import Element, as_integer, attribute, beside, find
from trio_adapter.prepare.office.package import Package

_BODY_TEXT = 9  # the outline level of all that is no heading


def value(element: Element | None, path: str) -> str | None:
    return attribute(find(element, path), "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in {"0", "false", "off"}


def add_run(paragraph: Element, text: str) -> None:
    """At the paragraph's start."""
    run = etree.SubElement(paragraph, beside(paragraph, "r"))
    words = etree.SubElement(run, beside(paragraph, "t"))
    words.text = text
    words.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    properties = find(paragraph, "pPr")
    paragraph.insert(0 if properties is None else paragraph.index(properties) + 1, run)


def put_in_list(paragraph: Element, list_id: int, level: int) -> None:
    """List 0 is no list."""
    if (properties := find(paragraph, "pPr")) is None:
        paragraph.insert(0, properties := paragraph.makeelement(beside(paragraph, "pPr")))
    etree.strip_elements(properties, "{*}numPr")
    numbering = etree.SubElement(properties, beside(paragraph, "numPr"))
    for name, number in [("ilvl", level), ("numId", list_id)]:
        setting = etree.SubElement(numbering, beside(paragraph, name))
        setting.set(beside(paragraph, "val"), str(number))


class Styles:
    def __init__(self, package: Package, part: str) -> None:
        self.by_id = {
            attribute(style, "styleId"): style
            for each in package.linked(part, "styles")
            for style in package.parse(each).iterfind("{*}style")
        }

    def lineage(self, element: Element) -> Iterator[Element]:
        """A paragraph or run, then its style, then the styles on which that is based."""
        yield element
        name, seen = value(element, "pPr/pStyle") or value(element, "rPr/rStyle"), set()
        while name and name in self.by_id and name not in seen:
            seen.add(name)
            yield self.by_id[name]
            name = value(self.by_id[name], "basedOn")

    def inherited(self, element: Element, path: str) -> Element | None:
        settings = (find(each, path) for each in self.lineage(element))
        return next((setting for setting in settings if setting is not None), None)

    def is_heading(self, paragraph: Element) -> bool:
        """Docling goes by a style's name as well as by the outline level."""
        level = attribute(self.inherited(paragraph, "pPr/outlineLvl"), "val")
        return as_integer(level, _BODY_TEXT) < _BODY_TEXT or any(
            re.search("(?i)heading|title", f"{attribute(each, 'styleId')} {value(each, 'name')}")
            for each in self.lineage(paragraph)
        )

    def is_shown(self, content: Element) -> bool:
        """For what a run holds: whether that run is neither hidden nor deleted."""
        if next(content.iterancestors("{*}del"), None) is not None:
            return False
        owners = content.iterancestors("{*}r", "{*}p")
        switches = (self.inherited(owner, "rPr/vanish") for owner in owners)
        return not is_on(next((switch for switch in switches if switch is not None), None))
