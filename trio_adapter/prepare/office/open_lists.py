"""The numbers of OpenDocument's lists, which Docling gives as 1., 2., 3. whatever they are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import Element, as_integer, attribute, name_of
from trio_adapter.prepare.office.numerals import numeral
from trio_adapter.prepare.office.open_document import PARAGRAPHS, TEXT, Styles
from trio_adapter.prepare.office.symbols import CHECKBOXES

LIST, ITEM, UNNUMBERED_ITEM = f"{TEXT}list", f"{TEXT}list-item", f"{TEXT}list-header"

# Word's names for the formats, by the first number of each.
_FORMATS = {
    "": "none",
    "1": "decimal",
    "01": "decimalZero",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "①": "decimalEnclosedCircle",
    "一": "chineseCounting",
    "\N{CYRILLIC SMALL LETTER A}": "russianLower",
    "\N{CYRILLIC CAPITAL LETTER A}": "russianUpper",
}


@dataclass
class ListStyle:
    levels: dict[int, Element]  # by their depth, from 1

    def is_numbered_at(self, depth: int) -> bool:
        return attribute(self.levels.get(depth), "num-format") is not None

    def format_at(self, depth: int) -> str:
        return (attribute(self.levels.get(depth), "num-format") or "").partition(",")[0]

    def start_at(self, depth: int) -> int:
        return as_integer(attribute(self.levels.get(depth), "start-value"), 1)

    def label(self, depth: int, counts: dict[int, int], lacks: list[Lack]) -> str:
        """Nothing for a bullet, unless it is a checkbox."""
        if not self.is_numbered_at(depth):
            bullet = attribute(self.levels.get(depth), "bullet-char") or ""
            return bullet if bullet in CHECKBOXES else ""

        def written(placeholder: re.Match[str]) -> str:
            meant = int(placeholder[1])
            count = counts.get(meant, self.start_at(meant))
            if (text := numeral(count, _FORMATS.get(self.format_at(meant), ""))) is None:
                lacks.append(Lack.NUMBERING_STYLE)
            return str(count) if text is None else text

        label = re.sub(r"%(\d\d?)%", written, self._pattern_at(depth)).strip()
        return label if any(map(str.isalnum, label)) else ""

    def _pattern_at(self, depth: int) -> str:
        """Such as "(%1%.%2%)". Only newer programs store it whole."""
        level = self.levels[depth]
        if pattern := attribute(level, "num-list-format"):
            return pattern
        first = depth + 1 - as_integer(attribute(level, "display-levels"), 1)
        shown = (each for each in sorted(self.levels) if first <= each <= depth)
        numbers = ".".join(f"%{each}%" for each in shown if self.format_at(each))
        prefix, suffix = (attribute(level, name) or "" for name in ("num-prefix", "num-suffix"))
        return prefix + numbers + suffix


def list_styles(*roots: Element) -> dict[str | None, ListStyle]:
    """By their names. That of the headings is also under the name "outline-style"."""
    styles = {}
    for root in roots:
        for each in root.iter(f"{TEXT}list-style", f"{TEXT}outline-style"):
            style = ListStyle({as_integer(attribute(level, "level")): level for level in each})
            styles[attribute(each, "name")] = style
            if name_of(each) == "outline-style":
                styles["outline-style"] = style
    styles.pop(None, None)
    return styles


class Entry(NamedTuple):
    """The paragraph that bears an item's number or bullet."""

    paragraph: Element
    depth: int
    style_name: str | None
    restart: int | None


def outer_lists(holder: Element) -> list[Element]:
    return [
        each for each in holder.iter(LIST) if each.getparent().tag not in {ITEM, UNNUMBERED_ITEM}
    ]


def entries_of(
    list_: Element, styles: Styles, depth: int = 1, style_name: str | None = None
) -> Iterator[Entry]:
    """An item that begins with another list only leads down to it, and shows no number."""
    style_name = attribute(list_, "style-name") or style_name
    for item in list_:
        first = next(item.iterchildren(*PARAGRAPHS, LIST), None)
        if item.tag == ITEM and first is not None and first.tag != LIST:
            name = attribute(item, "style-override") or style_name
            name = name or styles.stated(first, "list-style-name")
            yield Entry(first, depth, name, restart_of(item))
        for inner in item.iterchildren(LIST):
            yield from entries_of(inner, styles, depth + 1, style_name)


def restart_of(element: Element) -> int | None:
    stated = attribute(element, "start-value")
    return None if stated is None else as_integer(stated, 1)


def is_plain(list_: Element, labels: list[str], style: ListStyle | None) -> bool:
    """Any Docling is right about bullets, and about a flat list that goes 1., 2., 3."""
    starts_deeper = list_.find(f"{ITEM}[1]/{TEXT}p") is None
    if starts_deeper or list_.find(f".//{UNNUMBERED_ITEM}") is not None:
        return False
    if not (style and style.is_numbered_at(1)):
        return not any(labels)
    return (
        labels == [f"{count}." for count in range(1, len(list_) + 1)]
        and name_of(list_.getparent()) in {"text", "section", "text-box"}
        and all("".join(item.itertext()).strip() for item in list_)
        and next(list_.iterancestors(*PARAGRAPHS), None) is None
    )


def write_label(paragraph: Element, label: str) -> None:
    """In the place of the copy of it that some programs store."""
    if label:
        etree.strip_elements(paragraph, f"{TEXT}number", with_tail=False)
        paragraph.text = f"{label} {paragraph.text or ''}"
