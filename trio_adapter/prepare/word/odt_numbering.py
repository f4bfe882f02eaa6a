"""Writes out the numbers that an OpenDocument text shows before headings and list items."""

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import Element, as_integer, attribute, remove
from trio_adapter.prepare.office.open_document import DRAW, TEXT, Styles
from trio_adapter.prepare.office.open_lists import (
    ITEM,
    LIST,
    UNNUMBERED_ITEM,
    Entry,
    ListStyle,
    entries_of,
    is_plain,
    outer_lists,
    restart_of,
    write_label,
)

Counts = dict[int, int]  # by depth


class Numbering:
    def __init__(
        self, styles: Styles, list_styles: dict[str | None, ListStyle], lacks: list[Lack]
    ) -> None:
        self._styles, self._list_styles, self._lacks = styles, list_styles, lacks
        self._counts_by_id: dict[str, Counts] = {}
        self._counts_by_style: dict[str | None, Counts] = {}

    def write_out(self, body: Element) -> None:
        counts: Counts = {}
        for heading in filter(self._is_in_the_outline, body.iter(f"{TEXT}h")):
            depth = as_integer(attribute(heading, "outline-level"), 1)
            entry = Entry(heading, depth, "outline-style", restart_of(heading))
            write_label(heading, self._next_label(entry, counts))
        for list_ in outer_lists(body):
            self._write_out_list(list_)

    def _is_in_the_outline(self, heading: Element) -> bool:
        """A style takes its headings out of it by naming no list."""
        return (
            heading.getparent().tag not in {ITEM, UNNUMBERED_ITEM}
            and attribute(heading, "is-list-header") != "true"
            and self._styles.stated(heading, "list-style-name") != ""
        )

    def _write_out_list(self, list_: Element) -> None:
        entries, counts = list(entries_of(list_, self._styles)), self._counts_of(list_)
        labels = [self._next_label(entry, counts) for entry in entries]
        # In a list, Docling drops the pictures and takes a heading for an item.
        has_more_than_items = next(list_.iter(f"{TEXT}h", f"{DRAW}frame"), None) is not None
        style = self._list_styles.get(attribute(list_, "style-name"))
        if has_more_than_items or not is_plain(list_, labels, style):
            for entry, label in zip(entries, labels, strict=True):
                write_label(entry.paragraph, label)
            _dissolve(list_)

    def _counts_of(self, list_: Element) -> Counts:
        """A list may go on from one that it names, or from the last one of its style."""
        style_name = attribute(list_, "style-name")
        counts: Counts = {}
        if continued := attribute(list_, "continue-list"):
            counts = self._counts_by_id.get(continued, counts)
        elif attribute(list_, "continue-numbering") == "true":
            counts = self._counts_by_style.get(style_name, counts)
        self._counts_by_id[attribute(list_, "id") or ""] = counts
        self._counts_by_style[style_name] = counts
        return counts

    def _next_label(self, entry: Entry, counts: Counts) -> str:
        style = self._list_styles.get(entry.style_name)
        if style is None:
            return ""
        for depth in style.levels:
            if depth < entry.depth:  # a level that is skipped counts as begun
                counts.setdefault(depth, style.start_at(depth))
            elif depth > entry.depth:
                counts.pop(depth, None)
        following = counts.get(entry.depth, style.start_at(entry.depth) - 1) + 1
        counts[entry.depth] = following if entry.restart is None else entry.restart
        return style.label(entry.depth, counts, self._lacks)


def _dissolve(list_: Element) -> None:
    """Its paragraphs take its place."""
    for block in list_.findall("*/*"):
        list_.addprevious(block)
        if block.tag == LIST:
            _dissolve(block)
    remove(list_)
