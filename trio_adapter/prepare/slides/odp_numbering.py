"""Writes out the numbers of the lists in an OpenDocument deck."""

from collections.abc import Iterator

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import Element, attribute
from trio_adapter.prepare.office.open_document import Styles
from trio_adapter.prepare.office.open_lists import (
    ITEM,
    LIST,
    UNNUMBERED_ITEM,
    ListStyle,
    entries_of,
    is_plain,
    outer_lists,
    write_label,
)
from trio_adapter.prepare.slides.numbering import Counter


class Numbering:
    def __init__(
        self, styles: Styles, list_styles: dict[str | None, ListStyle], lacks: list[Lack]
    ) -> None:
        self._styles, self._list_styles, self._lacks = styles, list_styles, lacks

    def write_out(self, body: Element) -> None:
        for box in dict.fromkeys(each.getparent() for each in outer_lists(body)):
            counter = Counter()  # which all lists of a box share
            labels = {each: dict(self._labels(each, counter)) for each in box.iterchildren(LIST)}
            if not all(self._is_plain(list_, own) for list_, own in labels.items()):
                for list_, own in labels.items():
                    _turn_into_bullets(list_)
                    for paragraph, label in own.items():
                        write_label(paragraph, label)

    def _labels(self, list_: Element, counter: Counter) -> Iterator[tuple[Element, str]]:
        for paragraph, depth, style_name, restart in entries_of(list_, self._styles):
            if style := self._list_styles.get(style_name):
                start = style.start_at(depth) if restart is None else restart
                count = counter.count(depth, style.format_at(depth), start)
                if "".join(paragraph.itertext()).strip():
                    yield paragraph, style.label(depth, {depth: count}, self._lacks)

    def _is_plain(self, list_: Element, labels: dict[Element, str]) -> bool:
        style = self._list_styles.get(attribute(list_, "style-name"))
        return is_plain(list_, list(labels.values()), style)


def _turn_into_bullets(list_: Element) -> None:
    """Docling would take plain paragraphs in a slide's first shape for its title."""
    for each in list_.iter(LIST):
        each.attrib.clear()
    for item in list(list_.iter(UNNUMBERED_ITEM)):
        item.tag = ITEM
