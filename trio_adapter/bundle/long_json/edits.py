"""Changes to the values of a long JSON text, kept packed until the text is written."""

import io
import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from trio_adapter.bundle.long_json.source import OverLimit
from trio_adapter.bundle.long_json.values import LongList, Page
from trio_adapter.units import KIB, MIB

_MOST_LOOSE = 512 * KIB
_MOST_PACKED = 8 * MIB
_MOST_FOR_A_PAGE = 2 * MIB  # unpacked, since a page's edits are made all at once

DELETE = ...  # as the new value of a member
Path = tuple[Any, ...]
Action = Literal["update", "insert_first", "insert_after", "remove"]
Edit = tuple[Path, Action, Any]  # A class would take several times as long to pickle.


class Spot(NamedTuple):
    """Where a value is: its page, and the indexes and keys that lead from there to it."""

    page: Page
    path: Path

    def member(self, key: str) -> "Spot":
        return Spot(self.page, (*self.path, key))

    def element(self, array: list[Any] | LongList, index: int) -> "Spot":
        """`array` is the value at this spot."""
        if isinstance(array, LongList):
            page = array.page_of(index)
            return Spot(page, (index - page.first_index,))
        return Spot(self.page, (*self.path, index))


class Edits:
    """Indexes are always those of the text as it was read, and readers never see an edit."""

    def __init__(self) -> None:
        self._loose: dict[Page | str, bytearray] = defaultdict(bytearray)
        self._packed: dict[Page | str, list[bytes]] = defaultdict(list)
        self._loose_size = self._packed_size = 0
        self.pages: dict[Page, int] = defaultdict(int)  # with the size of their edits
        self.appended: dict[str, int] = defaultdict(int)  # how many, by the root's key

    def __bool__(self) -> bool:
        return bool(self.pages or self.appended)

    def update(self, spot: Spot, **members: Any) -> None:
        self._edit(spot, "update", members)

    def insert_after(self, spot: Spot, element: Any) -> None:
        """It follows all that was inserted there before. Index -1 is the start of the array."""
        self._edit(spot, "insert_after", element)

    def insert_first(self, spot: Spot, element: Any) -> None:
        """The same, but it precedes all that `insert_after` puts there."""
        self._edit(spot, "insert_first", element)

    def remove(self, spot: Spot) -> None:
        self._edit(spot, "remove", None)

    def append(self, key: str, element: Any) -> None:
        """To an array that is a member of the root."""
        self.appended[key] += 1
        self._keep(key, element)

    def of(self, where: Page | str) -> Iterator[Any]:
        """The edits of a page, or the elements appended under a key."""
        for block in self._packed.get(where, []):
            yield from _unpickled(zlib.decompress(block))
        yield from _unpickled(bytes(self._loose.get(where, b"")))

    def _edit(self, spot: Spot, action: Action, argument: Any) -> None:
        self.pages[spot.page] += self._keep(spot.page, (spot.path, action, argument))
        if self.pages[spot.page] > _MOST_FOR_A_PAGE:
            raise OverLimit

    def _keep(self, where: Page | str, entry: Any) -> int:
        pickled = pickle.dumps(entry)
        self._loose[where] += pickled
        self._loose_size += len(pickled)
        if self._loose_size > _MOST_LOOSE:
            self._pack()
        return len(pickled)

    def _pack(self) -> None:
        for where, entries in self._loose.items():
            self._packed[where].append(zlib.compress(entries, 1))
            self._packed_size += len(self._packed[where][-1])
        self._loose.clear()
        self._loose_size = 0
        if self._packed_size > _MOST_PACKED:
            raise OverLimit


def _unpickled(entries: bytes) -> Iterator[Any]:
    """These bytes come from `_keep` alone, never from outside."""
    file = io.BytesIO(entries)
    while file.tell() < len(entries):
        yield pickle.load(file)
