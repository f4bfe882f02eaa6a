"""Reads a part that may be too large to be held as a tree."""

from collections.abc import Iterator

from lxml import etree

from trio_adapter.prepare.office.markup import Element
from trio_adapter.prepare.office.package import Package


def stream(package: Package, part: str, *names: str) -> Iterator[Element]:
    """The elements of those names. Each is whole, and is gone once the next is asked for."""
    with package.open(part) as xml:
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(xml, tag=tags, resolve_entities=False, huge_tree=True):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
