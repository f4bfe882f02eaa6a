"""Any stretch of a text that can only be read from its start, as a deflated one can."""

import codecs
import time
from collections.abc import Callable, Iterator

from trio_adapter.spool.folders import Checkpoint
from trio_adapter.units import MIB

_MOST_CURSORS = 8
_MOST_READINGS = 24  # of the whole text; Docling's documents take about eight
_LEAST_ALLOWANCE = 256 * MIB


class OverLimit(Exception):
    """To go on would take more time or memory than one document may."""


class _Cursor:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks = codecs.iterdecode(chunks, "utf-8")
        self.held = ""
        self.start = 0  # of what is held


class Source:
    """Positions count characters.

    A read moves the nearest cursor behind it, so a reader that goes forward in several places
    at once soon has a cursor for each.
    """

    def __init__(
        self, from_start: Callable[[], Iterator[bytes]], size: int, checkpoint: Checkpoint
    ) -> None:
        self.size = size
        self._from_start = from_start
        self._checkpoint = checkpoint
        self._cursors: list[_Cursor] = []  # the last one used comes last
        self._allowance = _LEAST_ALLOWANCE + _MOST_READINGS * size

    def read(self, start: int, length: int) -> str:
        cursor = self._cursor_behind(start)
        while cursor.start + len(cursor.held) < start + length:
            if not (chunk := next(cursor.chunks, "")):
                break
            self.spend(len(chunk))
            passed = min(start - cursor.start, len(cursor.held))
            cursor.held = cursor.held[passed:] + chunk
            cursor.start += passed
        offset = start - cursor.start
        return cursor.held[offset : offset + length]

    def spend(self, characters: int) -> None:
        """Accounts for work, so that no order of reading can take quadratic time."""
        self._allowance -= characters
        if self._allowance < 0:
            raise OverLimit
        self._checkpoint()

    def _cursor_behind(self, position: int) -> _Cursor:
        if behind := [cursor for cursor in self._cursors if cursor.start <= position]:
            cursor = max(behind, key=lambda cursor: cursor.start)
            self._cursors.remove(cursor)
        else:
            cursor = _Cursor(self._from_start())
        self._cursors = [*self._cursors[1 - _MOST_CURSORS :], cursor]
        return cursor


def let_others_run() -> None:
    """Unasked, Python would make the event loop wait 5 ms for the GIL after each system call."""
    time.sleep(0)
