"""Writes a long JSON text with its edits. An element without any is copied as it stands."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from trio_adapter.bundle.long_json.edits import DELETE, Edit, Edits
from trio_adapter.bundle.long_json.values import PAGE_LENGTH, LongList, Page, Stretch, Values
from trio_adapter.tuning import BUNDLE_CHUNK

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def write(values: Values, edits: Edits) -> Iterator[bytes]:
    """In chunks that are never empty. The root must be an object."""
    chunk = bytearray()
    for text in _Writer(values, edits).root():
        # Only a lone surrogate has no UTF-8, and Python's escape for it is also JSON's.
        chunk += text.encode(errors="backslashreplace")
        if len(chunk) >= BUNDLE_CHUNK:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)


class _Writer:
    def __init__(self, values: Values, edits: Edits) -> None:
        self._values = values
        self._edits = edits
        self._edited_starts = sorted(page.start for page in edits.pages)

    def root(self) -> Iterator[str]:
        [root] = _edited([_copy(self._values.root)], self._edits.of(self._values.root_page))
        members = {key: self._value(value) for key, value in root.items()}
        for key in self._edits.appended:
            new = map(self._value, self._edits.of(key))
            members[key] = _joined("[]", chain(self._elements(root.get(key, [])), new))
        return _object(members)

    def _value(self, value: Any) -> Iterator[str]:
        try:
            yield _encode(value)
        except TypeError:  # It is, or holds, something that stays in the text.
            if isinstance(value, Stretch):
                yield from self._unchanged(value)
            elif isinstance(value, dict):
                yield from _object({key: self._value(each) for key, each in value.items()})
            else:
                yield from _joined("[]", self._elements(value))

    def _elements(self, array: list[Any] | LongList) -> Iterator[Iterable[str]]:
        """One or several at a time."""
        if isinstance(array, list):
            yield from map(self._value, array)
            return
        for page in array.pages:
            if not self._has_edits(page):
                yield self._unchanged(page)
            elif page.is_one_long_value:
                yield from map(
                    self._value, _edited([self._values.load(page)], self._edits.of(page))
                )
            elif texts := _edited_texts(array.element_texts(page), list(self._edits.of(page))):
                yield [",".join(texts)]

    def _has_edits(self, page: Page) -> bool:
        """Its own, or those of a page within it."""
        starts = self._edited_starts
        return bisect_left(starts, page.start) < bisect_left(starts, page.end)

    def _unchanged(self, part: Page | Stretch) -> Iterator[str]:
        for start in range(part.start, part.end, PAGE_LENGTH):
            yield self._values.source.read(start, min(PAGE_LENGTH, part.end - start))


def _edited_texts(elements: list[Any], edits: list[Edit]) -> list[str]:
    """Decodes only the elements that change. New and changed ones are never strings."""
    for index in {path[0] for path, action, _ in edits if action == "update" or len(path) > 1}:
        elements[index] = json.loads(elements[index])
    return [each if isinstance(each, str) else _encode(each) for each in _edited(elements, edits)]


def _edited(elements: list[Any], edits: Iterable[Edit]) -> list[Any]:
    # Insertions and removals wait until the end, because they shift the indexes.
    arrays: dict[int, list[Any]] = {}
    insertions: dict[tuple[int, int], list[Any]] = defaultdict(list)
    removals = set()
    for (*steps, last), action, argument in sorted(edits, key=lambda e: e[1] != "insert_first"):
        holder: Any = elements
        for step in steps:
            holder = holder.setdefault(step, []) if isinstance(holder, dict) else holder[step]
        if action == "update":
            _update(holder[last], argument)
            continue
        arrays[id(holder)] = holder
        if action == "remove":
            removals.add((id(holder), last))
        else:
            insertions[id(holder), last].append(argument)
    for identity, index in sorted({*insertions, *removals}, reverse=True):
        start = index if (identity, index) in removals else index + 1
        arrays[identity][start : index + 1] = insertions[identity, index]
    return elements


def _update(target: dict[str, Any], members: dict[str, Any]) -> None:
    for key, value in members.items():
        if value is DELETE:
            target.pop(key, None)
        else:
            target[key] = value


def _copy(value: Any) -> Any:
    """Deep, as far as the value is in memory."""
    if isinstance(value, dict):
        return {key: _copy(each) for key, each in value.items()}
    return [_copy(each) for each in value] if isinstance(value, list) else value


def _object(members: dict[str, Iterator[str]]) -> Iterator[str]:
    return _joined("{}", (chain([_encode(key), ":"], text) for key, text in members.items()))


def _joined(brackets: str, entries: Iterable[Iterable[str]]) -> Iterator[str]:
    yield brackets[0]
    for number, entry in enumerate(entries):
        if number:
            yield ","
        yield from entry
    yield brackets[1]
