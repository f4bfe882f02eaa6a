"""A JSON text as Python values, of which only a few pages are in memory at a time.

The `json` module decodes whatever fits in a page. This code only steps over the brackets and
commas of what does not: a long array becomes a `LongList`, and a long string a `Stretch`.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from trio_adapter.bundle.long_json.source import Source, let_others_run
from trio_adapter.units import KIB, MIB

PAGE_LENGTH = 32 * KIB
LONGEST_STRING = 256 * KIB
_LONGEST_OBJECT = MIB  # not counting the lists and stretches that stay in the text
_PAGES_KEPT = 12

_decode = json.JSONDecoder().raw_decode
_AFTER_ELEMENT = re.compile(r"[ \t\r\n]*[,\]][ \t\r\n]*")
_INSIDE_STRING = re.compile(r'(?:[^"\\]++|\\.)*+')


class Page(NamedTuple):
    """Successive elements of an array, without the commas before and after them."""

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
    def __init__(self, values: "Values", stretch: Stretch, pages: list[Page], length: int) -> None:
        self.stretch = stretch
        self.pages = pages
        self._first_indexes = [page.first_index for page in pages]
        self._values = values
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        for page in self.pages:
            yield from self._values.kept(page)

    def __getitem__(self, index: int) -> Any:
        page = self.page_of(index)
        return self._values.kept(page)[index - page.first_index]

    def __reduce__(self) -> tuple[type[Stretch], tuple[int, int]]:
        """Inside an edit, it stands for its own text."""
        return Stretch, (self.stretch.start, self.stretch.end)

    def page_of(self, index: int) -> Page:
        return self.pages[max(bisect_right(self._first_indexes, index) - 1, 0)]


class Values:
    """Reads the whole text once, to find its pages. Raises `ValueError` unless it is JSON."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._kept: dict[Page, list[Any]] = {}  # the last one used comes last
        self._long_values: dict[int, tuple[LongList | Stretch, int]] = {}  # with their ends
        self._left_in_text = 0
        if len(text := source.read(0, PAGE_LENGTH)) < PAGE_LENGTH:
            self.root, end = json.loads(text), len(text)
        else:
            self.root, end = self._value(self._next_mark(0)[1])
        if self._next_mark(end)[0]:
            raise ValueError
        self.root_page = Page(0, end)

    def kept(self, page: Page) -> list[Any]:
        """The page's elements, shared with other readers and so not to be changed."""
        elements = self._kept[page] = self._kept.pop(page, []) or self.load(page)
        if len(self._kept) > _PAGES_KEPT:
            del self._kept[next(iter(self._kept))]
        return elements

    def load(self, page: Page) -> list[Any]:
        let_others_run()
        self.source.spend(PAGE_LENGTH)
        if page.is_one_long_value:
            return [self._value(page.start)[0]]
        return list(json.loads(f"[{self.source.read(page.start, page.end - page.start)}]"))

    def _value(self, start: int) -> tuple[Any, int]:
        """The value that starts here, and its end."""
        if start not in self._long_values:
            mark = self.source.read(start, 1)
            read = self._object if mark == "{" else self._array if mark == "[" else self._scalar
            value, end = read(start)
            if not isinstance(value, LongList | Stretch):
                return value, end
            self._long_values[start] = value, end
        value, end = self._long_values[start]
        self._left_in_text += end - start
        return value, end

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
        pages, length, left_before = [], 0, self._left_in_text
        elements: list[Any] = []
        mark, position = self._next_mark(start + 1)
        while mark != "]":
            let_others_run()
            elements, used = _whole_elements(self.source.read(position, PAGE_LENGTH))
            end = position + used if elements else self._value(position)[1]
            pages.append(Page(position, end, length, is_one_long_value=not elements))
            length += len(elements) or 1
            mark, position = self._next_entry(end, closer="]")
        self._left_in_text = left_before
        if length == len(elements):
            return elements, position + 1
        return LongList(self, Stretch(start, position + 1), pages, length), position + 1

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


def _whole_elements(text: str) -> tuple[list[Any], int]:
    """The elements of an array with which the text starts, and the length that they take."""
    elements, used, position = [], 0, 0
    with suppress(ValueError):
        while True:
            element, end = _decode(text, position)
            # Without what follows it, a number might have been cut short.
            if not (after := _AFTER_ELEMENT.match(text, end)):
                break
            elements.append(element)
            used, position = end, after.end()
            if "]" in after[0]:
                break
    return elements, used
