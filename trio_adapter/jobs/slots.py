"""A slot is the right to a share of the spool."""

import trio

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.deadlines import deadline
from trio_adapter.jobs.reports import Observer

MOST_WAITERS = 64


class Slots:
    def __init__(self, count: int, observer: Observer) -> None:
        self._count = count
        self._observer = observer
        # A released slot goes straight to the longest waiter, so nobody can jump the queue.
        self._free = trio.Semaphore(count, max_value=count)
        metrics.SLOTS.set(count)

    @property
    def taken(self) -> int:
        return self._count - self._free.value

    @property
    def are_all_taken(self) -> bool:
        return not self._free.value

    async def acquire(self, patience: float) -> None:
        with self._observer.asking_for_a_slot():
            if self._free.value:
                self._free.acquire_nowait()
            else:
                await self._wait(patience)

    def release(self) -> None:
        self._free.release()
        self._observer.released_a_slot()

    async def _wait(self, patience: float) -> None:
        waiters = self._free.statistics().tasks_waiting
        if not patience or waiters >= max(MOST_WAITERS, self._count):
            raise errors.Full
        due = trio.current_time() + patience
        with deadline(due, errors.Full), metrics.WAITING.track_inprogress():
            await self._free.acquire()
