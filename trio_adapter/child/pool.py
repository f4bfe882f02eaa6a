"""Children that stay warm between documents, and that a cancelled job leaves to be killed.

Each child belongs to a keeper task, which starts it, lends it to one job at a time and ends it.
"""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

import trio
from trio_util import AsyncValue, move_on_when

from trio_adapter.child.frames import Reply, Request
from trio_adapter.child.process import CannotStart, Child, NotAccepted, Role, Save
from trio_adapter.logs import log
from trio_adapter.spool.files import File

FIRST_PAUSE = 1
LONGEST_PAUSE = 30
# While no child can start, a job waits this long in case the next start succeeds.
PATIENCE_SECONDS = 5

# A child on loan, and the event that gives it back.
Loan = tuple[Child, trio.Event]
Opener = Callable[[Role], AbstractAsyncContextManager[Child]]


class Pool:
    def __init__(self, role: Role, size: int, idle_seconds: float) -> None:
        self._role = role
        self._size = size
        self._idle_seconds = idle_seconds
        self._lend, self._borrow = trio.open_memory_channel[Loan](0)
        self._jobs = AsyncValue(0)  # that have a child, or wait for one
        self._failing_keepers = AsyncValue[frozenset[int]](frozenset())
        self._last_fault = ""

    async def ask(self, request: Request, document: File, save: Save) -> Reply:
        """Or raise the document's `Failure`, or `CannotStart` if there is no child to ask."""
        # Every idle child may have died unnoticed. The bound is for new ones that die too.
        for _ in range(self._size + 2):
            try:
                async with self._borrowed() as child:
                    return await child.ask(request, document, save)
            except NotAccepted:
                continue
        raise CannotStart("each one died as soon as it was ready")

    @asynccontextmanager
    async def _borrowed(self) -> AsyncIterator[Child]:
        child = given_back = None
        self._jobs.value += 1
        try:
            async with move_on_when(self._none_can_start):
                child, given_back = await self._borrow.receive()
            if child is None:
                raise CannotStart(self._last_fault)
            yield child
        finally:
            self._jobs.value -= 1
            if given_back is not None:
                given_back.set()

    async def _none_can_start(self) -> None:
        def all_fail(failing: frozenset[int]) -> bool:
            return all(each in failing for each in range(self._size) if self._is_wanted(each))

        await self._failing_keepers.wait_value(all_fail, held_for=PATIENCE_SECONDS)

    def _is_wanted(self, keeper: int) -> bool:
        """A child that never ends for want of work is started ahead of it, too."""
        return self._idle_seconds == math.inf or keeper < self._jobs.value

    async def keep_a_child(self, keeper: int, opener: Opener) -> None:
        title, pause = self._role.title, FIRST_PAUSE
        while True:
            await self._jobs.wait_value(lambda _: self._is_wanted(keeper))
            try:
                async with opener(self._role) as child:
                    self._failing_keepers.value -= {keeper}
                    pause = FIRST_PAUSE
                    was_idle = await self._lend_while_fit(child)
                if not was_idle:
                    log.warning("%s ended with status %s", title, await child.ended())
            except CannotStart as fault:
                self._last_fault = str(fault)
                self._failing_keepers.value |= {keeper}
                log.error(
                    "%s did not start; next try in %d s."
                    " Run 'docling-lightrag-adapter doctor' to see why",
                    title,
                    pause,
                )
                await trio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)

    async def _lend_while_fit(self, child: Child) -> bool:
        """True if that ends because no job came, and False if the child is dead or spoilt."""
        while True:
            given_back, was_lent = trio.Event(), False
            with trio.move_on_after(self._idle_seconds) as idle:
                async with move_on_when(child.ended):
                    await self._lend.send((child, given_back))
                    was_lent = True
            if not was_lent:
                return idle.cancelled_caught
            async with move_on_when(given_back.wait):
                await child.enforce_the_cap()
            await given_back.wait()
            if not await child.is_fit_for_another():
                return False


@asynccontextmanager
async def open_pool(
    role: Role, size: int, opener: Opener, idle_seconds: float = math.inf
) -> AsyncIterator[Pool]:
    """With `idle_seconds`, a child starts for a job, and ends that long after its last one."""
    pool = Pool(role, size, idle_seconds)
    async with trio.open_nursery() as nursery:
        for keeper in range(size):
            nursery.start_soon(pool.keep_a_child, keeper, opener)
        yield pool
        nursery.cancel_scope.cancel()
