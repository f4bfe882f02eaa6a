"""What must hold in every world. A Trio instrument checks it after each step of each task."""

import math

import trio

from tests.harness.plan import ROUNDING, VISIT
from trio_adapter.jobs import registry
from trio_adapter.jobs.job import Phase
from trio_adapter.jobs.reports import report_move
from trio_adapter.settings import LONGEST_BACKOFF, Kind

GRACE_SECONDS = 5
DRAIN_SECONDS = 1
NOTICE_SECONDS = 2


class Invariants(trio.abc.Instrument):
    def __init__(self, world):
        self.world, self.require = world, world.require
        self._waiting = []  # visits that have asked for a slot, in order
        # Tasks that are woken together run in any order, so being passed is fine for an instant.
        self._overtaken = {}
        self._tasks = set()
        self._now = self._last_turn_ended = 0

    def __enter__(self):
        trio.lowlevel.add_instrument(self)
        return self

    def __exit__(self, *_):
        # Trio removes an instrument that raises, so this also fails if a check has crashed.
        trio.lowlevel.remove_instrument(self)

    def watch_slots(self):
        world, slots = self.world, self.world.jobs.resources.slots
        acquire, release = slots.acquire, slots.release

        async def watched_acquire(patience):
            visit = VISIT.get()
            visit.slot_asked_at = began = trio.current_time()
            had_to_wait = slots.taken == world.settings.adapter_max_jobs
            visit.found_one_cleaning = any(v.phase is Phase.CLEANING for v in world.visits)
            visit.found_waiting = len(self._waiting)
            self._waiting.append(visit)
            try:
                await acquire(patience)
                self._note_slot(visit, had_to_wait)
            finally:
                self._waiting.remove(visit)
                longest = max(world.settings.adapter_admission_wait_seconds, 1)
                self._within(began, longest, "the wait for a slot ends at its deadline")
                self._within(self._overtaken.get(visit, math.inf), 0, "slots go in order")

        def watched_release():
            visit = VISIT.get()
            self.require(not visit.has_files, "deletion comes before release")
            self.require(visit.slot_freed_at is None, "a slot is released once")
            visit.slot_freed_at = trio.current_time()
            if len(visit.folder.deletions) > 1:
                world.reach("a deletion that succeeds after all")
            release()
            if self._waiting:
                self._waiting[0].note_slot_given()

        slots.acquire, slots.release = watched_acquire, watched_release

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
        if had_to_wait and not self.world.settings.adapter_admission_wait_seconds:
            self.world.reach("a submit that waits for a job that is leaving")

    def watch_move(self, job, left, seconds):
        """Stands in for the jobs' own observer."""
        report_move(job, left, seconds)
        world, now = self.world, trio.current_time()
        [visit] = [visit for visit in world.visits if visit.folder is job.folder]
        visit.job, visit.phase, visit.phases[job.phase] = job, job.phase, now
        if left in {Phase.CONVERTING, Phase.CHECKING}:
            visit.seconds_converting += seconds
            self._last_turn_ended = now
        if job.phase is Phase.QUEUED and left is Phase.UPLOADING:
            visit.last_attended = now
            self._watch_claims(visit)
        elif job.phase is Phase.QUEUED and visit.losses > visit.losses_seen:
            visit.seconds_converting = 0
        elif job.phase is Phase.CONVERTING:
            self._check_turn(visit)
        elif job.phase is Phase.DOWNLOADING:
            if now == visit.phases[Phase.READY] + world.settings.adapter_result_ttl_seconds:
                world.reach("a claim on the TTL's tick")
        elif job.phase is Phase.CLEANING and job.is_accepted:
            world.reasons.check_outcome(visit, left)
        visit.losses_seen = visit.losses

    def _watch_claims(self, visit):
        claim = visit.job.claim

        def watched_claim(hang_up):
            transfer = claim(hang_up)
            visit.claims += 1
            self.require(visit.claims == 1, "one claim at most")
            return transfer

        visit.job.claim = watched_claim

    def _check_turn(self, visit):
        visits = self.world.visits
        visit.first_turn = min(visit.first_turn, trio.current_time())
        queue = [other.job.number for other in visits if other.phase is Phase.QUEUED]
        self.require(all(visit.job.number < number for number in queue), "turns go in order")
        converting = [other for other in visits if other.is_converting]
        self.require(len(converting) <= self.world.settings.turns, "turns are limited")
        is_alone = len(converting) == 1 or not any(other.losses_seen for other in converting)
        self.require(is_alone, "a document that was lost is sent alone")

    def task_spawned(self, task):
        if task.name in {"job", "call", "outage", "connection"}:
            self._tasks.add(task)

    def task_exited(self, task):
        self._tasks.discard(task)

    def before_task_step(self, task):
        """Before the first step at a new time, so a phase that overran is caught as it ends."""
        if self._now != (now := trio.current_time()):
            self._now = now
            for visit in self.world.visits:
                if visit.phase not in {None, Phase.GONE}:
                    self._check_lateness(visit)

    def after_task_step(self, task):
        world = self.world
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
        if settings.is_patient:  # the pause after a 429 or a refused connection does not count
            was_refused = not settings.adapter_outage_wait_seconds and len(visit.failed_calls)
            conversion += LONGEST_BACKOFF * (visit.heard.count(429) + was_refused)
        limits = {
            Phase.UPLOADING: (phase, settings.upload_timeout_seconds),
            Phase.CONVERTING: (phase, conversion),
            Phase.CHECKING: (Phase.CONVERTING, conversion),
            Phase.READY: (phase, settings.adapter_result_ttl_seconds),
            Phase.DOWNLOADING: (phase, settings.adapter_download_timeout_seconds),
        }
        if phase in limits:
            start, seconds = limits[phase]
            self._within(visit.phases[start], seconds, f"{phase.name} ends at its deadline")
        if phase is Phase.QUEUED:
            self._check_queue(visit)
        if Phase.QUEUED <= phase <= Phase.READY and not visit.polling and not visit.has_left:
            seconds = settings.adapter_abandon_after_seconds or math.inf
            self._within(visit.last_attended, seconds, "an unattended job is abandoned")
        if phase is Phase.CLEANING:
            self.require(not visit.downloading or self.world.server, "no download outlives its job")
        attempts = settings.adapter_upstream_max_attempts
        self.require(visit.heard.count(429) <= attempts, "attempts are capped")

    def _check_queue(self, visit):
        """A job waits only behind another, or for an outage that is not older than the wait."""
        world, settings = self.world, self.world.settings
        if any(other.is_converting for other in world.visits):
            return
        free_since = max(visit.phases[Phase.QUEUED], self._last_turn_ended, self._kept_until())
        if self._now <= free_since + ROUNDING:
            return
        trouble = world.reasons.latest_trouble()
        self.require(trouble is not None, "a free turn is taken")
        if trouble:
            seconds = NOTICE_SECONDS
            self._within(max(free_since, trouble[1]), seconds, "Docling's return is noticed")
            wait = settings.adapter_outage_wait_seconds
            self._within(free_since, wait + 2 * seconds, "an outage holds no job past the wait")

    def _kept_until(self):
        """Atlas converts on after a cancel, and the adapter must reckon with that."""
        settings, until = self.world.settings, 0
        for visit in self.world.visits if settings.kind is Kind.ATLAS else []:
            if visit.work and visit.phase >= Phase.CLEANING:
                ends = max([visit.work.ends, *(span[1] for span in visit.failed_calls)])
                deadline = visit.phases[Phase.CONVERTING] + settings.inference_timeout_seconds
                until = max(until, ends if settings.is_patient else min(ends, deadline))
                if visit.phases[Phase.CLEANING] < self._now <= until:
                    self.world.reach("a turn kept for a job that has left")
        return until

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
