"""Keeps a crowd that loops on `/health` or `/metrics` from taking the jobs' time."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import trio

T = TypeVar("T")

# Several times what a request costs, so such a crowd gets a small share of the event loop.
REST_PER_REQUEST = 0.004


class SharedAnswer(Generic[T]):
    """All who ask at once get one answer, worked out after they asked. Then it rests."""

    _answer: T

    def __init__(self, work_out: Callable[[], Awaitable[T]]) -> None:
        self._work_out = work_out
        self._turn = trio.StrictFIFOLock()
        self._asked = self._answered = 0  # how many requests have come, and been answered
        self._rests_until = 0.0

    async def get(self) -> T:
        self._asked += 1
        number = self._asked
        async with self._turn:
            if number > self._answered:
                await trio.sleep_until(self._rests_until)
                began, asked = trio.current_time(), self._asked
                self._answer = await self._work_out()
                self._rests_until = began + (asked - self._answered) * REST_PER_REQUEST
                self._answered = asked
            return self._answer
