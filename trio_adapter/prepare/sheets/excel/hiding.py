"""Tells rows and columns that were hidden by hand from those that a click brings back."""

from collections.abc import Iterable
from itertools import groupby

from trio_adapter.prepare.office.markup import Element, as_integer
from trio_adapter.prepare.sheets.excel.references import area_of
from trio_adapter.prepare.sheets.limits import LAST_ROW

YES = {"1", "true"}
_DEEPEST_OUTLINE = 7


class Lines:
    """The rows of a sheet, or its columns."""

    def __init__(self, size: str) -> None:
        self._size = size  # the attribute for it
        self._hidden: set[int] = set()
        self._levels: dict[int, int] = {}  # in an outline

    def note(self, line: Element, numbers: Iterable[int]) -> None:
        size = line.get(self._size)
        if line.get("hidden") in YES or (size and not size.strip("0.")):
            self._hidden.update(numbers)
        if level := as_integer(line.get("outlineLevel")):
            self._levels.update(dict.fromkeys(numbers, level))

    def hidden_by_hand(self, filtered: Iterable[range] = ()) -> set[int]:
        """A group of an outline is collapsed if all of it is hidden."""
        hidden = set(self._hidden)
        for level in range(1, _DEEPEST_OUTLINE + 1):
            members = sorted(number for number, own in self._levels.items() if own >= level)
            for _, run in groupby(enumerate(members), key=lambda each: each[1] - each[0]):
                if (group := {number for _, number in run}) <= self._hidden:
                    hidden -= group
        for rows in filtered:
            hidden = {number for number in hidden if number not in rows}
        return hidden


def filtered_rows(auto_filter: Element) -> range:
    """None if the filter only shows its buttons."""
    area = area_of(auto_filter.get("ref"))
    is_active = any(len(column) for column in auto_filter.iterfind("{*}filterColumn"))
    if not (area and is_active):
        return range(0)
    names_only_the_header = area.top == area.bottom
    return range(area.top + 1, (LAST_ROW if names_only_the_header else area.bottom) + 1)
