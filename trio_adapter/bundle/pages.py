"""Finds the pages of a PDF or an image that stand in Docling's JSON with no item on them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

MOST_PAGES = 100_000  # bounds the memory. Later pages are not looked at.

# Inside a JSON string every quote is escaped, so these match keys and never text.
_OTHER_ORIGIN = re.compile(
    rb'"mimetype"\s{0,64}:\s{0,64}"(?!application\\?/pdf"|image\\?/)[^"]{1,256}"'
    rb'\s{0,64},\s{0,64}"binary_hash"'
)
# Docling writes the number last in an entry of `pages`, and before the box in an item's place.
_PAGE_NUMBER = re.compile(rb'"page_no"\s{0,64}:\s{0,64}(\d{1,9})\s{0,64}([,}])')
_LONGEST_MATCH = 512


class Pages:
    """An empty sheet or slide is no unread page, so other formats are not searched."""

    def __init__(self) -> None:
        self._listed: set[int] = set()
        self._items_on: Counter[int] = Counter()

    def empty(self, left_out: Iterable[int] = ()) -> tuple[int, ...]:
        """`left_out` has the page of each item that no longer counts."""
        return tuple(sorted(self._listed.difference(self._items_on - Counter(left_out))))

    def watch(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Passes the JSON through. Its origin stands in the first chunk, before any item."""
        is_paged, tail = None, b""
        for chunk in chunks:
            if is_paged is None:
                # Without an origin it is what a vision model has read, or has no pages, as LaTeX.
                is_paged = not _OTHER_ORIGIN.search(chunk)
            if is_paged:
                self._note(text := tail + chunk, known=tail)
                tail = text[-_LONGEST_MATCH:]
            yield chunk

    def _note(self, text: bytes, known: bytes) -> None:
        found = Counter(_PAGE_NUMBER.findall(text)) - Counter(_PAGE_NUMBER.findall(known))
        for (digits, follower), times in found.items():
            if (number := int(digits)) > MOST_PAGES:
                continue
            if follower == b"}":
                self._listed.add(number)
            else:
                self._items_on[number] += times
