"""Scripted workers for the local pool. While Docling is "down", they die and none can start."""

from contextlib import asynccontextmanager

import trio

from tests.harness.plan import FOREVER, SECRETS, VISIT
from trio_adapter.causes import errors
from trio_adapter.child.process import CannotStart, NotAccepted
from trio_adapter.spool import files
from trio_adapter.units import MIB


class Workers:
    def __init__(self, world):
        self.world, self.alive = world, set()

    @asynccontextmanager
    async def open(self, memory_cap):
        await trio.lowlevel.checkpoint()
        if self.world.docling.during("down"):
            raise CannotStart(SECRETS)
        self.alive.add(worker := ScriptedWorker(self.world))
        self.world.require(len(self.alive) <= self.world.settings.turns, "workers are limited")
        try:
            yield worker
        finally:
            self.alive.remove(worker)


class ScriptedWorker:
    def __init__(self, world):
        self._world, self._docling = world, world.docling
        downs = (spell.begins for spell in world.docling.spells_of("down"))
        self._dies_at = min((at for at in downs if at > trio.current_time()), default=FOREVER)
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

    async def convert(self, conversion):
        if trio.current_time() >= self._dies_at:
            raise NotAccepted
        self._world.require(self._is_clean, "a worker has one document at a time")
        visit, self._is_clean = VISIT.get(), False
        self._docling.note_sending(visit)
        content = b"".join([chunk async for chunk in files.stream(conversion.document.file)])
        self._world.require(content == visit.content, "Docling gets what was sent")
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
        await conversion.save(self._bundle(work))
        return []

    async def _bundle(self, work):
        yield work.bundle
        while work.answer.what == "endless":
            yield bytes(MIB)
        self._has_answered = True
