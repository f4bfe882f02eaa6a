"""The queue in front of Docling. Turns go in the order in which the jobs were accepted."""

from bisect import insort
from dataclasses import dataclass, field

import trio

from trio_adapter import errors, metrics
from trio_adapter.upstream.protocol import Conversion


@dataclass(eq=False)
class _Waiter:
    conversion: Conversion
    since: float = field(default_factory=trio.current_time)
    parked: trio.lowlevel.ParkingLot = field(default_factory=trio.lowlevel.ParkingLot)
    refusal: type[errors.Failure] | None = None


class Turns:
    """A waiter is only woken, and takes its turn itself.

    So a job that gives its turn back and asks again in the same step keeps its place.
    """

    def __init__(self, count: int) -> None:
        self.is_paused = False
        self._count = count
        self._holders: set[Conversion] = set()
        self._waiters: list[_Waiter] = []

    @property
    def is_in_use(self) -> bool:
        return bool(self._holders)

    async def take(self, conversion: Conversion) -> None:
        waiter = _Waiter(conversion)
        insort(self._waiters, waiter, key=lambda each: each.conversion.number)
        try:
            await trio.lowlevel.checkpoint()  # lets a job that was accepted just before it join
            while not (waiter is self._waiters[0] and self._has_room_for(conversion)):
                if waiter.refusal:
                    raise waiter.refusal
                await waiter.parked.park()
            self._holders.add(conversion)
            metrics.TURNS_TAKEN.inc()
        finally:
            self._waiters.remove(waiter)
            self._wake_the_first()

    def give_back(self, conversion: Conversion) -> None:
        self._holders.remove(conversion)
        metrics.TURNS_TAKEN.dec()
        self._wake_the_first()

    def pause(self) -> None:
        self.is_paused = True

    def resume(self) -> None:
        self.is_paused = False
        self._wake_the_first()

    def refuse(self, cause: type[errors.Failure], *, waiting_since: float) -> None:
        """Fail the jobs that have waited since that moment or longer."""
        for waiter in self._waiters:
            if waiter.since <= waiting_since:
                waiter.refusal = cause
                waiter.parked.unpark()

    def _has_room_for(self, conversion: Conversion) -> bool:
        if self.is_paused or len(self._holders) == self._count:
            return False
        # A document that Docling has lost goes alone, in case it is what kills Docling.
        return not self._holders or not any(c.was_lost for c in (conversion, *self._holders))

    def _wake_the_first(self) -> None:
        if self._waiters:
            self._waiters[0].parked.unpark()
