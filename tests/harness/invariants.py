"""What must hold in every world. A Trio instrument checks it after each step of each task."""

import math

import trio

from tests.harness.fakes import VISIT
from trio_adapter import errors
from trio_adapter.jobs import registry
from trio_adapter.jobs.job import Phase
from trio_adapter.settings import Kind

SHUTDOWN_SECONDS = 5
ROUNDING = 1e-6


class Invariants(trio.abc.Instrument):
    def __init__(self, world):
        self.world, self.require = world, world.require
        self._queue = []  # visits, in the order in which they were accepted
        self._waiting = []  # visits that have asked for a slot, in order
        # Tasks that are woken together run in any order, so being passed is fine for an instant.
        self._overtaken_for_slot, self._overtaken_for_turn = {}, {}
        self._tasks = set()
        self._now = 0

    def __enter__(self):
        trio.lowlevel.add_instrument(self)
        return self

    def __exit__(self, *_):
        # Trio removes an instrument that raises, so this also fails if a check has crashed.
        trio.lowlevel.remove_instrument(self)

    def watch_slots(self):
        slots = self.world.desk.shared.slots
        acquire, release = slots.acquire, slots.release

        async def watched_acquire(patience):
            visit, began = VISIT.get(), trio.current_time()
            self._waiting.append(visit)
            try:
                await acquire(patience)
                visit.slot_taken_at = trio.current_time()
                _overtake(self._overtaken_for_slot, self._waiting, visit)
            finally:
                self._waiting.remove(visit)
                longest = max(self.world.settings.adapter_admission_wait_seconds, 1)
                self._within(began, longest, "the wait for a slot ends at its deadline")
                self._within(self._overtaken_for_slot.get(visit, math.inf), 0, "slots go in order")

        def watched_release():
            visit = VISIT.get()
            self.require(not visit.has_files, "deletion comes before release")
            self.require(visit.slot_freed_at is None, "a slot is released once")
            visit.slot_freed_at = trio.current_time()
            release()

        slots.acquire, slots.release = watched_acquire, watched_release

    def task_spawned(self, task):
        if task.name in {"job", "errand"}:
            self._tasks.add(task)

    def task_exited(self, task):
        self._tasks.discard(task)

    def after_task_step(self, task):
        world, settings = self.world, self.world.settings
        if world.desk is None:
            return
        known = world.desk.shared.registry
        self.require(
            len(world.spool.folders) <= world.slots_taken <= settings.adapter_max_jobs,
            "job folders <= slots held <= MAX_JOBS",
        )
        self.require(len(known.failed) <= registry.MOST_FAILURES, "the table of failures is capped")
        at_docling = 0
        clock_has_moved, self._now = self._now != trio.current_time(), trio.current_time()
        for visit in world.visits:
            if visit.job is None and visit.folder is not None:
                result = visit.folder.result
                visit.job = next((j for j in known.live.values() if j.result is result), None)
            if visit.job is not None:
                if clock_has_moved:
                    # The phase as last seen, so that one which overran is caught even as it ends.
                    self._check_deadlines(visit, max(visit.phases, default=None))
                self._check_job(visit)
                at_docling += self._occupies_docling(visit)
        self.require(at_docling <= settings.turns, "Docling is kept within the concurrency")

    def _check_job(self, visit):
        job, settings = visit.job, self.world.settings
        if Phase.GONE in visit.phases:
            return
        if job.phase not in visit.phases:
            if job.accepted and visit not in self._queue:
                self._queue.append(visit)
                visit.last_attended = trio.current_time()
            if job.phase is Phase.CONVERTING:
                _overtake(self._overtaken_for_turn, self._queue, visit)
            if job.phase is Phase.CLEANING:
                self._check_cause(visit)
            visit.phases[job.phase] = trio.current_time()
        self.require(
            len(visit.attempts) <= settings.adapter_upstream_max_attempts, "attempts are capped"
        )

    def _check_deadlines(self, visit, phase):
        settings = self.world.settings
        conversion = (Phase.CONVERTING, settings.inference_timeout_seconds)
        limits = {
            Phase.UPLOADING: (phase, settings.upload_timeout_seconds),
            Phase.CONVERTING: conversion,
            Phase.CHECKING: conversion,
            Phase.READY: (phase, settings.adapter_result_ttl_seconds),
            Phase.DOWNLOADING: (phase, settings.adapter_download_timeout_seconds),
        }
        if phase in limits:
            start, seconds = limits[phase]
            self._within(visit.phases[start], seconds, f"{phase.name} ends at its deadline")
        if phase is Phase.QUEUED:
            self._within(self._overtaken_for_turn.get(visit, math.inf), 0, "turns go in order")
        if phase and Phase.QUEUED <= phase <= Phase.READY and not visit.polling:
            seconds = settings.adapter_abandon_after_seconds or math.inf
            self._within(visit.last_attended, seconds, "an unattended job is abandoned")

    def _within(self, start, seconds, rule):
        self.require(trio.current_time() <= start + seconds + ROUNDING, rule)

    def _occupies_docling(self, visit):
        """Atlas converts on after a cancel, and the adapter must reckon with that."""
        if visit.job.phase is Phase.CONVERTING:
            return True
        if visit.docling_ends <= self._now:
            return False
        settings = self.world.settings
        turn_ends = visit.phases.get(Phase.CONVERTING, 0) + settings.inference_timeout_seconds
        converts_on = trio.current_time() < min(visit.docling_ends, turn_ends) - ROUNDING
        is_open = not self.world.desk.shared.registry.closed
        return settings.kind is Kind.ATLAS and converts_on and is_open

    def _check_cause(self, visit):
        """No job is lost without a reason in its own plan."""
        plan, error = visit.plan, visit.job.error
        answers = {answer.what for answer in plan.answers}
        fault = plan.disk_fault and plan.disk_fault[1]
        reasons = {
            errors.InternalError: fault in {"error", "bug"} or "bug" in answers,
            errors.OutOfSpace: fault == "full",
            errors.Busy: 429 in answers,
            errors.Unreachable: answers & {"refused", "dies", 502},
            errors.CouldNotConvert: 500 in answers,
            errors.InvalidResult: "cut" in answers,
            errors.ResultTooLarge: "endless" in answers,
            errors.Abandoned: self.world.settings.adapter_abandon_after_seconds
            and not visit.claims,
            errors.Expired: not visit.claims,
            None: visit.claims,
        }
        self.require(reasons.get(error, True), f"{error and error.__name__} has a reason")

    def check_after_shutdown(self):
        world = self.world
        took = world.shutdown_ended - world.shutdown_began
        self.require(took <= SHUTDOWN_SECONDS + ROUNDING, "shutdown ends within its grace")
        self.require(not self._tasks, "no task outlives shutdown")
        self.require(not world.downloads, "no download outlives its job")
        undeletable = 0
        for visit in world.visits:
            if visit.slot_taken_at is not None and visit.slot_freed_at is None:
                is_stuck = visit.plan.deletion_fails and took >= SHUTDOWN_SECONDS - ROUNDING
                self.require(is_stuck, "every slot comes back")
                undeletable += 1
            elif visit.job is not None:
                self.require(visit.job.phase is Phase.GONE, "every job ends")
        self.require(world.slots_taken == undeletable, "every slot comes back")
        self.require("SECRET" not in "".join(world.said), "no token, name or content is told")


def _overtake(since, queue, visit):
    for earlier in queue[: queue.index(visit)]:
        since.setdefault(earlier, trio.current_time())
