"""Admission: a slot is the right to a share of the spool."""

import trio

from trio_adapter import errors, metrics

WAITING_ROOM = 64


class Slots:
    def __init__(self, count: int) -> None:
        self._count = count
        # A released slot goes straight to the longest waiter, so nobody can jump the queue.
        self._free = trio.Semaphore(count, max_value=count)
        self._waits: set[trio.CancelScope] = set()
        self._closed = False
        metrics.SLOTS.set(count)

    @property
    def taken(self) -> int:
        return self._count - self._free.value

    async def acquire(self, patience: float) -> None:
        try:
            self._free.acquire_nowait()
        except trio.WouldBlock:
            if not await self._wait(patience):
                raise (errors.ShuttingDown if self._closed else errors.Full) from None
        metrics.SLOTS_TAKEN.set(self.taken)

    def release(self) -> None:
        self._free.release()
        metrics.SLOTS_TAKEN.set(self.taken)

    def close(self) -> None:
        """Send the waiters away."""
        self._closed = True
        for wait in self._waits:
            wait.cancel()

    async def _wait(self, patience: float) -> bool:
        if not patience or self._closed or len(self._waits) >= max(WAITING_ROOM, self._count):
            return False
        with trio.move_on_after(patience) as wait, metrics.WAITING.track_inprogress():
            self._waits.add(wait)
            try:
                await self._free.acquire()
            finally:
                self._waits.remove(wait)
        return not wait.cancelled_caught
