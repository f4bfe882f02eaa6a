"""Breaks a copy of the job code in one way after another. Some world must catch each."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import ROOT
from tests.harness.scenarios import RARE_WORLDS, draw, play, run
from trio_adapter.tuning import collect_garbage_less_often

# These go first to save time. Each catches a break that no lower seed does.
FIRST_SEEDS = [498, 521, 751, 1001]
MOST_WORLDS = 3000  # CI also plays all of these on the unbroken code
CONTROL_WORLDS = 300

ADMISSION, LIFECYCLE, JOB = "jobs/admission.py", "jobs/lifecycle.py", "jobs/job.py"
STEPS, PREPARERS, PATIENCE = "jobs/steps.py", "jobs/preparers.py", "patience.py"
CONVERTER, TURNS, SERVE = "upstream/converter.py", "upstream/turns.py", "upstream/docling_serve.py"
DECISION, FACTS, GATE = (f"upstream/outages/{name}.py" for name in ("decision", "facts", "gate"))
ACQUIRE = "await self._free.acquire()"
CONTROL = (LIFECYCLE, "CLEANUP_WAIT_SECONDS = 2", "CLEANUP_WAIT_SECONDS = 1 + 1")

THAT_LEAK_OR_OVERRUN = {
    "no shield round the deletion": ("jobs/cleanup.py", "shield=True", "shield=False"),
    "release before delete": (
        LIFECYCLE,
        "if await resources.cleanup.delete(job.folder, job.id):\n        resources.slots.release()",
        "resources.slots.release()\n    await resources.cleanup.delete(job.folder, job.id)",
    ),
    "a failed deletion counts as done": ("jobs/cleanup.py", "return False", "pass"),
    "no admission deadline": ("jobs/slots.py", "current_time() + patience", "current_time() + 1e9"),
    "no upload deadline": (ADMISSION, "resources.settings.upload_timeout_seconds", "1e9"),
    "no conversion deadline": (CONVERTER, "+ self._history.seconds_left", "+ 1e9"),
    "no deadline on the check": (
        STEPS,
        "+ CHECK_SECONDS, errors.TimedOut):\n            return",
        "+ 1e9, errors.TimedOut):\n            return",
    ),
    "no deadline on preparing": (PREPARERS, "fail_after(PREPARE_SECONDS)", "fail_after(1e9)"),
    "an idle preparer stays": (PREPARERS, "IDLE_SECONDS = 10", "IDLE_SECONDS = 1000"),
    "a slot holds three files": (STEPS, "await files.empty(self.spare)", "pass"),
    "a preparation holds the queue": (STEPS, "PLACE_SECONDS = 3", "PLACE_SECONDS = 300"),
    "a preparation costs a job its place": (STEPS, "PLACE_SECONDS = 3", "PLACE_SECONDS = 0"),
    "no TTL": (LIFECYCLE, "settings.adapter_result_ttl_seconds", "1e9"),
    "no download deadline": (LIFECYCLE, "settings.adapter_download_timeout_seconds", "1e9"),
    "no abandonment": (JOB, "abandon_after or math.inf", "math.inf"),
    "no end to a stop": ("jobs/cleanup.py", "trio.current_time() + GRACE_SECONDS", "1e9"),
    "no end to an outage's wait": (GATE, "= self._seconds_to_wait(patience)", "= 500"),
    "a stalled reader keeps its connection": (LIFECYCLE, "job.transfer.abort()", "pass"),
    "a cancel gives the turn away": ("upstream/atlas.py", "with turn, ", "with "),
    "turns out of order": (TURNS, "turn: turn.number", "turn: -turn.number"),
    "slots out of order": ("jobs/slots.py", ACQUIRE, f"await trio.sleep(waiters == 0); {ACQUIRE}"),
    "attempts without end": (DECISION, "if history.attempts >=", "if 0 >="),
    "a lost document is sent without end": (DECISION, "if losses >=", "if 0 >="),
    "no cap on failures": ("jobs/registry.py", "len(self.failed) <= MOST_FAILURES and ", ""),
    "an exception's text is logged": (LIFECYCLE, "type_of(bug)", "bug"),
    "a disconnect is logged as an error": (
        "web/connection.py",
        "await trio.lowlevel.checkpoint_if_cancelled()",
        "pass",
    ),
    "a double claim": (
        JOB,
        "        self.require_result()\n        self.transfer =",
        "        if self.transfer:\n            return self.transfer\n"
        "        self.require_result()\n        self.transfer =",
    ),
}
THAT_ONLY_LOSE_DOCUMENTS = {
    "every submit is refused": (
        "jobs/slots.py",
        "if self._free.value:",
        "if True:\n                raise errors.Full\n            if False:",
    ),
    "every conversion times out": (CONVERTER, "+ self._history.seconds_left", "+ 0"),
    "an early upload deadline": (ADMISSION, "upload_timeout_seconds", "upload_timeout_seconds - 1"),
    "an early conversion deadline": (
        CONVERTER,
        "+ self._history.seconds_left",
        "+ self._history.seconds_left - 1",
    ),
    "an early TTL": (LIFECYCLE, "ttl_seconds", "ttl_seconds - 1"),
    "an early download deadline": (LIFECYCLE, "timeout_seconds", "timeout_seconds - 1"),
    "an early abandonment": (JOB, "+ self._abandon_after", "+ self._abandon_after - 1"),
    "an early 429": ("jobs/slots.py", "+ patience", "+ patience / 2"),
    "no wait for a job that is leaving": (ADMISSION, "SECONDS = 1.0", "SECONDS = 0"),
    "a poll does not hold off abandonment": (JOB, "self._polls or self.transfer", "self.transfer"),
    "the TTL trusts its scope": (
        LIFECYCLE,
        "ttl_seconds):\n        await job.reached(Phase.DOWNLOADING)",
        "ttl_seconds) as ttl:\n        await job.reached(Phase.DOWNLOADING)\n"
        "    if ttl.cancel_called:\n        raise errors.Expired",
    ),
    "one attempt too few": (DECISION, "if history.attempts >=", "if history.attempts + 1 >="),
    "an outage is not waited out": (
        DECISION,
        "if not settings.adapter_outage_wait_seconds:",
        "if True:",
    ),
    "half the outage wait": (GATE, "_to_wait(patience)", "_to_wait(patience) / 2"),
    "an outage spends the deadline": (
        DECISION,
        "(case.answered_after or 0) if",
        "(case.seconds + 2) if",
    ),
    "Docling's return is noticed late": (GATE, "TRIAL_PAUSE = 1.0", "TRIAL_PAUSE = 3.0"),
    "a lost document gets two sendings": (DECISION, "if losses >=", "if losses + 1 >="),
    "no document tries a shut gate": (GATE, "self._waiting[min(self._waiting)].set()", "pass"),
    "a document's success leaves the gate shut": (
        GATE,
        "self._note_answer(trio.current_time(), is_busy=False)",
        "pass",
    ),
    "trying a shut gate counts": (CONVERTER, "return Trial.STILL_OUT if", "return Trial.FAILED if"),
    "a result is asked for three times": (DECISION, "FETCH_SECONDS = 60", "FETCH_SECONDS = 0"),
    "a first byte never gets longer": (SERVE, "min(2 * silence", "min(silence"),
    "a date in Retry-After is ignored": ("upstream/network.py", "_moment(text)", "None"),
    "LightRAG is refused like any client": (PATIENCE, "slot_wait=100", "slot_wait=0"),
    "LightRAG gets three attempts": (PATIENCE, "max(attempts, PATIENT.attempts)", "3"),
    "LightRAG's address may be mistyped": (PATIENCE, "address=True", "address=False"),
    "a preparer's crash fails the job": (PREPARERS, ", errors.WorkerDied)", ")"),
    "a refused copy fails the job": (STEPS, "except _REFUSALS:", "except ():"),
    "a third sending is not alone": (DECISION, "self.losses == MOST_SENDINGS - 1", "False"),
    "a stall is never broken off": ("upstream/network.py", "SECONDS = 30", "SECONDS = 3000"),
    "the token file is read once": ("upstream/credential.py", "self._token = token", "pass"),
    "a refused new token is not waited out": (
        DECISION,
        "settings.api_token_file is not None",
        "False",
    ),
    "docling-serve's time-out comes first": (SERVE, "math.ceil(longest) + TIMEOUT_MARGIN", "1"),
    "a hand-over is a stop": ("service.py", "state.mode is Mode.HANDING_OVER", "False"),
}
THAT_BLAME_WRONGLY = {
    "a second sending is alone": (DECISION, "self.losses == MOST_SENDINGS - 1", "self.losses > 0"),
    "a lost document keeps its old deadline": (
        DECISION,
        "whole_deadline = case.settings.inference_timeout_seconds",
        "whole_deadline = case.history.seconds_left",
    ),
    "a refusal is final at once": (DECISION, "if refusals >=", "if 9 >="),
    "a refused document is sent on and on": (DECISION, "PAUSES = (0, 15)", "PAUSES = (1,) * 99"),
    "a refused document holds the others": (DECISION, "PAUSES = (0, 15)", "PAUSES = (0, 45)"),
    "a firewall is taken for a wrong token": (DECISION, "else errors.Blocked", "else fact.cause"),
    "a known address is taken for mistyped": (DECISION, " and not is_address_trusted", ""),
    "any answer is Docling's": (FACTS, '"detail" in object_in(answer.body)', "True"),
    "a verdict needs no health": (
        FACTS,
        "Proof.HEALTH: is_in_doclings_form and answer.is_healthy",
        "Proof.HEALTH: is_in_doclings_form",
    ),
    "a late upload is a verdict": (
        FACTS,
        "IN_FORM, news=News.LOST, cause=errors.TimedOut, proof=Proof.TRIAL",
        "IN_FORM, news=News.VERDICT, cause=errors.TimedOut, proof=Proof.FORM",
    ),
    "a fetch holds the next document": (SERVE, "turn.pass_on()", "pass"),
    "a copy that went unprepared is not told": (PREPARERS, "[Notice(Lack.NOT_PREPARED)]", "[]"),
    "retryable is ignored": (FACTS, 'failure.get("retryable")', "False"),
    "a page is taken for a zip": ("upstream/remote.py", 'if head != b"PK":', "if False:"),
    "the trial leaves out the result": (
        SERVE,
        "in (POLL_ROUTE, RESULT_ROUTE):",
        "in (POLL_ROUTE,):",
    ),
    "an old trial vouches for submits": (SERVE, 'self._trial_id = ""  #', "pass  #"),
    "Atlas's lost conversion is not waited for": (GATE, "MET_BUSY if is_busy", "MET_BUSY if False"),
    "trials come too often": (GATE, "TRIAL_PAUSE = 1.0", "TRIAL_PAUSE = 0.5"),
}
MUTANTS = THAT_LEAK_OR_OVERRUN | THAT_ONLY_LOSE_DOCUMENTS | THAT_BLAME_WRONGLY


def mutated(file, old, new):
    source = (ROOT / "trio_adapter" / file).read_text()
    assert source.count(old) == 1, f"{file} no longer has exactly one {old!r}"
    return source.replace(old, new)


def play_all(count):
    collect_garbage_less_often()
    rare = (("a rare world", scenario) for scenario in RARE_WORLDS)
    drawn = ((f"seed {seed}", draw(seed)) for seed in [*FIRST_SEEDS, *range(count)])
    for name, scenario in chain(rare, drawn):
        try:
            run(play, scenario, schedule=scenario.schedule)
        except AssertionError as failure:
            sys.exit(f"{str(failure).splitlines()[0]} ({name})")


def play_with(mutant, worlds=MOST_WORLDS):
    with TemporaryDirectory() as copy:
        for package in ("trio_adapter", "tests"):
            shutil.copytree(ROOT / package, Path(copy, package))
        Path(copy, "trio_adapter", mutant[0]).write_text(mutated(*mutant))
        command = [sys.executable, "-c", f"import tests.harness.mutants as m; m.play_all({worlds})"]
        return subprocess.run(command, cwd=copy, capture_output=True, text=True)


def rule_broken_by(name):
    # Only a broken rule counts, not a mutant that merely fails to run.
    found = re.search(r"^broken at \S+ s: (.+)", play_with(MUTANTS[name]).stderr, re.MULTILINE)
    return found and found[1]


def main(*names):
    names, missed = names or list(MUTANTS), 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        control = pool.submit(play_with, CONTROL, CONTROL_WORLDS)
        for name, rule in zip(names, pool.map(rule_broken_by, names), strict=True):
            print(f"caught  {name}: {rule}" if rule else f"MISSED  {name}", flush=True)
            missed += not rule
    if control.result().returncode:
        sys.exit(f"The unbroken control fails, so no catch counts:\n{control.result().stderr}")
    print(f"The unbroken control passes. {len(names) - missed} of {len(names)} breaks were caught.")
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
