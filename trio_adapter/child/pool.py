"""Docling in warm child processes, so that cancelling a conversion can kill it.

Each worker belongs to a keeper task, which starts it, lends it to one job at a time and ends it.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from importlib.util import find_spec

import trio
from trio_util import AsyncValue, move_on_when

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.child import memory
from trio_adapter.child.process import CannotStart, NotAccepted, Worker, open_worker
from trio_adapter.logs import log
from trio_adapter.settings import Settings
from trio_adapter.upstream.facts import Fact, News
from trio_adapter.upstream.protocol import Conversion, Setback
from trio_adapter.upstream.turns import Turn

FIRST_PAUSE = 1
LONGEST_PAUSE = 30
# While no worker can start, an attempt waits this long in case the next start succeeds.
PATIENCE_SECONDS = 5

# A worker on loan, and the event that gives it back.
Loan = tuple[Worker, trio.Event]
WorkerOpener = Callable[[int], AbstractAsyncContextManager[Worker]]  # takes the memory cap


class Local:
    def __init__(self, workers: int, memory_cap: int) -> None:
        self._workers = workers
        self._memory_cap = memory_cap
        self._lend, self._borrow = trio.open_memory_channel[Loan](0)
        self._failing_keepers = AsyncValue[frozenset[int]](frozenset())
        self._last_fault = ""

    async def convert(self, conversion: Conversion, turn: Turn) -> list[Notice]:
        # Every idle worker may have died unnoticed. The bound is for new ones that die too.
        for _ in range(self._workers + 2):
            try:
                async with self._borrowed() as worker:
                    return await worker.convert(conversion)
            except NotAccepted:
                continue
            except errors.WorkerDied as death:  # of the document, or by another's hand
                raise Setback(Fact(News.LOST, type(death), death.detail, is_sure=True)) from None
        raise _no_worker("each worker died as soon as it was ready")

    @asynccontextmanager
    async def _borrowed(self) -> AsyncIterator[Worker]:
        worker = given_back = None
        try:
            async with move_on_when(self._none_can_start):
                worker, given_back = await self._borrow.receive()
            if worker is None:
                raise _no_worker(self._last_fault)
            yield worker
        finally:
            if given_back is not None:
                given_back.set()

    async def _none_can_start(self) -> None:
        await self._failing_keepers.wait_value(
            lambda keepers: len(keepers) == self._workers, held_for=PATIENCE_SECONDS
        )

    async def keep_a_worker(self, keeper: int, opener: WorkerOpener) -> None:
        pause = FIRST_PAUSE
        while True:
            try:
                async with opener(self._memory_cap) as worker:
                    self._failing_keepers.value -= {keeper}
                    pause = FIRST_PAUSE
                    while await self._lend_once(worker) and await worker.is_fit_for_another():
                        pass
                log.warning("the local Docling ended with status %s", await worker.ended())
            except CannotStart as fault:
                self._last_fault = str(fault)
                self._failing_keepers.value |= {keeper}
                log.error(
                    "the local Docling did not start; next try in %d s."
                    " Run 'docling-lightrag-adapter doctor' to see why",
                    pause,
                )
                await trio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)

    async def _lend_once(self, worker: Worker) -> bool:
        """Returns when the worker is back, or with False if it died before a job came."""
        given_back, was_lent = trio.Event(), False
        async with move_on_when(worker.ended):
            await self._lend.send((worker, given_back))
            was_lent = True
        if was_lent:
            async with move_on_when(given_back.wait):
                await worker.enforce_the_cap()
            await given_back.wait()
        return was_lent


def _no_worker(reason: str) -> Setback:
    return Setback(Fact(News.REFUSED, detail=reason, is_sure=True))


@asynccontextmanager
async def open_local(
    settings: Settings, opener: WorkerOpener | None = None
) -> AsyncIterator[Local]:
    if opener is None and find_spec("docling") is None:
        raise errors.SetupError(
            "No Docling to convert with: set DOCLING_ADAPTER_UPSTREAM_ENDPOINT, or install this"
            " package with its extra 'local' (in a checkout: pip install '.[local]')"
        )
    workers = min(settings.turns, settings.adapter_max_jobs)
    local = Local(workers, settings.adapter_local_max_memory or memory.default_cap(workers))
    async with trio.open_nursery() as nursery:
        for keeper in range(workers):
            nursery.start_soon(local.keep_a_worker, keeper, opener or open_worker)
        yield local
        nursery.cancel_scope.cancel()
