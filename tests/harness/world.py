"""Wires the fakes and the visits to the production code."""

import logging
import math
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import trio
import trio.testing

from tests.harness.disk import MemorySpool
from tests.harness.docling import RESULT_LIMIT, Docling, TokenFile
from tests.harness.invariants import Invariants
from tests.harness.network import Network
from tests.harness.owed import Owed
from tests.harness.plan import FOREVER, TOKEN, Plan
from tests.harness.probes import PROBES
from tests.harness.servers import Atlas, DoclingServe
from tests.harness.visit import Visit
from tests.harness.workers import Preparers, Workers
from trio_adapter import metrics
from trio_adapter.jobs.manager import open_jobs
from trio_adapter.jobs.preparers import open_preparers
from trio_adapter.jobs.steps import Steps
from trio_adapter.service import open_server
from trio_adapter.settings import Kind, Settings
from trio_adapter.state import Mode, ServiceState
from trio_adapter.upstream.kinds import open_upstream

# Faults give way this long after a stop, so that a broken stop fails instead of hanging.
OVERDUE_SECONDS = 100


def run_in_virtual_time(main, *arguments, **_):
    """Whenever every task is waiting, the clock jumps to the next deadline."""
    return trio.run(main, *arguments, clock=trio.testing.MockClock(autojump_threshold=0))


class Crash(Exception):
    pass


@dataclass(frozen=True)
class Scenery:
    """What surrounds the adapter in a world."""

    patient: bool = False  # it runs with --patient
    lightrag: bool = False  # every client is LightRAG, whatever its plan says
    has_proxy: bool = False  # a Docling that is down gives 503
    hides_health: bool = False  # the health route always does
    trials: str = "pass"  # or are "refused" by a proxy, or "slow", or "hang", unlike documents
    serve_workers: int = 1000  # beyond which docling-serve keeps tasks pending
    engine: str = "rq"  # of docling-serve, or "ray"


class World:
    def __init__(self, settings, spells, scenery):
        self.settings, self.scenery = settings, scenery
        self.state = ServiceState()
        self.spool, self.docling = MemorySpool(self), Docling(self, spells)
        self.owed, self.workers = Owed(self), Workers(self)
        self.preparers = Preparers(self)
        self.jobs = self.server = self.clients = None
        self.visits, self.said, self.broken = [], [], []
        self.reached = set()
        self.steps = 0  # of the scheduler
        self.stop_began = self.stop_ended = math.inf
        self.has_crashed = self.hands_over = False
        self._healed = trio.Event()

    def send(self, plan=None, **details):
        """Start a client in the background."""
        visit = Visit(self, plan or Plan(**details), len(self.visits))
        self.visits.append(visit)
        self.clients.start_soon(visit.run, name="client")
        return visit

    async def at(self, moment):
        """Go to that time, and let all that is due then happen."""
        await trio.sleep_until(moment)
        await trio.testing.wait_all_tasks_blocked()

    async def sleep(self, seconds):
        """For a fault that takes time. One that takes for ever ends when the world is healed."""
        if seconds == FOREVER:
            await self._healed.wait()
        else:
            await trio.sleep(seconds)

    def heal(self):
        self._healed.set()

    @property
    def is_healed(self):
        return self._healed.is_set() or trio.current_time() > self.stop_began + OVERDUE_SECONDS

    @property
    def is_listening(self):
        return self.state.mode is Mode.SERVING and not self.has_crashed

    @property
    def is_stopping(self):
        return self.state.mode is Mode.STOPPING

    @property
    def says_docling_is_out(self):
        return bool(metrics.OUTAGE._value.get())

    @property
    def slots_taken(self):
        return self.jobs.resources.slots.taken

    def require(self, holds, rule):
        """Noted and raised at the end: the job code would swallow an exception raised here."""
        if not holds and not self.broken:
            self.broken.append(f"broken at {trio.current_time():g} s: {rule}")

    def reach(self, probe):
        assert probe in PROBES
        self.reached.add(probe)

    def crash(self):
        """End the service as a bug would."""
        self.has_crashed = True
        raise Crash

    def hand_over(self):
        self.hands_over = True
        self.state.hand_over()
        self.clients.start_soon(self._heal_in_the_end)

    async def _heal_in_the_end(self):
        """A fault that lasts for ever would keep a client, and so the hand-over, for ever."""
        await trio.sleep(OVERDUE_SECONDS)
        self.heal()
        await trio.sleep(20 * OVERDUE_SECONDS)
        self.require(False, "a hand-over ends")
        self.state.stop()

    def note_stop(self):
        self.stop_began = trio.current_time()


@cache
def _defaults():
    return Settings(
        adapter_upstream_endpoint="http://docling.invalid",
        api_token=TOKEN,
        max_file_size=1000,
        adapter_local_max_memory=1,
        adapter_max_result_bytes=RESULT_LIMIT,
    )


@asynccontextmanager
async def open_world(*, spells=(), http=False, token_file=False, **overrides):
    """The adapter with its real deadlines. Leaving the block stops it.

    `overrides` are settings, or fields of `Scenery`. With `http`, clients go through the real
    server, Hypercorn and Quart.
    """
    scenery = Scenery(**{f.name: overrides.pop(f.name, f.default) for f in fields(Scenery)})
    overrides["api_token_file"] = Path("token") if token_file else None
    settings = _defaults().model_copy(update=overrides)
    world = World(settings, spells, scenery)
    network = Network(world, (Atlas if settings.kind is Kind.ATLAS else DoclingServe)(world))
    state = world.state
    metrics.OUTAGE.set(0)
    with (
        recording_logs(world.said),
        Invariants(world) as invariants,
        state.on_stop(world.note_stop),
    ):
        try:
            async with (
                open_upstream(settings, network, TokenFile(world), world.workers.open) as upstream,
                open_preparers(settings, world.preparers.open) as preparers,
                open_jobs(
                    settings, state, world.spool, Steps(settings, preparers, upstream), invariants
                ) as world.jobs,
                trio.open_nursery() as world.clients,
            ):
                async with (_serving_http if http else _serving_directly)(world):
                    yield world
                await trio.testing.wait_all_tasks_blocked()
                invariants.check_clients()
                world.clients.cancel_scope.cancel()
        except* Crash:
            pass
        finally:  # a broken rule says more than whatever came of it
            assert not world.broken, world.broken[0]
        world.stop_ended = trio.current_time()
        invariants.check_after_stop()
    assert not world.broken, world.broken[0]


@asynccontextmanager
async def _serving_http(world):
    async with open_server(world.jobs, [], world.scenery.patient) as world.server:
        yield


@asynccontextmanager
async def _serving_directly(world):
    yield
    world.state.stop()
    await world.jobs.wait_until_all_are_gone()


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
