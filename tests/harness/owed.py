"""What a user is owed. Every refusal, failure and broken download needs a reason in its world.

The reasons come from the plans, Docling's timeline and the documented limits. Nothing here knows
how the adapter tries again, what it sends to find out, or what it makes of a status code.
"""

import math

import trio

from tests.harness.plan import FOREVER, ROUNDING
from trio_adapter.causes import errors
from trio_adapter.jobs.job import Phase
from trio_adapter.settings import Kind, Recovery
from trio_adapter.state import Mode

NOTICE_SECONDS = 2  # within which Docling's return is noticed
SLOW_NOTICE_SECONDS = 30  # where only a real document gets through
UNTRUSTED_WAIT = 10
FETCH_SECONDS = 60  # for which a finished result is asked for again
POLL_DELAY = 1.1  # docling-serve is asked once a second at least
CHECK_SECONDS = 300
PREPARE_SECONDS = 180
LOCAL_RESTART_SECONDS = 30

# What may truly be said of a document that Docling has treated so, even once.
VERDICTS = {
    413: errors.TooLargeForDocling,
    500: errors.CouldNotConvert,
    504: errors.TimedOut,
    "garbage": errors.InvalidResult,
    "endless": errors.ResultTooLarge,
    "outgrows": errors.ResultTooLarge,
    "bug": errors.InternalError,
}
# What a wrong address or an Atlas without a token gives, until Docling has once answered.
MISTAKES = {200: errors.Unreachable, 404: errors.Unreachable, 503: errors.CredentialRefused}
REFUSALS = {errors.CouldNotConvert, errors.TooLargeForDocling, errors.Blocked}
LOSSES = {errors.Unreachable, errors.TaskForgotten, errors.WorkerDied, errors.InvalidResult}


class Owed:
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
        patience = max(visit.slot_wait, visit.found_one_cleaning)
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

    def check_sending(self, visit, is_the_copy):
        self.require(len(visit.losses) < 3, "no document is lost more than three times")
        self.require(_has_passed(visit.may_send_again_at, 0), "Retry-After is honoured")
        if visit.has_a_copy and is_the_copy:
            self.require(visit.sent != visit.content, "the original is the last to be sent")
        elif visit.has_a_copy and visit.sent != visit.content:
            was_refused = {413, 500} & {*visit.heard, *visit.pretended} or visit.is_refused_alone
            self.require(was_refused, "the original goes only after its copy was refused")
        else:
            self.require(not is_the_copy, "only a whole copy is sent")

    def check_result(self, visit):
        is_warned = any("not prepared" in notice.sentence for notice in visit.job.notices)
        is_right = visit.is_prepared and (visit.sent == visit.copy) == visit.has_a_copy
        is_off = self.settings.adapter_recover_text is Recovery.OFF and not visit.is_prepared
        is_due = bool(visit.plan.preparation) and not is_right and not is_off
        self.require(is_warned == is_due, "a document that went unprepared says so, and no other")
        if is_due and not visit.is_prepared and visit.plan.preparation.what in {"edits", "leaves"}:
            took = visit.plan.preparation.after + visit.folder.seconds_spent
            self.require(took >= PREPARE_SECONDS, "a preparation gets its time")

    def check_outcome(self, visit, last_phase):
        settings, error = self.settings, visit.job.error
        if error is None:
            return self._note_delivery(visit)
        if error in self._doclings_doing(visit):
            had_a_spare = visit.sent == visit.copy and visit.folder.upload.size
            self.require(not (error in REFUSALS and had_a_spare), "preparing costs no document")
            return None
        phases, fault = visit.phases, visit.folder.fault
        reasons = {
            errors.Cancelled: lambda: self._was_cancelled(visit),
            errors.Abandoned: lambda: last_phase < Phase.DOWNLOADING and self._was_left(visit),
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
            errors.TimedOut: lambda: self._was_slow(visit, last_phase),
            errors.UnknownEncoding: lambda: visit.plan.preparation.what == "verdict",
            errors.OutOfSpace: lambda: fault == "full",
            errors.InternalError: lambda: fault in {"error", "bug"},
        }
        return self._require_one(reasons, error)

    def _note_delivery(self, visit):
        self.require(Phase.DOWNLOADING in visit.phases, "only a download delivers")
        for probe, is_reached in {
            "a delivery after an outage": visit.failed_calls,
            "a delivery after a token's rotation": visit.met_another_token,
            "a delivery on the second sending": len(visit.losses) == 1,
            "a delivery on the third sending": len(visit.losses) == 2,
            "a delivery by a second local worker": visit.losses
            and self.settings.kind is Kind.LOCAL,
            "a task taken up again after an outage": visit.failed_calls
            and len(visit.attempts) == 1,
            "a delivery of the original after its copy": visit.has_a_copy
            and visit.sent == visit.content,
            "a delivery after a preparer's crash": visit.plan.preparation
            and visit.plan.preparation.what == "crashes",
            "a delivery past a gate that no trial opens": visit.failed_calls
            and self.world.scenery.trials == "refused",
            "a result that is fetched on a third try": len(visit.fetches) >= 3,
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

    def _was_left(self, visit):
        """A poll that begins on the very tick of the deadline may come too late."""
        now, seconds = trio.current_time(), visit.abandon_after
        last = max(ended for began, ended in visit.attended if began < now)
        return all(began == now for began in visit.polling) and _has_passed(last, seconds)

    def _was_slow(self, visit, last_phase):
        if last_phase is Phase.CHECKING:
            is_due = _has_passed(visit.phases[Phase.CHECKING], CHECK_SECONDS)
            return is_due and visit.folder.seconds_spent >= CHECK_SECONDS
        timeout = self.settings.inference_timeout_seconds
        works = [work for work in self.world.docling.works if work.visit is visit]
        needed = visit.folder.seconds_spent + POLL_DELAY
        for work in works[-2:] if visit.has_a_copy else works[-1:]:
            needed += work.ends - work.began + POLL_DELAY * visit.has_a_copy
        was_held_up = (
            visit.was_stalled
            or 429 in visit.heard
            or (visit.failed_calls and self._was_not_waited_for(visit))
            or self.world.docling.spells_of("flaky polls")
            or self._had_no_worker(since=visit.first_turn)
        )
        return visit.seconds_converting >= timeout - ROUNDING and (needed >= timeout or was_held_up)

    def _doclings_doing(self, visit):
        """The causes with which this document may fail, for all that Docling and the way did."""
        settings, heard = self.settings, visit.heard
        causes = {VERDICTS[what] for what in heard if what in VERDICTS}
        of_a_loss = LOSSES | {VERDICTS[status] for status in visit.pretended if status in VERDICTS}
        if {400, 408} & visit.pretended:
            of_a_loss |= {errors.TimedOut}

        if visit.is_refused_alone and (not visit.is_converted or self._was_asked_for_long(visit)):
            self.world.reach("a document that alone is refused")
            causes |= {errors.Blocked, errors.Unreachable} if self._is_out(0) else {errors.Blocked}
            causes |= {errors.InvalidResult} if {"cut", "garbage"} & {*heard} else set()
        elif visit.is_converted and self._was_asked_for_long(visit):
            causes |= {errors.Blocked} if self.world.docling.spells_of("flaky fetches") else set()
        if visit.met_another_token and settings.api_token_file is None:
            causes |= {errors.CredentialRefused}

        # The documented limits.
        is_one_spell = any(
            sum(spell.begins <= moment < spell.ends for moment in visit.failed_calls) >= 3
            for spell in self.world.docling.spells_of("submits 500", "submits 502")
        )
        is_one_spell &= set(visit.losses) == {"on the way"}  # then it is an outage, and no more
        if len(visit.losses) == 3 and visit.losses[-1] != "in company" and not is_one_spell:
            self.world.reach("a document lost three times")
            causes |= of_a_loss
        if visit.failed_calls and self._is_untrusted(visit, visit.failed_calls[-1]):
            causes |= {MISTAKES[status] for status in visit.pretended if status in MISTAKES}
        refusals = heard.count("refused") * self._was_not_waited_for(visit)
        if self._has_had_its_attempts(visit, heard.count(429) + refusals):
            causes |= {errors.Busy, errors.Unreachable} if refusals else {errors.Busy}
        if "vanished" in heard and self._was_not_waited_for(visit):
            causes |= {errors.Unreachable}
        if not settings.adapter_outage_wait_seconds and (visit.failed_calls or visit.losses):
            causes |= of_a_loss | {errors.CredentialRefused}
        if settings.kind is Kind.LOCAL:
            return causes | ({errors.Unreachable} if self._had_no_worker() else set())
        if self._is_out(self.outage_wait(visit, trio.current_time()) or FOREVER):
            self.world.reach("an outage longer than the wait")
            causes |= {errors.Unreachable}
            if self.world.docling.spells_of("new token", "new file", 403):
                causes |= {errors.CredentialRefused}
        return causes

    def _was_asked_for_long(self, visit):
        return len(visit.fetches) >= 3 and _has_passed(visit.fetches[0], FETCH_SECONDS)

    def _has_had_its_attempts(self, visit, count):
        if visit.most_attempts:
            return count >= visit.most_attempts
        # The first pause here is under the second that Atlas asks for.
        return count >= 3 and _has_passed(
            visit.attempts[0], self.settings.inference_timeout_seconds - 1
        )

    def outage_wait(self, visit, moment):
        wait = self.settings.adapter_outage_wait_seconds
        return min(wait, UNTRUSTED_WAIT) if self._is_untrusted(visit, moment) else wait

    def _is_untrusted(self, visit, moment):
        """Whether the address may be mistyped, for all that this client is owed."""
        return moment <= self.world.docling.first_answer and not visit.is_patient

    def _was_not_waited_for(self, visit):
        is_off = not self.settings.adapter_outage_wait_seconds
        return is_off or self._is_untrusted(visit, min(visit.failed_calls, default=FOREVER))

    @property
    def notice_seconds(self):
        return NOTICE_SECONDS if self.world.scenery.trials == "pass" else SLOW_NOTICE_SECONDS

    def _had_no_worker(self, since=None):
        """Workers that cannot start are tried again after growing pauses."""
        now = trio.current_time()
        return self.settings.kind is Kind.LOCAL and any(
            spell.begins <= now
            and (now if since is None else since) <= spell.ends + LOCAL_RESTART_SECONDS
            for spell in self.world.docling.spells_of("down")
        )

    def _is_out(self, for_seconds):
        began, ends = self.latest_outage()
        return _has_passed(began, for_seconds) and trio.current_time() <= ends + NOTICE_SECONDS

    def latest_outage(self):
        """When the latest run of spells began and ends. A gap too short to notice is none."""
        docling, began, ends = self.world.docling, -FOREVER, -FOREVER
        # A token file that is missing does harm only while it hides a new token.
        harmless = {"busy"} if docling.spells_of("new token", "new file") else {"busy", "no file"}
        harmless |= {"flaky polls", "flaky fetches"}
        for spell in sorted(docling.spells, key=lambda spell: spell.begins):
            if spell.what not in harmless and spell.begins <= trio.current_time():
                began = began if spell.begins <= ends + self.notice_seconds else spell.begins
                ends = max(ends, spell.ends)
        return began, ends

    def _require_one(self, reasons, error):
        self.require(error in reasons and reasons[error](), f"{error.__name__} has a reason")


def _has_passed(start, seconds):
    return trio.current_time() >= start + seconds - ROUNDING
