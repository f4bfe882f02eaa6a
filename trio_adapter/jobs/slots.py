"""A slot is the right to a share of the spool."""

import trio

from trio_adapter import errors, metrics
from trio_adapter.deadlines import deadline

MOST_WAITERS = 64


class Slots:
    def __init__(self, count: int) -> None:
        self._count = count
        # A released slot goes straight to the longest waiter, so nobody can jump the queue.
        self._free = trio.Semaphore(count, max_value=count)
        metrics.SLOTS.set(count)

    @property
    def taken(self) -> int:
        return self._count - self._free.value

    async def acquire(self, patience: float) -> None:
        if self._free.value:
            self._free.acquire_nowait()
        else:
            await self._wait(patience)
        metrics.SLOTS_TAKEN.set(self.taken)

    def release(self) -> None:
        self._free.release()
        metrics.SLOTS_TAKEN.set(self.taken)

    async def _wait(self, patience: float) -> None:
        waiters = self._free.statistics().tasks_waiting
        if not patience or waiters >= max(MOST_WAITERS, self._count):
            raise errors.Full
        due = trio.current_time() + patience
        with deadline(due, errors.Full), metrics.WAITING.track_inprogress():
            await self._free.acquire()
