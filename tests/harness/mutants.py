"""Breaks a copy of the job code in one way after another. The random worlds must catch each."""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import ROOT

FUZZ = "from tests.harness.fuzz import fuzz; fuzz(4000, 1, shrink=False)"

LIFECYCLE = "jobs/lifecycle.py"
ACQUIRE = "await self._free.acquire()"
SCRAMBLE = f"await trio.sleep(0 if self._free.value else 3); {ACQUIRE}"
MUTANTS = {
    "no shield round the deletion": ("jobs/cleanup.py", "shield=True", "shield=False"),
    "release before delete": (
        LIFECYCLE,
        "if await shared.cleanup.delete(folder, job.id):\n            shared.slots.release()",
        "shared.slots.release()\n        await shared.cleanup.delete(folder, job.id)",
    ),
    "a failed deletion counts as done": ("jobs/cleanup.py", "return False", "pass"),
    "no admission deadline": ("jobs/slots.py", "move_on_after(patience)", "CancelScope()"),
    "no upload deadline": (LIFECYCLE, "settings.upload_timeout_seconds", "1e9"),
    "no conversion deadline": (
        LIFECYCLE,
        "turn.deadline, errors.TimedOut):\n            await convert",
        "1e9, errors.TimedOut):\n            await convert",
    ),
    "no deadline on the check": (
        LIFECYCLE,
        "turn.deadline, errors.TimedOut):\n        await folder",
        "1e9, errors.TimedOut):\n        await folder",
    ),
    "no TTL": (LIFECYCLE, "settings.adapter_result_ttl_seconds", "1e9"),
    "no download deadline": (LIFECYCLE, "settings.adapter_download_timeout_seconds", "1e9"),
    "no abandonment": ("jobs/job.py", "abandon_after or math.inf", "math.inf"),
    "no shutdown deadline": ("jobs/desk.py", "trio.current_time() + SHUTDOWN_GRACE", "1e9"),
    "no deadline on a kept turn": ("upstream/turns.py", "deadline=self.deadline", ""),
    "a double claim": (
        "jobs/job.py",
        "        self.require_result()\n        self.transfer =",
        "        if self.transfer:\n            return self.transfer\n"
        "        self.require_result()\n        self.transfer =",
    ),
    "the TTL trusts its scope": (
        LIFECYCLE,
        "ttl_seconds):\n        await job.reached(Phase.DOWNLOADING)",
        "ttl_seconds) as ttl:\n        await job.reached(Phase.DOWNLOADING)\n"
        "    if ttl.cancel_called:\n        raise errors.Expired",
    ),
    "a stalled reader keeps its connection": (LIFECYCLE, "job.transfer.abort()", "pass"),
    "a cancel gives the turn away": ("upstream/atlas.py", "job_is_done.set()", "errand.cancel()"),
    "turns out of order": ("upstream/turns.py", ACQUIRE, SCRAMBLE),
    "slots out of order": ("jobs/slots.py", ACQUIRE, SCRAMBLE),
    "attempts without end": ("upstream/attempts.py", "attempt == settings", "-1 == settings"),
    "no cap on failures": ("jobs/registry.py", "len(self.failed) <= MOST_FAILURES and ", ""),
    "an exception's text is logged": (LIFECYCLE, "type_of(bug)", "bug"),
}


def mutated(file, old, new):
    source = (ROOT / "trio_adapter" / file).read_text()
    assert source.count(old) == 1, f"{file} no longer has exactly one {old!r}"
    return source.replace(old, new)


def rule_broken_by(mutant):
    with TemporaryDirectory() as copy:
        for package in ("trio_adapter", "tests"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / package, Path(copy, package), ignore=ignore)
        Path(copy, "trio_adapter", mutant[0]).write_text(mutated(*mutant))
        run = subprocess.run([sys.executable, "-c", FUZZ], cwd=copy, capture_output=True, text=True)
    # Only a broken invariant counts, not a mutant that merely fails to run.
    found = re.search(r"AssertionError: broken at \S+ s: (.*)", run.stderr)
    return found and found[1]


def main():
    missed = 0
    with ThreadPoolExecutor(2) as pool:
        for name, rule in zip(MUTANTS, pool.map(rule_broken_by, MUTANTS.values()), strict=True):
            print(f"caught  {name}: {rule}" if rule else f"MISSED  {name}", flush=True)
            missed += not rule
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
