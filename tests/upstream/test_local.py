"""The local upstream's real worker. tests/local has what it makes of documents."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

from tests import documents
from tests.peers.adapter import eventually, is_gone
from tests.prepare.packages import edited
from trio_adapter.causes import errors

SLOW = b"".join(b"# Part %d\n\nSECRET *text*\n\n" % n for n in range(200_000)), "SECRET.md"
QUICK = documents.make_md(), "quick.md"


def worker_of(adapter):
    with suppress(psutil.NoSuchProcess):
        return next((each for each in adapter.workers if "local" in each.cmdline()[-1]), None)


def busy_worker(adapter):
    """Gives a warm worker a long job, and returns once it is at work."""
    adapter.convert(*QUICK)
    worker = worker_of(adapter)
    idle = worker.cpu_times().user
    task = adapter.submit(*SLOW)
    eventually(lambda: worker.cpu_times().user > idle + 0.2)
    return task, worker


def test_a_worker_is_kept_apart_and_ends_with_its_cap_its_job_or_the_adapter(start):
    adapter = start(
        api_token="SECRET-token",
        adapter_local_max_memory="350MiB",
        PYTHONPROFILEIMPORTTIME=1,
    )
    assert adapter.log.count("converting locally") == 1
    adapter.convert(*QUICK)
    worker = worker_of(adapter)
    assert "SECRET" not in str(worker.environ())
    assert Path(f"/proc/{worker.pid}/oom_score_adj").read_text() == "1000\n"
    imported = re.findall(r"^import time:.*\| +(\w+)", adapter.log, re.MULTILINE)
    assert "trio" in imported
    assert not [name for name in imported if name.startswith(("docling", "lxml", "PIL"))]

    # In a part that Docling parses and the preparer does not.
    elements = "<w:p/>" * 6_000_000
    bomb = edited(documents.make_docx(), "word/settings.xml", "(?=</w:settings>)", elements)
    assert adapter.failure(bomb, "SECRET.docx") == errors.OutOfMemory.message

    task, worker = busy_worker(adapter)
    assert adapter.http.delete(f"/v1/tasks/{task}").status_code == 204
    eventually(lambda: is_gone(worker))
    starting = eventually(lambda: worker_of(adapter))
    assert adapter.stop() == 0
    assert is_gone(starting)


def test_no_worker_outlives_a_killed_adapter(start):
    adapter = start()
    _, worker = busy_worker(adapter)
    adapter.process.kill(), adapter.process.wait()
    eventually(lambda: is_gone(worker), seconds=10)
