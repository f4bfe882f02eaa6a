"""The queue in front of Docling: first come, first served."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import trio

from trio_adapter import metrics


class Turn:
    """The right to occupy Docling until `deadline`. It passes on when its last holder lets go."""

    def __init__(self, deadline: float, nursery: trio.Nursery, pass_on: Callable[[], None]) -> None:
        self.deadline = deadline
        self._nursery = nursery
        self._pass_on = pass_on
        self._holders = 1

    def keep_for(self, errand: Callable[[], Awaitable[None]]) -> trio.CancelScope:
        """Run `errand` beyond the reach of the job's cancellation, holding the turn meanwhile.

        The turn's deadline, a shutdown and the returned scope each end it.
        """
        scope = trio.CancelScope(deadline=self.deadline)

        async def run() -> None:
            try:
                with scope:
                    await errand()
            finally:
                self.let_go()

        self._nursery.start_soon(run, name="errand")
        self._holders += 1
        return scope

    def let_go(self) -> None:
        self._holders -= 1
        if self._holders == 0:
            self._pass_on()


class Turns:
    def __init__(self, count: int, seconds: float, nursery: trio.Nursery) -> None:
        self._free = trio.Semaphore(count, max_value=count)  # wakes waiters in order of arrival
        self._seconds = seconds
        self._nursery = nursery
        self._queue: list[str] = []

    def position(self, task_id: str) -> int | None:
        """1 for the job that is next, None for one that is not waiting."""
        return self._queue.index(task_id) + 1 if task_id in self._queue else None

    @asynccontextmanager
    async def take(self, task_id: str) -> AsyncIterator[Turn]:
        self._queue.append(task_id)
        try:
            await self._free.acquire()
        finally:
            self._queue.remove(task_id)
        metrics.TURNS_TAKEN.inc()
        turn = Turn(trio.current_time() + self._seconds, self._nursery, self._pass_on)
        try:
            yield turn
        finally:
            turn.let_go()

    def _pass_on(self) -> None:
        metrics.TURNS_TAKEN.dec()
        self._free.release()
