"""Gives each item of an ordered list the marker that a browser shows."""

import re

from trio_adapter.prepare.office.numerals import numeral
from trio_adapter.prepare.web.tree import CELLS, LISTS, Element

_TYPES = {
    "1": "decimal",
    "a": "lower-alpha",
    "A": "upper-alpha",
    "i": "lower-roman",
    "I": "upper-roman",
}
_LIST_STYLE = re.compile(r"(?i)list-style(?:-type)?\s*:\s*(?:(?:in|out)side\s+)?([^;\s!]+)")
_BULLETS = {"none", "disc", "circle", "square"}


def mark_items(page: Element) -> None:
    for cell in page.elements(*CELLS):
        # A cell's text has no markers, so they are written into its items.
        for list_ in cell.elements("ol", skipping=CELLS):
            for item, marker in _markers(list_):
                item.start_with(marker)
            list_.name = "ul"
    for list_ in page.elements("ol"):
        for item, marker in _markers(list_):
            # Docling takes a marker from a style that spells it out.
            item.attributes["style"] = f"list-style-type: '{marker}'; {item.get('style')}"


def _markers(list_: Element) -> list[tuple[Element, str]]:
    items = list(list_.elements("li", skipping={*LISTS, "template"}))
    step = -1 if "reversed" in list_.attributes else 1
    count = list_.integer("start", len(items) if step < 0 else 1)
    markers = []
    for item in items:
        count = item.integer("value", count)
        style = _style_of(item) or _style_of(list_) or "decimal"
        if style not in _BULLETS and not style.startswith(("'", '"')):
            markers.append((item, f"{_marker(count, style)}."))
        count += step
    return markers


def _style_of(element: Element) -> str | None:
    stated = _LIST_STYLE.search(element.get("style"))
    return stated[1].lower() if stated else _TYPES.get(element.get("type"))


def _marker(count: int, style: str) -> str:
    case, _, kind = style.partition("-")
    if kind == "roman" and 0 < count < 4000:
        return numeral(count, f"{case}Roman") or str(count)
    if kind in {"alpha", "latin"} and count > 0:
        letters = ""
        while count:
            count, letter = divmod(count - 1, 26)
            letters = chr(ord("a") + letter) + letters
        return letters.upper() if case == "upper" else letters
    return str(count)
