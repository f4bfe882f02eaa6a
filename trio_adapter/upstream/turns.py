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
        self._turns = turns
        self.number = number
        self._users = 0
        self._is_alone = False
        self._parked = trio.lowlevel.ParkingLot()

    def __enter__(self) -> Self:
        self._users += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._users -= 1
        if not self._users:
            self.pass_on()

    @property
    def is_taken(self) -> bool:
        return self in self._turns.taken

    def pass_on(self) -> None:
        self._turns.taken.discard(self)
        self._wake_the_first()

    async def take(self, *, alone: bool) -> None:
        """A job keeps the turn that it has, and queues again only to have Docling to itself."""
        taken, waiting = self._turns.taken, self._turns.waiting
        if self in taken and alone == self._is_alone:
            return
        taken.discard(self)
        self._is_alone = alone
        insort(waiting, self, key=lambda turn: turn.number)
        try:
            self._wake_the_first()
            await trio.lowlevel.checkpoint()  # lets a job that was accepted just before it join
            while not (self is waiting[0] and self._has_room()):
                await self._parked.park()
            taken.add(self)
        finally:
            waiting.remove(self)
            self._wake_the_first()

    def _has_room(self) -> bool:
        taken = self._turns.taken
        one_goes_alone = any(turn._is_alone for turn in {self, *taken})
        return len(taken) < (1 if one_goes_alone else self._turns.count)

    def _wake_the_first(self) -> None:
        metrics.TURNS_TAKEN.set(len(self._turns.taken))
        if self._turns.waiting:
            self._turns.waiting[0]._parked.unpark()
