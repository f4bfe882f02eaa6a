"""Scripted children: the preparers, and the workers of the local Docling."""

from contextlib import asynccontextmanager

import trio

from tests.harness.plan import FOREVER, SECRETS, VISIT
from trio_adapter.causes import errors
from trio_adapter.child.frames import Reply
from trio_adapter.child.process import CannotStart, NotAccepted
from trio_adapter.spool import files
from trio_adapter.units import MIB


class Workers:
    """While Docling is "down", they die and none can start."""

    def __init__(self, world):
        self.world, self.alive = world, set()

    @asynccontextmanager
    async def open(self, role):
        await trio.lowlevel.checkpoint()
        if self.world.docling.during("down"):
            raise CannotStart(SECRETS)
        self.alive.add(worker := ScriptedWorker(self.world))
        self.world.require(len(self.alive) <= self.world.settings.turns, "workers are limited")
        try:
            yield worker
        finally:
            self.alive.remove(worker)


class Preparers:
    def __init__(self, world):
        self.world, self.alive = world, set()

    @asynccontextmanager
    async def open(self, role):
        await trio.lowlevel.checkpoint()
        self.alive.add(preparer := ScriptedPreparer(self.world))
        try:
            yield preparer
        finally:
            self.alive.remove(preparer)


class ScriptedChild:
    def __init__(self, world, dies_at=FOREVER):
        self._world, self._dies_at = world, dies_at
        self._is_clean = True
        self._has_answered = False

    async def ended(self):
        if self._is_clean:
            await trio.sleep_until(self._dies_at)
        return -9

    async def enforce_the_cap(self):
        await trio.sleep_forever()

    async def is_fit_for_another(self):
        is_fit, self._has_answered = self._has_answered, False
        self._is_clean = is_fit
        return is_fit

    async def _read(self, document):
        self._world.require(self._is_clean, "a child has one document at a time")
        self._is_clean = False
        return b"".join([chunk async for chunk in files.stream(document)])


class ScriptedPreparer(ScriptedChild):
    job = None  # that it is working for

    async def ask(self, request, document, save):
        visit = VISIT.get()
        self.job, what = visit.job, visit.plan.preparation.what
        self._world.require(visit.preparation_began is None, "a document is prepared once")
        visit.preparation_began = trio.current_time()
        content = await self._read(document)
        self._world.require(content == visit.content, "a preparer gets what was sent")
        await self._world.sleep(visit.plan.preparation.after)
        await save(self._copy(visit, what))
        self.job, self._has_answered = None, True
        if what == "verdict":
            raise errors.UnknownEncoding(detail=SECRETS)
        visit.is_prepared = True
        return Reply([], "html" if what == "edits" else "")

    async def _copy(self, visit, what):
        if what in {"edits", "crashes", "outgrows"}:
            yield visit.copy
        if what == "crashes":
            raise errors.WorkerDied(detail=SECRETS)
        if what == "outgrows":
            yield bytes(self._world.settings.max_file_size)


class ScriptedWorker(ScriptedChild):
    def __init__(self, world):
        self._docling = world.docling
        downs = (spell.begins for spell in world.docling.spells_of("down"))
        super().__init__(
            world, min((at for at in downs if at > trio.current_time()), default=FOREVER)
        )

    async def ask(self, request, document, save):
        if trio.current_time() >= self._dies_at:
            raise NotAccepted
        visit = VISIT.get()
        self._docling.note_sending(visit, is_the_copy=request.name.endswith(".html"))
        content = await self._read(document)
        self._world.require(content == visit.sent, "Docling gets what was sent")
        work = self._docling.begin_work(visit)
        with trio.move_on_at(min(work.ends, self._dies_at)):
            await self._world.sleep(FOREVER if work.ends == FOREVER else work.ends - work.began + 1)
        what = work.answer.what
        if trio.current_time() >= self._dies_at or what in {"dies", "kills", "cut"}:
            self._docling.lose(visit)
            raise errors.WorkerDied(detail=SECRETS)
        visit.heard.append(what if what in {500, "bug", "garbage", "endless", "outgrows"} else 200)
        if what == "bug":
            raise KeyError(SECRETS)
        if what == 500:
            self._has_answered = True
            raise errors.CouldNotConvert(detail=SECRETS)
        await save(self._bundle(work))
        return Reply([])

    async def _bundle(self, work):
        yield work.bundle
        while work.answer.what == "endless":
            yield bytes(MIB)
        self._has_answered = True
