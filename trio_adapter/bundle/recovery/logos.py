"""A picture that stands in the same place on page after page is indexed once.

One that repeats for a reason, as a tick does, lies in a table, has other places on those pages, or
takes turns with another picture in its place.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain
from typing import NamedTuple

from trio_adapter.bundle.recovery.document import NOTES, Document, Json, Node

_LEAST_PAGES = 3
_MOST_PICTURES = 20_000  # bounds the memory. With more, all stay.

_Box = tuple[float, ...]  # rounded: the least x and y, then the greatest


class _Placing(NamedTuple):
    page: int
    box: _Box
    item: int  # its index


class Logos:
    """It must be told of the pictures that LightRAG will index, in that order."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._placings: dict[Hashable, list[_Placing]] = defaultdict(list)  # by image
        self._count = 0

    def pass_picture(self, picture: Node, image: Hashable) -> None:
        placings = _placings_of(picture.item, picture.index)
        # Docling gives a box of zeros where it knows only the page.
        if len(placings) == 1 and any(placings[0].box) and not self._has_notes(picture):
            self._count += 1
            if self._count <= _MOST_PICTURES:
                self._placings[image] += placings

    def hide_repeats(self) -> list[int]:
        """Returns the page of each picture that it hides."""
        taken = {(each.page, each.box) for each in chain.from_iterable(self._placings.values())}
        logos = [logo for each in self._placings.values() if (logo := _as_a_logo(each, taken))]
        if not logos or self._count > _MOST_PICTURES:
            return []
        in_tables = self._in_tables(chain.from_iterable(logos))
        repeats = [each for logo in filter(in_tables.isdisjoint, logos) for each in logo[1:]]
        for repeat in repeats:
            spot = self._document.spot_at("pictures", repeat.item)
            self._document.edits.update(spot, content_layer="invisible")
        return [repeat.page for repeat in repeats]

    def _has_notes(self, picture: Node) -> bool:
        labels = (child.label for child in self._document.children(picture))
        return bool(picture.note_refs) or any(label in NOTES.values() for label in labels)

    def _in_tables(self, pictures: Iterable[_Placing]) -> set[_Placing]:
        """By their boxes, since Docling need not make such a picture a child of its table."""
        on_page = defaultdict(list)
        for picture in pictures:
            on_page[picture.page].append(picture)
        return {
            picture
            for index, item in enumerate(self._document.all_of("tables"))
            for table in _placings_of(item, index)
            for picture in on_page.get(table.page, [])
            if _lies_in(picture, table)
        }


def _placings_of(item: Json, index: int) -> list[_Placing]:
    placings = []
    for place in item.get("prov") or []:
        xs, ys = (sorted(round(place["bbox"][side], 0) for side in axis) for axis in ("lr", "tb"))
        placings.append(_Placing(place["page_no"], (xs[0], ys[0], xs[1], ys[1]), index))
    return placings


def _lies_in(inner: _Placing, outer: _Placing) -> bool:
    return all(
        outer.box[n] <= inner.box[n] and inner.box[n + 2] <= outer.box[n + 2] for n in (0, 1)
    )


def _as_a_logo(placings: list[_Placing], taken: set[tuple[int, _Box]]) -> list[_Placing]:
    """Those of one image in which it is a logo. A cover may have it in a place of its own."""
    pages_of = defaultdict(set)
    for placing in placings:
        pages_of[placing.box].add(placing.page)
    usual = {box: pages for box, pages in pages_of.items() if len(pages) >= _LEAST_PAGES}
    times_on = Counter(placing.page for placing in placings)
    if all(_is_running(box, pages, times_on, taken) for box, pages in usual.items()):
        return [placing for placing in placings if placing.box in usual]
    return []


def _is_running(
    box: _Box, pages: set[int], times_on: Counter[int], taken: set[tuple[int, _Box]]
) -> bool:
    """Most pages from the first to the last have the image here, and none has it elsewhere.

    Nor has any of them another image here. `taken` has the page and box of every picture.
    """
    # A book has its logo in one place on the left pages, and in another on the right ones.
    step = 2 if len({page % 2 for page in pages}) == 1 else 1
    span = range(min(pages), max(pages) + 1, step)
    return 2 * len(pages) > len(span) and all(
        times_on[page] == (page in pages) == ((page, box) in taken) for page in span
    )
