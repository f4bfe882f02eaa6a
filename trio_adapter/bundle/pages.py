"""Finds the pages of a PDF or an image that stand in Docling's JSON with no item on them."""

import re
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
        self._with_items: set[int] = set()

    @property
    def empty(self) -> tuple[int, ...]:
        return tuple(sorted(self._listed - self._with_items))

    def watch(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Passes the JSON through. Its origin stands in the first chunk, before any item."""
        is_paged, tail = None, b""
        for chunk in chunks:
            if is_paged is None:
                # What a vision model has read has no origin, and is always a PDF or an image.
                is_paged = not _OTHER_ORIGIN.search(chunk)
            if is_paged:
                self._note(text := tail + chunk)
                tail = text[-_LONGEST_MATCH:]
            yield chunk

    def _note(self, text: bytes) -> None:
        for digits, follower in set(_PAGE_NUMBER.findall(text)):
            if (number := int(digits)) <= MOST_PAGES:
                (self._listed if follower == b"}" else self._with_items).add(number)
