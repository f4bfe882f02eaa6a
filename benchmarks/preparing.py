"""What the preparing step adds to a job at a remote Docling, through the running adapter."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.measurements import ceiling
from benchmarks.rig import wall_for
from benchmarks.sheets import workbook_of
from tests import documents
from tests.peers.adapter import MIB, Adapter
from tests.peers.docling import Atlas
from trio_adapter.child.memory import taken_by
from trio_adapter.commands.compose_env import variables
from trio_adapter.jobs.preparers import IDLE_SECONDS
from trio_adapter.settings import Settings


def _adapter(rig, atlas, name, **settings):
    return Adapter(rig.folder, adapter_spool_root=rig.folder / name, **atlas.settings, **settings)


def preparing(rig):
    with (
        Atlas() as atlas,
        _adapter(rig, atlas, "on") as on,
        _adapter(rig, atlas, "off", adapter_recover_text="off") as off,
    ):
        for name, target in [("a.pdf", 1), ("a.docx", 30)]:
            file = documents.MAKERS[name[1:]](), name
            rounds = [[wall_for(each.convert, *file) for each in (on, off)] for _ in range(100)]
            added = 1000 * median(ours - plain for ours, plain in rounds)
            yield ceiling(f"Time that preparing adds to a small {name[2:]}", added, target, "ms")
        time.sleep(IDLE_SECONDS + 1)
        yield ceiling("Children of an idle adapter", len(on.workers), 0, "processes")


def preparing_at_once(rig):
    """The adapter sizes its preparers by the cgroup's limit, for which compose's default stands."""
    limit = int(variables(None)["DOCLING_ADAPTER_MEMORY_LIMIT"].removesuffix("m")) * MIB
    program = "from trio_adapter import cli; from trio_adapter.child import memory;"
    program += f" memory.allowed = lambda: {limit}; cli.main(['serve'])"
    command = [sys.executable, "-c", program]
    content, settings, peak = workbook_of(1_000_000), Settings(), 0
    with Atlas() as atlas, _adapter(rig, atlas, "all", command=command) as adapter:

        def warnings(_):
            return adapter.poll(adapter.ready(content, "a.xlsx")).get("warnings")

        with ThreadPoolExecutor(settings.adapter_max_jobs) as pool:
            jobs = [pool.submit(warnings, slot) for slot in range(settings.adapter_max_jobs)]
            while not all(job.done() for job in jobs):
                peak = max(peak, sum(taken_by(child.pid) for child in adapter.workers))
                time.sleep(0.02)
        assert not any(job.result() for job in jobs)
        room = (limit - settings.spool_needed - adapter.memory()) // MIB
    what = "Memory of all preparers, with a sheet of 1,000,000 cells in every slot"
    yield ceiling(what, peak / MIB, room, "MiB")
