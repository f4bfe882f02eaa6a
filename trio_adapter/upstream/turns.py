"""The queue in front of Docling. Turns go in the order in which the jobs were accepted."""

from bisect import insort
from dataclasses import dataclass, field
from typing import Self

import trio

from trio_adapter import metrics


@dataclass(frozen=True)
class Turns:
    count: int
    taken: set["Turn"] = field(default_factory=set)
    waiting: list["Turn"] = field(default_factory=list)


class Turn:
    """One job's right to be at Docling. It passes on when the last `with` block on it ends."""

    def __init__(self, turns: Turns, number: int) -> None:
        self.had_company = self._is_alone = False
        self._turns, self._number, self._users = turns, number, 0
        self._parked = trio.lowlevel.ParkingLot()

    def __enter__(self) -> Self:
        self._users += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._users -= 1
        if not self._users:
            self._turns.taken.discard(self)
            self._wake_the_first()

    async def take(self, *, alone: bool) -> None:
        """A job keeps the turn that it has, and queues again only to have Docling to itself."""
        taken, waiting = self._turns.taken, self._turns.waiting
        if self in taken and alone == self._is_alone:
            return
        taken.discard(self)
        self._is_alone = alone
        insort(waiting, self, key=lambda turn: turn._number)
        try:
            self._wake_the_first()
            await trio.lowlevel.checkpoint()  # lets a job that was accepted just before it join
            while not (self is waiting[0] and self._has_room()):
                await self._parked.park()
            taken.add(self)
            for turn in taken:
                turn.had_company |= len(taken) > 1
        finally:
            waiting.remove(self)
            self._wake_the_first()

    def forget_past_company(self) -> None:
        self.had_company = len(self._turns.taken) > 1

    def _has_room(self) -> bool:
        taken = self._turns.taken
        return len(taken) < (1 if any(t._is_alone for t in {self, *taken}) else self._turns.count)

    def _wake_the_first(self) -> None:
        metrics.TURNS_TAKEN.set(len(self._turns.taken))
        if self._turns.waiting:
            self._turns.waiting[0]._parked.unpark()
