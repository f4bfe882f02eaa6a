"""A JSON text as Python values, of which only a few pages are in memory at a time.

The `json` module decodes whatever fits in a page. This code only steps over the brackets and
commas of what does not: a long array becomes a `LongList`, and a long string a `Stretch`.
"""

import json
import re
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from trio_adapter.bundle.long_json.source import OverLimit, Source, let_others_run
from trio_adapter.units import KIB, MIB

PAGE_LENGTH = 32 * KIB
# A page's last element may reach this many pages far. Taking it apart is much slower than decoding.
_PAGES_AHEAD = 8
LONGEST_STRING = 256 * KIB
_LONGEST_OBJECT = MIB  # not counting the lists and stretches that stay in the text
_PAGES_KEPT = 8
# Long lists may together have so many elements, and one more for each so many characters.
_LEAST_ELEMENTS, _LEAST_LENGTH_PER_ELEMENT = 1_000_000, 80

_decode = json.JSONDecoder().raw_decode
_AFTER_ELEMENT = re.compile(r"[ \t\r\n]*([,\]])[ \t\r\n]*")
_INSIDE_STRING = re.compile(r'(?:[^"\\]++|\\.)*+')


class Page(NamedTuple):
    """Successive elements of an array, from the first one's start to the last one's end."""

    start: int
    end: int
    first_index: int = 0
    is_one_long_value: bool = False


@dataclass(frozen=True)
class Stretch:
    """A value that stays in the text. It can be copied, but only its opening can be read."""

    start: int
    end: int
    opening: str = ""


class LongList:
    """It costs three bytes an element: where in its page it starts, and whether it is plain."""

    def __init__(self, values: "Values", start: int) -> None:
        self.start = self.end = start
        self.pages: list[Page] = []
        self.is_plain = bytearray()
        self._offsets = array("H")
        self._first_indexes: list[int] = []
        # A cycle would keep all of this in memory until a full garbage collection.
        self._values = weakref.proxy(values)

    def add_page(self, page: Page, offsets: list[int], is_plain: Iterable[bool]) -> None:
        self.pages.append(page)
        self._first_indexes.append(page.first_index)
        self._offsets.extend(offsets)
        self.is_plain.extend(is_plain)

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[Any]:
        for page in self.pages:
            content = self._values.kept(page)
            yield from [content] if page.is_one_long_value else json.loads(f"[{content}]")

    def __getitem__(self, index: int) -> Any:
        offset, page = self._offsets[index], self.page_of(index)
        content = self._values.kept(page)
        return content if page.is_one_long_value else _decode(content, offset)[0]

    def __reduce__(self) -> tuple[type[Stretch], tuple[int, int]]:
        """Inside an edit, it stands for its own text."""
        return Stretch, (self.start, self.end)

    def page_of(self, index: int) -> Page:
        return self.pages[max(bisect_right(self._first_indexes, index) - 1, 0)]

    def element_texts(self, page: Page) -> list[str]:
        """Of a page that is not one long value."""
        following = bisect_right(self._first_indexes, page.first_index)
        end = self._first_indexes[following] if following < len(self.pages) else len(self)
        text, offsets = self._values.load(page), self._offsets[page.first_index : end]
        return [text[a:b].rstrip(", \t\r\n") for a, b in pairwise([*offsets, len(text)])]


class Values:
    """Reads the whole text once, to find its pages. Raises `ValueError` unless it is JSON.

    What `is_plain` says of a long list's elements is kept, to save decoding them again.
    """

    def __init__(self, source: Source, is_plain: Callable[[Any], bool]) -> None:
        self.source = source
        self._is_plain = is_plain
        self._kept: dict[Page, Any] = {}  # the last one used comes last
        self._long_values: dict[int, LongList | Stretch] = {}
        self._left_in_text = 0
        self._elements_left = _LEAST_ELEMENTS + source.size // _LEAST_LENGTH_PER_ELEMENT
        if len(text := source.read(0, PAGE_LENGTH)) < PAGE_LENGTH:
            self.root, end = json.loads(text), len(text)
        else:
            self.root, end = self._value(self._next_mark(0)[1])
        if self._next_mark(end)[0]:
            raise ValueError
        self.root_page = Page(0, end)

    def kept(self, page: Page) -> Any:
        """Like `load`, but shared with other readers and so not to be changed."""
        content = self._kept[page] = self._kept.pop(page, None) or self.load(page)
        if len(self._kept) > _PAGES_KEPT:
            del self._kept[next(iter(self._kept))]
        return content

    def load(self, page: Page) -> Any:
        """The page's one long value, or else its text."""
        let_others_run()
        self.source.spend(PAGE_LENGTH)
        if page.is_one_long_value:
            return self._value(page.start)[0]
        return self.source.read(page.start, page.end - page.start)

    def _value(self, start: int) -> tuple[Any, int]:
        """The value that starts here, and its end."""
        if start not in self._long_values:
            mark = self.source.read(start, 1)
            read = self._object if mark == "{" else self._array if mark == "[" else self._scalar
            value, end = read(start)
            if not isinstance(value, LongList | Stretch):
                return value, end
            self._long_values[start] = value
        long_value = self._long_values[start]
        self._left_in_text += long_value.end - start
        return long_value, long_value.end

    def _scalar(self, start: int) -> tuple[Any, int]:
        for length in (KIB, LONGEST_STRING):
            with suppress(ValueError):
                value, end = _decode(self.source.read(start, length))
                return value, start + end
        if not (opening := self.source.read(start, 128)).startswith('"'):
            raise ValueError
        end = start + 1
        while (inside := _INSIDE_STRING.match(self.source.read(end, PAGE_LENGTH))) and inside[0]:
            end += inside.end()
        if self.source.read(end, 1) != '"':
            raise ValueError
        return Stretch(start, end + 1, opening[1:]), end + 1

    def _object(self, start: int) -> tuple[dict[str, Any] | Stretch, int]:
        members, left_before, is_too_long = {}, self._left_in_text, False
        mark, position = self._next_mark(start + 1)
        while mark != "}":
            key, position = self._scalar(position)
            mark, position = self._next_mark(position)
            if mark != ":" or not isinstance(key, str):
                raise ValueError
            value, position = self._value(self._next_mark(position + 1)[1])
            is_too_long |= position - start - (self._left_in_text - left_before) > _LONGEST_OBJECT
            if not is_too_long:
                members[key] = value
            mark, position = self._next_entry(position, closer="}")
        if is_too_long:
            self._left_in_text = left_before
        return Stretch(start, position + 1) if is_too_long else members, position + 1

    def _array(self, start: int) -> tuple[list[Any] | LongList, int]:
        long_list, left_before = LongList(self, start), self._left_in_text
        whole, reach = "", _PAGES_AHEAD * PAGE_LENGTH
        mark, position = self._next_mark(start + 1)
        while mark != "]":
            let_others_run()
            whole, offsets, is_plain = self._whole_elements(position, reach)
            end = position + len(whole)
            if not whole:
                value, end = self._value(position)
                offsets, is_plain = [0], [self._is_plain(value)]
            # After an element that was out of reach, the next is likely to be so too.
            reach = PAGE_LENGTH * (
                _PAGES_AHEAD if end - position < _PAGES_AHEAD * PAGE_LENGTH else 1
            )
            page = Page(position, end, len(long_list), is_one_long_value=not whole)
            long_list.add_page(page, offsets, is_plain)
            if len(long_list) > self._elements_left:
                raise OverLimit
            mark, position = self._next_entry(end, closer="]")
        self._left_in_text = left_before
        long_list.end = position + 1
        if not long_list.pages or (0 < len(whole) <= PAGE_LENGTH and len(long_list.pages) == 1):
            return json.loads(f"[{whole}]"), long_list.end
        self._elements_left -= len(long_list)
        return long_list, long_list.end

    def _whole_elements(self, start: int, reach: int) -> tuple[str, list[int], list[bool]]:
        """The text of the elements that start within a page, their offsets, and which are plain."""
        text = self.source.read(start, reach)
        offsets, is_plain, used, position = [], [], 0, 0
        with suppress(ValueError):
            while position < PAGE_LENGTH:
                element, end = _decode(text, position)
                # Without what follows it, a number might have been cut short.
                if not (after := _AFTER_ELEMENT.match(text, end)):
                    break
                offsets.append(position)
                is_plain.append(self._is_plain(element))
                used, position = end, after.end()
                if after[1] == "]":
                    break
        return text[:used], offsets, is_plain

    def _next_entry(self, position: int, closer: str) -> tuple[str, int]:
        """After a value: the first mark of the next one, or the closing bracket."""
        mark, position = self._next_mark(position)
        if mark == closer:
            return mark, position
        following = self._next_mark(position + 1)
        if mark != "," or following[0] == closer:
            raise ValueError
        return following

    def _next_mark(self, position: int) -> tuple[str, int]:
        """The first character that is no white space, and its position. At the end it is empty."""
        while text := self.source.read(position, 256):
            rest = text.lstrip(" \t\r\n")
            position += len(text) - len(rest)
            if rest:
                return rest[0], position
        return "", position
