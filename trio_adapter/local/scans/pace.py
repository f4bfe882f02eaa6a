"""Keeps OCR within the conversion's deadline."""

import statistics
import time
from itertools import pairwise

from trio_adapter.local.scans import tolerances


class Pace:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._began = seconds, time.monotonic()
        self._starts: list[float] = []

    def start_a_page(self) -> None:
        self._starts.append(time.monotonic())

    @property
    def deadline(self) -> float:
        """The time at which OCR must stop, so that the rest of the job still fits."""
        parsing = self._starts[0] - self._began  # Putting the pages together takes no longer.
        least, most = tolerances.SHARES_FOR_OCR
        usable = max(self._seconds - tolerances.LEAST_RESERVE, least * self._seconds)
        return self._began + min(usable - parsing, most * self._seconds)

    def has_time_for(self, pages_left: int) -> bool:
        """Before a page has been read, nothing says so."""
        taken = self._taken()
        return bool(taken) and _end_of(pages_left, taken) < self.deadline

    def is_hopeless(self, pages_left: int) -> bool:
        taken = self._taken()
        if len(taken) < tolerances.TRIAL_PAGES:
            return False
        # The first page also loads the engine.
        return _end_of(pages_left, taken[1:]) >= self._began + self._seconds

    def _taken(self) -> list[float]:
        return [end - start for start, end in pairwise(self._starts)]


def _end_of(pages_left: int, taken: list[float]) -> float:
    return time.monotonic() + pages_left * statistics.fmean(taken)
