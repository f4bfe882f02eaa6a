"""Runs plans against the production jobs."""

import logging
import math
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress

import trio
import trio.testing

from tests.harness.fakes import VISIT, MemoryDocling, MemorySpool
from tests.harness.invariants import Invariants
from tests.harness.plan import CONTENT, NAME, TOKEN, Cancel, Download, Plan, Poll
from trio_adapter import errors
from trio_adapter.jobs.desk import open_desk
from trio_adapter.settings import Settings
from trio_adapter.upstream.kinds import make_remote
from trio_adapter.upstream.protocol import Document

DEFAULTS = Settings(adapter_upstream_endpoint="http://docling.invalid", api_token=TOKEN)


def run_in_virtual_time(main, *arguments, **_):
    """Whenever every task is waiting, the clock jumps to the next deadline."""
    return trio.run(main, *arguments, clock=trio.testing.MockClock(autojump_threshold=0))


class Crash(Exception):
    """Raise it in a world to end the service as a bug would."""


class Visit:
    """One client with one document, and all that was seen to happen to it."""

    def __init__(self, world, plan, number):
        self.plan = plan
        self.content = CONTENT + b" %d" % number
        self.expected_result = b"the zip of " + self.content * 2
        self.job = self.folder = self.refusal = self.answered_at = None
        self.slot_taken_at = self.slot_freed_at = self.hung_up_at = None
        self.answer, self.docling_ends = None, -math.inf
        self.attempts, self.upstream_polls, self.fetches = [], [], []
        self.phases = {}  # when each began
        self.replies = []  # (time, what a poll, download or cancel got)
        self.claims = self.polling = 0
        self.last_attended = 0
        self._world = world

    @property
    def state(self):
        """What a client would learn now: a status, the type of a failure or refusal, or "gone"."""
        if self.answered_at is None:
            return "submitting"
        if self.refusal:
            return self.refusal
        try:
            job = self._world.desk.find(self.job.id)
        except errors.UnknownTask:
            return "gone"
        return job.failure or job.status

    @property
    def has_files(self):
        return self.folder is not None and self.folder.exists

    async def run(self):
        VISIT.set(self)
        await trio.sleep_until(self.plan.arrives)
        with trio.move_on_after(self.plan.leaves_after):
            try:
                await self._world.desk.submit(self._upload)
            except errors.AdapterError as refusal:
                self.refusal = type(refusal)
                self._world.said.append(repr(refusal))
            self.answered_at = trio.current_time()
        if self.answered_at is not None and not self.refusal:
            async with trio.open_nursery() as nursery:
                for action in self.plan.then:
                    nursery.start_soon(self._act, action)

    async def _upload(self, file):
        await file.write(0, [self.content[:4]])
        await trio.sleep(self.plan.upload_takes)
        if self.plan.upload_is_broken:
            raise errors.BrokenForm
        await file.write(4, [self.content[4:]])
        return Document(f"{NAME}.pdf", file, [])

    async def _act(self, action):
        if isinstance(action, Download) and action.polls_first:
            with suppress(errors.UnknownTask):
                await self._poll(Poll(at=0, wait=60))
        await trio.sleep(action.at)
        act = {Poll: self._poll, Download: self._download, Cancel: self._cancel}[type(action)]
        try:
            reply = await act(action)
        except errors.Refusal as refusal:
            reply = type(refusal)
        self.replies.append((trio.current_time(), reply))

    async def _poll(self, poll):
        self.polling += 1
        try:
            job = await self._world.desk.poll(self.job.id, poll.wait)
        finally:
            self.polling -= 1
            self.last_attended = trio.current_time()
        return job.failure or job.status

    async def _cancel(self, cancel):
        began = trio.current_time()
        is_gone = await self._world.desk.cancel(self.job.id)
        self._world.require(trio.current_time() <= began + 2, "a cancel never hangs")
        if is_gone and not self._world.desk.shared.registry.closed:
            is_free = not self.has_files and self.slot_freed_at is not None
            self._world.require(is_free, "a cancel succeeds only once files and slot are free")
        return "cancelled" if is_gone else "still deleting"

    async def _download(self, download):
        connection = trio.move_on_after(download.leaves_after)

        def hang_up():
            self.hung_up_at = trio.current_time()
            connection.cancel()

        transfer = self._world.desk.find(self.job.id).claim(hang_up)
        self.claims += 1
        self._world.require(self.claims == 1, "one claim at most")
        self._world.downloads += 1
        received = b""
        try:
            with connection:
                async with aclosing(transfer.chunks()) as chunks:
                    async for chunk in chunks:
                        received += chunk
                        if len(received) == self.job.result.size:
                            await trio.sleep(download.takes)
                self._world.require(received == self.expected_result, "a download is whole")
                return "downloaded"
            return "interrupted"
        finally:
            transfer.close()
            self._world.downloads -= 1


class World:
    def __init__(self, settings, clients):
        self.settings = settings
        self.spool, self.docling = MemorySpool(self), MemoryDocling(self)
        self.desk = None
        self.visits, self.said, self.broken = [], [], []
        self.downloads = 0
        self.shutdown_began = self.shutdown_ended = math.inf
        self._clients = clients

    def send(self, plan=None, **details):
        """Start a client in the background."""
        visit = Visit(self, plan or Plan(**details), len(self.visits))
        self.visits.append(visit)
        self._clients.start_soon(visit.run, name="client")
        return visit

    async def at(self, moment):
        """Go to that time, and let all that is due then happen."""
        await trio.sleep_until(moment)
        await trio.testing.wait_all_tasks_blocked()

    @property
    def slots_taken(self):
        return self.desk.shared.slots.taken

    @property
    def is_overdue(self):
        """Faults give way long after a shutdown, so that a broken one fails instead of hanging."""
        return trio.current_time() > self.shutdown_began + 100

    def require(self, holds, rule):
        """Noted and raised at the end: the job code would swallow an exception raised here."""
        if not holds and not self.broken:
            self.broken.append(f"broken at {trio.current_time():g} s: {rule}")


@asynccontextmanager
async def open_world(**overrides):
    """The adapter with its real defaults, bar `overrides`. Leaving the block shuts it down."""
    settings = DEFAULTS.model_copy(update=overrides)
    async with trio.open_nursery() as clients:
        world = World(settings, clients)
        upstream = make_remote(settings, world.docling)
        with recording_logs(world.said), Invariants(world) as invariants:
            try:
                async with open_desk(settings, world.spool, upstream) as world.desk:
                    invariants.watch_slots()
                    try:
                        yield world
                    finally:
                        world.shutdown_began = trio.current_time()
            except* Crash:
                pass
            finally:  # a broken rule says more than whatever came of it
                assert not world.broken, world.broken[0]
            world.shutdown_ended = trio.current_time()
            await trio.testing.wait_all_tasks_blocked()
            invariants.check_after_shutdown()
        clients.cancel_scope.cancel()
    assert not world.broken, world.broken[0]


@contextmanager
def recording_logs(lines):
    """Takes the lines as the job code wrote them, before any filter could tidy them."""
    handler = logging.Handler()
    handler.emit = lambda record: lines.append(handler.format(record))
    logger = logging.getLogger("trio_adapter")
    level = logger.level
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        yield
    finally:
        logger.propagate = True
        logger.removeHandler(handler)
        logger.setLevel(level)
