"""What is true of Docling in a world, whatever its kind: its timeline, its work and its losses."""

import json
import random
from dataclasses import dataclass
from functools import cache

import trio

from tests.harness.plan import FOREVER, ROUNDING, SECRETS, TOKEN, VISIT, Answer, Spell
from tests.peers.docling import SMALL_BUNDLE, zip_of
from trio_adapter.units import MIB
from trio_adapter.upstream.credential import Credential

RESULT_LIMIT = 2 * MIB
RESTART_SECONDS = 3
SLOW_TRIAL_SECONDS = 15


@dataclass(eq=False)
class Work:
    """A conversion. At a remote Docling it runs to its end whether or not its caller stays."""

    visit: object  # None for a document of the adapter's own
    answer: Answer
    began: float
    starts: float  # it is pending until then
    ends: float
    is_partial: bool = False
    lost_at: float = FOREVER

    @property
    def bundle(self):
        if self.answer.what == "garbage":
            return SECRETS.encode()
        if self.answer.what == "outgrows":
            return _outgrowing_bundle()
        return self.visit.expected_result if self.visit else SMALL_BUNDLE


class Docling:
    def __init__(self, world, spells):
        self.world = world
        self.spells = list(spells)
        self.works, self.tasks = [], {}
        self.trials = []  # when each document of the adapter's own was sent
        self._answers = []
        self.has_failed_a_call = False
        self.timeline_changed = trio.Event()

    def during(self, *kinds):
        now = trio.current_time()
        return next((s for s in self.spells if s.what in kinds and s.begins <= now < s.ends), None)

    def spells_of(self, *kinds):
        return [spell for spell in self.spells if spell.what in kinds]

    def token(self, leads, follows):
        changes = [s.begins if s.what == leads else s.ends for s in self.spells_of(leads, follows)]
        return TOKEN + "+" * sum(moment <= trio.current_time() for moment in changes)

    def note_sending(self, visit, is_the_copy):
        now, require = trio.current_time(), self.world.require
        if visit:
            self.world.owed.check_sending(visit, is_the_copy)
            answers = visit.plan.answers
            visit.answer = answers[min(len(visit.attempts), len(answers) - 1)]
            visit.attempts.append(now)
            visit.was_sent_into_an_outage = self.world.says_docling_is_out
            visit.sent = visit.copy if is_the_copy else visit.content
        else:
            require(self.has_failed_a_call, "Docling gets no needless document")
            require(now >= max(self.trials[-1:], default=-1) + 1 - ROUNDING, "one trial a second")
            self.trials.append(now)

    def note_answer(self):
        self._answers.append((trio.current_time(), VISIT.get()))

    @property
    def first_answer(self):
        """An answer that came as its job ended may never have been read."""
        return next((at for at, visit in self._answers if visit.ended_at != at), FOREVER)

    def note_failed_call(self, visit):
        self.has_failed_a_call = True
        if visit:
            visit.failed_calls.append(trio.current_time())

    def begin_work(self, visit, timeout=FOREVER, starts=0):
        trial = Answer(after=SLOW_TRIAL_SECONDS * (self.world.scenery.trials == "slow"))
        now, answer = trio.current_time(), visit.answer if visit else trial
        starts = max(now, starts)
        ends = starts + min(answer.after, timeout)
        work = Work(visit, answer, now, starts, ends, answer.after >= timeout)
        if visit:
            visit.work = work
            self.works.append(work)
        return work

    def go_down(self, moment):
        self.spells.append(Spell("down", moment, RESTART_SECONDS))
        self.timeline_changed.set()
        self.timeline_changed = trio.Event()

    def forgets_at(self, work):
        downs = (spell.begins for spell in self.spells_of("down"))
        return min((moment for moment in downs if moment >= work.began), default=FOREVER)

    def running(self):
        now = trio.current_time()
        return [work for work in self.works if now < work.ends and now < self.forgets_at(work)]

    def lose(self, visit, moment=None):
        """Notes whether Docling then had a document of another job too."""
        moment = trio.current_time() if moment is None else moment
        if visit.work:
            visit.work.lost_at = min(visit.work.lost_at, moment)
        had_company = any(
            work.began < moment < work.ends and moment <= min(work.lost_at, self.forgets_at(work))
            for work in self.works
            if work.visit is not visit and work.visit.ended_at > moment
        )
        visit.losses.append("in company" if had_company else "alone")


class TokenFile(Credential):
    def __init__(self, world):
        super().__init__(world.settings)
        self._docling = world.docling

    async def read(self, file):
        await trio.lowlevel.checkpoint()
        if spell := self._docling.during("no file"):
            if spell.begins % 2:
                raise FileNotFoundError(SECRETS)
            return ""
        return self._docling.token(leads="new file", follows="new token")


@cache
def _outgrowing_bundle():
    """At the result limit, with picture paths that are much longer once they are mended."""
    chance = random.Random(0)
    pictures = {f"{chance.randbytes(1000).hex()}/{n}.png": "png" for n in range(30)}
    document = json.dumps({"pictures": [{"image": {"uri": f"/r/{n}.png"}} for n in range(30)]})
    members = {"a.json": document, **pictures, "filler": b""}
    return zip_of(members | {"filler": bytes(RESULT_LIMIT - len(zip_of(members)))})
