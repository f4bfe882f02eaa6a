"""Reading Office's XML, whose names are the same in its strict and its usual namespaces."""

from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def beside(element: Element, tag: str) -> str:
    """The tag of that name in the element's own namespace."""
    return str(etree.QName(etree.QName(element).namespace, tag))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str | None:
    """Its attribute of that name, in whichever namespace."""
    pairs = [] if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def find(element: Element | None, path: str) -> Element | None:
    """For a path without namespaces, such as "pPr/numPr"."""
    for name in path.split("/"):
        element = None if element is None else next(element.iterchildren("{*}" + name), None)
    return element


def as_integer(text: str | None, default: int = 0, base: int = 10) -> int:
    try:
        return int(text or "", base)
    except ValueError:
        return default


def current(root: Element, *names: str) -> Iterator[Element]:
    """The elements of those names, without the copies that are kept for older programs."""
    for element in root.iter(*(f"{{*}}{name}" for name in names)):
        if next(element.iterancestors("{*}Fallback"), None) is None:
            yield element


def is_in_hidden_shape(element: Element) -> bool:
    return any(
        label.get("hidden") in {"1", "true"}
        for shape in element.iterancestors("{*}sp", "{*}graphicFrame", "{*}grpSp")
        for label in shape.iterfind("*/{*}cNvPr")
    )


def remove(element: Element) -> None:
    """The text that follows it stays, which lxml would take along."""
    parent, before = element.getparent(), element.getprevious()
    if element.tail and before is not None:
        before.tail = (before.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    parent.remove(element)


def nearest(element: Element, *names: str) -> Element | None:
    """Its closest ancestor of one of those names."""
    return next(element.iterancestors(*(f"{{*}}{name}" for name in names)), None)
