"""Every refusal, failure and broken download needs a reason in its own world.

The reasons come from the plans and from what the fakes did, never from the adapter's own state.
A deadline counts as a reason only if it has really passed and something was slow enough.
"""

import math

import trio

from tests.harness.plan import FOREVER, ROUNDING
from trio_adapter import errors
from trio_adapter.jobs.job import Phase
from trio_adapter.state import Mode

# Troubles this close together are one outage: a probe's pause, and the watch for a relapse.
ONE_OUTAGE = 4
STRANGERS_WAIT = 10
POLL_DELAY = 1.1  # docling-serve is asked once a second at least
HARMLESS_SPELLS = {"no file"}


class Reasons:
    def __init__(self, world):
        self.world, self.settings, self.require = world, world.settings, world.require

    def check_refusal(self, visit):
        settings, plan, folder = self.settings, visit.plan, visit.folder
        reasons = {
            errors.Full: lambda: self._was_full(visit),
            errors.ShuttingDown: lambda: self.world.is_stopping,
            errors.BrokenForm: lambda: plan.upload_is_broken,
            errors.UploadTimedOut: lambda: (
                _has_passed(visit.slot_taken_at, settings.upload_timeout_seconds)
                and plan.upload_takes + folder.seconds_spent >= settings.upload_timeout_seconds
            ),
            errors.OutOfSpace: lambda: folder.fault == "full",
            errors.InternalError: lambda: folder.fault in {"error", "bug"},
        }
        self._require_one(reasons, visit.refusal)

    def _was_full(self, visit):
        asked, now = visit.slot_asked_at, trio.current_time()
        if asked is None:
            return False
        holders = [
            other
            for other in self.world.visits
            if other.slot_taken_at is not None
            and (other.slot_freed_at is None or other.slot_freed_at >= now)
        ]
        patience = max(self.settings.adapter_admission_wait_seconds, visit.found_one_cleaning)
        if visit.found_waiting >= 64:
            patience = 0
        return len(holders) >= self.settings.adapter_max_jobs and _has_passed(asked, patience)

    def check_reply(self, visit, refusal):
        """A poll, download or cancel was refused."""
        phases, now = visit.phases, trio.current_time()
        is_remembered = visit.job.failure and not _has_passed(
            phases.get(Phase.CLEANING, now), self.settings.adapter_result_ttl_seconds
        )
        was_claimed = Phase.DOWNLOADING in phases
        if was_claimed and refusal is errors.UnknownTask and len(visit.downloads) > 1:
            self.world.reach("a claim that comes second")
        failures = sum(bool(v.job and v.job.failure) for v in self.world.visits)
        reasons = {
            errors.StillRunning: lambda: phases.get(Phase.READY, math.inf) >= now,
            errors.TaskFailed: lambda: visit.job.error or visit.job.scope.cancel_called,
            errors.UnknownTask: lambda: (
                was_claimed or (Phase.CLEANING in phases and (not is_remembered or failures > 2))
            ),
        }
        self._require_one(reasons, refusal)

    def check_disconnect(self, visit):
        """The adapter has ended a connection, or refused one."""
        job_has_ended = visit.job is not None and visit.job.error is not None
        is_excused = job_has_ended or visit.has_left or not self.world.is_listening
        is_slow = any(
            d.takes >= self.settings.adapter_download_timeout_seconds for d in visit.downloads
        )
        self.require(
            is_excused or is_slow or visit.plan.is_deaf, "a broken connection has a reason"
        )

    def check_outcome(self, visit, last_phase):
        settings, heard, error = self.settings, visit.heard, visit.job.error
        if error is None:
            return self._note_delivery(visit)
        phases, fault = visit.phases, visit.folder.fault
        reasons = {
            errors.Cancelled: lambda: self._was_cancelled(visit),
            errors.Abandoned: lambda: (
                last_phase < Phase.DOWNLOADING
                and all(began == trio.current_time() for began in visit.polling)
                and _has_passed(
                    visit.last_attended, settings.adapter_abandon_after_seconds or FOREVER
                )
            ),
            errors.Expired: lambda: (
                last_phase is Phase.READY
                and _has_passed(phases[Phase.READY], settings.adapter_result_ttl_seconds)
            ),
            errors.DownloadTimedOut: lambda: (
                _has_passed(phases[Phase.DOWNLOADING], settings.adapter_download_timeout_seconds)
                and max(d.takes for d in visit.downloads) + visit.folder.seconds_spent
                >= settings.adapter_download_timeout_seconds
            ),
            errors.DownloadInterrupted: lambda: (
                visit.has_left
                or self.world.is_stopping
                or self.world.has_crashed
                or any(
                    _has_passed(phases[Phase.DOWNLOADING], seconds)
                    for d in visit.downloads
                    for seconds in (d.leaves_after, settings.adapter_download_timeout_seconds)
                )
            ),
            errors.TimedOut: lambda: (
                504 in heard or (408 in heard and self._is_lost(visit)) or self._was_slow(visit)
            ),
            errors.Busy: lambda: (
                heard.count(429) + len(visit.failed_calls) * self._is_impatient(visit)
                >= settings.adapter_upstream_max_attempts
            ),
            errors.Unreachable: lambda: self._is_lost(visit) or self._could_not_wait(visit),
            errors.CredentialRefused: lambda: self._was_locked_out(visit),
            errors.TaskForgotten: lambda: self._is_lost(visit),
            errors.WorkerDied: lambda: self._is_lost(visit),
            errors.InvalidResult: lambda: (
                "garbage" in heard
                or visit.cut_results >= 3
                or (visit.cut_results and self._is_lost(visit))
            ),
            errors.ResultTooLarge: lambda: {"endless", "outgrows"} & set(heard),
            errors.TooLargeForDocling: lambda: 413 in heard,
            errors.CouldNotConvert: lambda: 500 in heard,
            errors.OutOfSpace: lambda: fault == "full",
            errors.InternalError: lambda: fault in {"error", "bug"} or "bug" in heard,
        }
        return self._require_one(reasons, error)

    def _note_delivery(self, visit):
        self.require(Phase.DOWNLOADING in visit.phases, "only a download delivers")
        for probe, is_reached in {
            "a delivery after an outage": visit.failed_calls,
            "a delivery after a token's rotation": 401 in visit.heard,
            "a delivery on the second sending": visit.losses,
            "a task taken up again after an outage": visit.failed_calls
            and len(visit.attempts) == 1,
            "a delivery during a hand-over": self.world.state.mode is Mode.HANDING_OVER,
        }.items():
            if is_reached:
                self.world.reach(probe)

    def _was_cancelled(self, visit):
        world = self.world
        if visit.answered_at is None and (visit.has_left or visit.patience.cancel_called):
            world.reach("a submit whose answer never left")
            return True
        if world.hands_over and not visit.has_cancelled:
            world.reach("a hand-over cancels a job that nobody can fetch")
            return not visit.client.is_connected
        return visit.has_cancelled or world.is_stopping or world.has_crashed

    def _was_slow(self, visit):
        timeout = self.settings.inference_timeout_seconds
        work = visit.work and visit.work.answer.after
        paused = 429 in visit.heard or (visit.failed_calls and self._is_impatient(visit))
        has_a_cause = (work or 0) + visit.folder.seconds_spent + POLL_DELAY >= timeout
        is_due = visit.seconds_converting >= timeout - ROUNDING
        return is_due and (has_a_cause or paused or visit.was_stalled)

    def _is_impatient(self, visit):
        """Whether an outage is not waited for at all."""
        is_stranger = visit.met_a_stranger and not self.settings.is_patient
        return is_stranger or not self.settings.adapter_outage_wait_seconds

    def _is_lost(self, visit):
        if visit.losses >= 2:
            self.world.reach("a document lost twice")
        return visit.losses >= 2 or (visit.losses and self._could_not_wait(visit))

    def _could_not_wait(self, visit):
        wait = self.settings.adapter_outage_wait_seconds
        if (visit.failed_calls or visit.losses) and self._is_impatient(visit):
            return True
        if not (self.world.docling.has_answered or self.settings.is_patient):
            wait = min(wait, STRANGERS_WAIT)
        trouble = self.latest_trouble()
        if trouble and _has_passed(trouble[0], wait) and not _has_passed(trouble[1], ONE_OUTAGE):
            self.world.reach("an outage longer than the wait")
            return True
        in_vain = sum(ended - began + 2 * POLL_DELAY for began, ended in visit.failed_calls[:-1])
        return len(visit.failed_calls) > 1 and in_vain + visit.folder.seconds_spent >= wait

    def _was_locked_out(self, visit):
        has_no_rotation = self.settings.api_token_file is None or visit.met_a_new_token
        return (401 in visit.heard and has_no_rotation) or self._could_not_wait(visit)

    def latest_trouble(self):
        """When the latest run of spells and failed calls began and ended."""
        now, docling = trio.current_time(), self.world.docling
        spells = [[s.begins, s.ends] for s in docling.spells if s.what not in HARMLESS_SPELLS]
        run = None
        for began, ended in sorted(span for span in spells + docling.troubles if span[0] <= now):
            if run and began <= run[1] + ONE_OUTAGE:
                run[1] = max(run[1], ended)
            else:
                run = [began, ended]
        return run

    def _require_one(self, reasons, error):
        self.require(error in reasons and reasons[error](), f"{error.__name__} has a reason")


def _has_passed(start, seconds):
    return trio.current_time() >= start + seconds - ROUNDING
