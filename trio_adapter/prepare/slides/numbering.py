"""Writes out the numbers of a slide's lists.

Docling counts empty lines, goes on counting where a new list begins, and gives none in a table.
"""

from collections.abc import Hashable, Iterator
from itertools import pairwise

from lxml import etree

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    beside,
    current,
    find,
    name_of,
)
from trio_adapter.prepare.office.numerals import numeral
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.slides.places import Places

_MARKERS = ("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip")

# The name of a scheme, such as alphaLcParenR, is a format and then its punctuation.
_ENDINGS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Plain": "{}", "": "{}"}
_FORMATS = {
    "arabic": "decimal",
    "arabicDb": "decimalFullWidth",
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNumDb": "decimalEnclosedCircle",
    "circleNumWdBlack": "decimalEnclosedCircle",
    "circleNumWdWhite": "decimalEnclosedCircle",
    "ea1Chs": "chineseCounting",
    "ea1Cht": "chineseCounting",
    "ea1JpnChsDb": "chineseCounting",
}


class Counter:
    """For one text box. A count lasts while the paragraphs at its depth are numbered alike."""

    def __init__(self) -> None:
        self._running: dict[int, tuple[Hashable, int]] = {}

    def count(self, depth: int, kind: Hashable = None, start: int = 1) -> int:
        earlier_kind, count = self._running.get(depth, (None, 0))
        count = count + 1 if earlier_kind == (kind, start) else start
        self._running = {above: each for above, each in self._running.items() if above < depth}
        self._running[depth] = (kind, start), count
        return count


def number_lists(package: Package, part: str) -> None:
    places = Places(package)
    with package.editing(part) as root:
        for body in current(root, "txBody"):
            shapes = [body.getparent(), *places.models_of(body.getparent(), part)]
            labels = dict(_labels(body, shapes, package.lacks))
            if not _is_plain(labels, body):
                for paragraph, label in labels.items():
                    _write_label(paragraph, label)


def _labels(
    body: Element, shapes: list[Element], lacks: list[Lack]
) -> Iterator[tuple[Element, str]]:
    """An empty paragraph of a list shows no number, and does not count."""
    counter = Counter()
    for paragraph in body.iterfind("{*}p"):
        depth = as_integer(attribute(find(paragraph, "pPr"), "lvl"))
        marker = _marker_of(paragraph, depth, shapes)
        if marker is None or name_of(marker) != "buAutoNum":
            counter.count(depth)
        elif not "".join(paragraph.itertext()).strip():
            yield paragraph, ""
        else:
            scheme = marker.get("type", "arabicPeriod")
            count = counter.count(depth, scheme, as_integer(marker.get("startAt"), 1))
            yield paragraph, _label(count, scheme, lacks)


def _marker_of(paragraph: Element, depth: int, shapes: list[Element]) -> Element | None:
    """Its own, or else that which its shape, its layout or its master sets for its depth."""
    inherited = (find(shape, f"txBody/lstStyle/lvl{depth + 1}pPr") for shape in shapes)
    settings = (each for each in [find(paragraph, "pPr"), *inherited] if each is not None)
    return next((marker for each in settings for marker in each.iterchildren(*_MARKERS)), None)


def _label(count: int, scheme: str, lacks: list[Lack]) -> str:
    ending = next(filter(scheme.endswith, _ENDINGS))
    if (text := numeral(count, _FORMATS.get(scheme.removesuffix(ending), ""))) is None:
        lacks.append(Lack.NUMBERING_STYLE)
    return _ENDINGS[ending].format(text or count)


def _is_plain(labels: dict[Element, str], body: Element) -> bool:
    """Any Docling is right about an unbroken list in a shape that goes 1., 2., 3."""
    return (
        name_of(body.getparent()) == "sp"
        and list(labels.values()) == [f"{count}." for count in range(1, len(labels) + 1)]
        and all(one.getnext() is other for one, other in pairwise(labels))
    )


def _write_label(paragraph: Element, label: str) -> None:
    if (settings := find(paragraph, "pPr")) is None:
        paragraph.insert(0, settings := paragraph.makeelement(beside(paragraph, "pPr")))
    etree.strip_elements(settings, *_MARKERS)
    etree.SubElement(settings, beside(paragraph, "buNone"))
    if label:
        settings.addnext(run := paragraph.makeelement(beside(paragraph, "r")))
        etree.SubElement(run, beside(paragraph, "t")).text = f"{label} "
