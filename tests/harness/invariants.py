"""What must hold in every world. A Trio instrument checks it after each step of each task."""

import math
from contextlib import contextmanager

import trio

from tests.harness.network import KEEP_ALIVE_SECONDS
from tests.harness.owed import CHECK_SECONDS, NOTICE_SECONDS, PREPARE_SECONDS
from tests.harness.plan import ROUNDING, VISIT
from trio_adapter.jobs import registry
from trio_adapter.jobs.job import Phase
from trio_adapter.jobs.reports import Observer
from trio_adapter.settings import LONGEST_BACKOFF, Kind

GRACE_SECONDS = 5
DRAIN_SECONDS = 1
PLACE_SECONDS = 3  # for which a job that is being prepared keeps its place in the queue
IDLE_SECONDS = 10
LONGEST_HOLD = 30  # for which a document that alone is in trouble may keep others waiting


class Invariants(Observer, trio.abc.Instrument):
    def __init__(self, world):
        self.world, self.require = world, world.require
        self._waiting = []  # visits that have asked for a slot, in order
        # Tasks that are woken together run in any order, so being passed is fine for an instant.
        self._overtaken = {}
        self._tasks = set()
        self._now = self._last_full = 0

    def __enter__(self):
        trio.lowlevel.add_instrument(self)
        return self

    def __exit__(self, *_):
        # Trio removes an instrument that raises, so this also fails if a check has crashed.
        trio.lowlevel.remove_instrument(self)

    @contextmanager
    def asking_for_a_slot(self):
        world, visit = self.world, VISIT.get()
        visit.slot_asked_at = began = trio.current_time()
        had_to_wait = world.slots_taken == world.settings.adapter_max_jobs
        visit.found_one_cleaning = any(v.phase is Phase.CLEANING for v in world.visits)
        visit.found_waiting = len(self._waiting)
        self._waiting.append(visit)
        try:
            with super().asking_for_a_slot():
                yield
            self._note_slot(visit, had_to_wait)
        finally:
            self._waiting.remove(visit)
            longest = max(visit.slot_wait, 1)
            self._within(began, longest, "the wait for a slot ends at its deadline")
            self._within(self._overtaken.get(visit, math.inf), 0, "slots go in order")

    def released_a_slot(self):
        super().released_a_slot()
        visit = VISIT.get()
        self.require(not visit.has_files, "deletion comes before release")
        self.require(visit.slot_freed_at is None, "a slot is released once")
        visit.slot_freed_at = trio.current_time()
        if len(visit.folder.deletions) > 1:
            self.world.reach("a deletion that succeeds after all")
        if self._waiting:
            self._waiting[0].note_slot_given()

    def _note_slot(self, visit, had_to_wait):
        now = visit.slot_taken_at = trio.current_time()
        visit.phase, visit.phases[Phase.UPLOADING] = Phase.UPLOADING, now
        visit.has_slot.set()
        if not had_to_wait:
            visit.note_slot_given()
        for earlier in self._waiting[: self._waiting.index(visit)]:
            self._overtaken.setdefault(earlier, now)
        if had_to_wait and (visit.has_left or visit.patience.cancel_called):
            self.world.reach("a slot handed to a waiter that has left")
        if had_to_wait and not visit.slot_wait:
            self.world.reach("a submit that waits for a job that is leaving")

    def moved(self, job, left, seconds):
        super().moved(job, left, seconds)
        world, now = self.world, trio.current_time()
        [visit] = [visit for visit in world.visits if visit.folder is job.folder]
        visit.job, visit.phase, visit.phases[job.phase] = job, job.phase, now
        if left is Phase.PREPARING:
            visit.preparation_ended = now
        if left is Phase.CONVERTING:
            visit.seconds_converting += seconds
        if job.phase is Phase.PREPARING:
            visit.attended.append((-math.inf, now))
        elif job.phase is Phase.READY:
            world.owed.check_result(visit)
        elif job.phase is Phase.CONVERTING:
            if len(visit.losses) > visit.losses_seen:
                visit.seconds_converting, visit.losses_seen = 0, len(visit.losses)
            if visit.first_turn == math.inf:
                self._check_order(visit)
            visit.first_turn = min(visit.first_turn, now)
        elif job.phase is Phase.DOWNLOADING:
            if now == visit.phases[Phase.READY] + world.settings.adapter_result_ttl_seconds:
                world.reach("a claim on the TTL's tick")
        elif job.phase is Phase.CLEANING and job.is_accepted:
            world.owed.check_outcome(visit, left)

    def task_spawned(self, task):
        if task.name in {"job", "call", "trials", "connection"}:
            self._tasks.add(task)

    def task_exited(self, task):
        self._tasks.discard(task)

    def before_task_step(self, task):
        """Before the first step at a new time, so a phase that overran is caught as it ends."""
        if self._now != (now := trio.current_time()):
            before, self._now = self._now, now
            for visit in self.world.visits:
                if visit.phase not in {None, Phase.GONE}:
                    self._check_lateness(visit)
            self._check_queue(before)
            self._check_preparers()

    def after_task_step(self, task):
        world = self.world
        world.steps += 1
        if world.jobs is not None:
            self.require(
                len(world.spool.folders) <= world.slots_taken <= world.settings.adapter_max_jobs,
                "job folders <= slots held <= MAX_JOBS",
            )
            failures = len(world.jobs.resources.registry.failed)
            self.require(failures <= registry.MOST_FAILURES, "the table of failures is capped")
            if failures == registry.MOST_FAILURES:
                world.reach("a full table of failures")

    def _check_lateness(self, visit):
        settings, phase = self.world.settings, visit.phase
        conversion = settings.inference_timeout_seconds
        if visit.is_patient:  # the pause after a 429 or a refused connection does not count
            is_local = settings.kind is Kind.LOCAL and self.world.docling.spells
            pauses = visit.heard.count(429) + visit.heard.count("refused") + 2 * bool(is_local)
            conversion += LONGEST_BACKOFF * pauses
        limits = {
            Phase.UPLOADING: (phase, settings.upload_timeout_seconds),
            Phase.CONVERTING: (phase, conversion),
            Phase.CHECKING: (phase, CHECK_SECONDS),
            Phase.READY: (phase, settings.adapter_result_ttl_seconds),
            Phase.DOWNLOADING: (phase, settings.adapter_download_timeout_seconds),
        }
        if phase in limits:
            start, seconds = limits[phase]
            self._within(visit.phases[start], seconds, f"{phase.name} ends at its deadline")
        if phase is Phase.PREPARING:
            self._check_preparation(visit)
        if Phase.PREPARING <= phase <= Phase.READY and not visit.polling and not visit.has_left:
            self._within(
                visit.attended[-1][1], visit.abandon_after, "an unattended job is abandoned"
            )
        if phase is Phase.CLEANING:
            self.require(not visit.downloading or self.world.server, "no download outlives its job")
        attempts = visit.most_attempts or 30
        is_capped = visit.heard.count(429) <= attempts + len(visit.failed_calls)
        self.require(is_capped, "attempts are capped")

    def _check_preparation(self, visit):
        if visit.preparation_began is not None and not visit.is_prepared:
            seconds = PREPARE_SECONDS + PLACE_SECONDS + visit.folder.seconds_spent
            self._within(visit.preparation_began, seconds, "a preparation ends at its deadline")
        if not visit.plan.preparation:
            self._within(
                visit.phases[Phase.PREPARING], PLACE_SECONDS, "no preparation holds others"
            )

    def _check_preparers(self):
        for preparer in self.world.preparers.alive:
            is_wanted = preparer.job is None or preparer.job.phase is Phase.PREPARING
            self.require(is_wanted, "a preparer ends with its job's step")
        busy = [v for v in self.world.visits if v.plan.preparation and Phase.PREPARING in v.phases]
        if self.world.preparers.alive and all(v.phase > Phase.PREPARING for v in busy):
            last = max(v.preparation_ended for v in busy)
            self._within(last, IDLE_SECONDS, "an idle adapter has no preparer")

    def _check_order(self, visit):
        for other in self.world.visits:
            if other.phase is Phase.PREPARING and other.job.number < visit.job.number:
                waited = trio.current_time() - other.phases[Phase.PREPARING]
                is_fair = waited >= PLACE_SECONDS - ROUNDING or not waited
                self.require(is_fair, "a job that is being prepared keeps its place")

    def _check_queue(self, before):
        """Judges the time since `before`, in which nothing has moved."""
        world, settings = self.world, self.world.settings
        # A document that is converted takes no turn, however long its result is asked for.
        unconverted = [visit for visit in world.visits if not visit.is_converted]
        waiting = [visit for visit in unconverted if visit.phase is Phase.QUEUED]
        at_docling = [visit for visit in unconverted if visit.is_converting]
        self.require(len(at_docling) <= settings.turns, "turns are limited")
        if not waiting:
            return
        is_fair = all(
            other.job.number < visit.job.number or other.first_turn <= visit.preparation_ended
            for visit in waiting
            for other in at_docling
            if visit.first_turn == math.inf
        )
        self.require(is_fair, "turns go in order")

        # A document that was lost twice has Docling to itself, once the others there have ended.
        room = 1 if any(len(v.losses) >= 2 for v in waiting + at_docling) else settings.turns
        if len(at_docling) + self._still_converted(before) >= room:
            self._last_full = self._now
        free_since = max(self._last_full, min(visit.phases[Phase.QUEUED] for visit in waiting))
        began, ends = world.owed.latest_outage()
        busy = (spell for spell in world.docling.spells_of("busy") if spell.begins <= self._now)
        ends = max([ends, *(spell.ends for spell in busy)])
        due = max(
            free_since, ends + world.owed.notice_seconds, *map(self._may_hold_until, world.visits)
        )
        rule = (
            "a recovered Docling is used in full" if began > -math.inf else "no job waits in vain"
        )
        self._within(due, 0, rule)
        for visit in waiting:
            since = max(
                self._last_full,
                *(t for v in world.visits for t in v.failed_calls),
                # "Busy" ends an outage, so one that follows has a wait of its own.
                *(s.ends for s in world.docling.spells_of("busy", 429) if s.ends <= self._now),
                visit.phases[Phase.QUEUED],
            )
            longest = max(settings.adapter_outage_wait_seconds + 2 * NOTICE_SECONDS, LONGEST_HOLD)
            self._within(since, longest, "an outage holds no job past the wait")

    def _may_hold_until(self, visit):
        """Until when a document's own trouble may keep the others waiting."""
        if not visit.failed_calls:
            return 0
        last = visit.failed_calls[-1]
        if self.world.scenery.trials != "pass":
            return last + self.world.owed.notice_seconds
        if len(visit.failed_calls) == 1 or visit.is_converted:
            return last + NOTICE_SECONDS
        if visit.is_refused_alone and not self.world.docling.spells:
            last = visit.failed_calls[0] + LONGEST_HOLD * visit.has_a_copy  # each copy in turn
        return min(last + LONGEST_HOLD, visit.ended_at + NOTICE_SECONDS)

    def _still_converted(self, moment):
        """Atlas converts on after a cancel or a lost call, which the adapter must reckon with."""
        count = 0
        for work in self.world.docling.works if self.world.settings.kind is Kind.ATLAS else []:
            has_left = work.visit.ended_at <= moment and work is work.visit.work
            hangs_until = work.lost_at + KEEP_ALIVE_SECONDS if work.visit.was_stalled else 0
            if work.lost_at <= moment < work.ends + NOTICE_SECONDS:
                return math.inf
            if has_left and moment < max(work.ends, hangs_until):
                self.world.reach("a turn kept for a job that has left")
                count += 1
        return count

    def _within(self, start, seconds, rule):
        self.require(trio.current_time() <= start + seconds + ROUNDING, rule)

    def check_clients(self):
        downloading = any(visit.downloading for visit in self.world.visits)
        self.require(not downloading, "no download outlives its job")

    def check_after_stop(self):
        world = self.world
        took = world.stop_ended - world.stop_began
        limit = GRACE_SECONDS + DRAIN_SECONDS * bool(world.server)
        self.require(took <= limit + ROUNDING, "a stop ends within its grace")
        self.require(not self._tasks, "no task outlives a stop")
        self.require(not world.preparers.alive and not world.workers.alive, "nor does a child")
        undeletable = 0
        for visit in world.visits:
            if visit.slot_taken_at is not None and visit.slot_freed_at is None:
                is_stuck = visit.plan.deletion_fails or visit.folder.busy_until > world.stop_began
                self.require(is_stuck and took >= GRACE_SECONDS - ROUNDING, "every slot comes back")
                world.reach("a stop gives up on a deletion")
                undeletable += 1
            elif visit.job is not None:
                self.require(visit.job.phase is Phase.GONE, "every job ends")
        self.require(world.slots_taken == undeletable, "every slot comes back")
        said = "\n".join(world.said)
        self.require("SECRET" not in said, "no token, name or content is told")
        is_quiet = "a connection ended" not in said and "a request ended" not in said
        self.require(is_quiet, "no client's leaving is logged as an error")
        began, ended = said.count("Docling is out"), said.count("Docling is back")
        self.require(began - ended in {0, 1}, "an outage is logged once as it begins and ends")
