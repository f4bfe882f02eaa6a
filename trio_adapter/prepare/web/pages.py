"""How Docling parses HTML here: a page, a chapter, a mail or part of a Markdown file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from docling.backend import html_backend

from trio_adapter.local import limits
from trio_adapter.prepare.office.numerals import numeral

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_ROW_GROUPS = {"thead", "tbody", "tfoot"}
_IN_A_ROW_GROUP = {"caption", "tr", "td", "th"}
# HTML lets these end where the next begins. Python's parser nests them instead, and Docling then
# takes quadratic time to undo that.
_ENDS = {
    **{name: {"p"} for name in ["p", *_HEADINGS]},
    "li": {"li"},
    "option": {"option"},
    **{name: {"dt", "dd"} for name in ("dt", "dd")},
    **{name: {"td", "th"} for name in ("td", "th")},
    "tr": _IN_A_ROW_GROUP,
    **dict.fromkeys(_ROW_GROUPS, _ROW_GROUPS | _IN_A_ROW_GROUP),
}
_ENDED_ALONG = {"p", "a", "b", "i", "u", "em", "strong", "font", "small", "span"}

_TYPES = {
    "1": "decimal",
    "a": "lower-alpha",
    "A": "upper-alpha",
    "i": "lower-roman",
    "I": "upper-roman",
}
_LIST_STYLE = re.compile(r"(?i)list-style(?:-type)?\s*:\s*(?:(?:in|out)side\s+)?([^;\s!]+)")
_BULLETS = {"none", "disc", "circle", "square"}
_FLATTENED = [*_HEADINGS, "caption", "figcaption"]


class Page(BeautifulSoup):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for list_ in self.find_all("ol"):
            _mark_items(list_)
        for line in self.find_all(_FLATTENED):
            _keep_figures_apart(line)
        # A Markdown file with any HTML in it is written out as HTML, in which Docling makes a
        # formatted paragraph such a span. It would then run into the next.
        for paragraph in self.find_all("span", class_="inline-group"):
            if paragraph.parent and paragraph.parent.name in {"body", "div"}:
                paragraph.name = "p"

    def handle_starttag(self, name: str, *arguments: Any, **options: Any) -> Tag | None:
        ends, ended = _ENDS.get(name, set()), None
        for tag in reversed(self.tagStack) if ends else []:
            if tag.name in ends:
                ended = tag
            elif tag.name not in _ENDED_ALONG:
                break
        if ended:
            self.handle_endtag(ended.name)
        limits.check_nesting(len(self.tagStack))
        return super().handle_starttag(name, *arguments, **options)


@contextmanager
def parsed_here() -> Iterator[None]:
    """Four of Docling's readers make its HTML reader themselves, so no option reaches them all."""
    vars(html_backend)["BeautifulSoup"] = Page
    try:
        yield
    finally:
        vars(html_backend)["BeautifulSoup"] = BeautifulSoup


def _keep_figures_apart(line: Tag) -> None:
    """Docling drops the formatting of a heading or caption, which would make 105 of 10^5."""
    for piece in line.find_all(["sup", "sub", "s", "del"]):
        if piece.name in {"s", "del"}:
            piece.insert_before(" ")
            piece.insert_after(" ")
        elif piece.get_text().strip():
            piece.insert(0, f"<{piece.name}>")
            piece.append(f"</{piece.name}>")
            piece.name = "span"


def _mark_items(list_: Tag) -> None:
    """Docling takes an item's marker from a style that spells it out."""
    items = [item for item in _items_of(list_) if not _is_left_out(item)]
    step = -1 if list_.has_attr("reversed") else 1
    count = _integer(list_, "start", len(items) if step < 0 else 1)
    if is_in_a_cell := bool(list_.find_parent(["td", "th"])):
        list_.name = "ul"  # A cell's text has no markers, so they are written into its items.
    for item in items:
        count = _integer(item, "value", count)
        style = _style_of(item) or _style_of(list_) or "decimal"
        if style not in _BULLETS and not style.startswith(("'", '"')):
            marker = f"{_marker(count, style)}."
            if is_in_a_cell and (words := item.find(string=_is_shown_text)):
                words.replace_with(f"{marker} {words.lstrip()}")
            else:
                item["style"] = f"list-style-type: '{marker}'; {item.get('style', '')}"
        count += step


def _is_shown_text(text: str | None) -> bool:
    return type(text) is NavigableString and bool(text.strip())  # and so no comment or script


def _items_of(parent: Tag) -> Iterator[Tag]:
    """With those inside a wrapper, or inside an item that was left open."""
    for child in parent.children:
        if isinstance(child, Tag) and child.name not in {"ol", "ul", "menu", "template"}:
            if child.name == "li":
                yield child
            yield from _items_of(child)


def _is_left_out(item: Tag) -> bool:
    return item.has_attr("hidden") or bool(
        re.search(r"(?i)display\s*:\s*none", str(item.get("style")))
    )


def _integer(tag: Tag, name: str, default: int) -> int:
    digits = re.match(r"\s*[-+]?[0-9]{1,9}(?![0-9])", str(tag.get(name)))
    return int(digits[0]) if digits else default


def _style_of(tag: Tag) -> str | None:
    stated = _LIST_STYLE.search(str(tag.get("style")))
    return stated[1].lower() if stated else _TYPES.get(str(tag.get("type")))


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
