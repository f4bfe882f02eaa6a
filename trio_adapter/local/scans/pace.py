"""Keeps OCR within the conversion's deadline."""

import statistics
import time
from itertools import pairwise

from trio_adapter.local.scans import tolerances


class Pace:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._began = seconds, time.monotonic()
        self._starts: list[float] = []

    def start_a_page(self, pages_left: int) -> float:
        """Returns the time at which OCR must stop, so that the rest of the job still fits."""
        self._starts.append(time.monotonic())
        parsing = self._starts[0] - self._began  # Putting the pages together takes no longer.
        rest = tolerances.LEAST_RESERVE + parsing + tolerances.RESERVE_FOR_A_PAGE * pages_left
        least, most = tolerances.SHARES_FOR_OCR
        usable = min(max(self._seconds - rest, least * self._seconds), most * self._seconds)
        return self._began + usable

    def allows(self, pages_left: int) -> bool:
        """Whether they can all be read, to judge by those that have been."""
        taken = [end - start for start, end in pairwise(self._starts)]
        if len(taken) < tolerances.TRIAL_PAGES:
            return True
        usual = statistics.fmean(taken[1:])  # The first page also loads the engine.
        return time.monotonic() + pages_left * usual < self._began + self._seconds
