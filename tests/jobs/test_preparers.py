"""The real preparer, in front of a remote Docling. tests/prepare has what it makes of files."""

import signal
import sys

import pytest

from tests import documents
from tests.peers.adapter import eventually, is_gone, run
from tests.peers.docling import SMALL_BUNDLE
from trio_adapter.causes.notices import Lack
from trio_adapter.commands.compose_env import variables
from trio_adapter.jobs.preparers import enough_memory, memory_for_preparers
from trio_adapter.settings import Settings
from trio_adapter.units import MIB

LEGACY = ("Die Brücke wurde im März geprüft, und größere Schäden fehlen. " * 9).encode("cp1252")
NEEDS_AN_EDIT = LEGACY, "SECRET.md"
WARNING = [Lack.NOT_PREPARED.value]
SOON_IDLE = [
    sys.executable,
    "-c",
    "from trio_adapter import cli; from trio_adapter.jobs import preparers;"
    " preparers.IDLE_SECONDS = 0.1; cli.main(['serve'])",
]


def stopped_preparer(adapter):
    """Returns a task, and the preparer that holds it and cannot go on."""
    adapter.convert(*NEEDS_AN_EDIT)
    [preparer] = adapter.workers
    preparer.send_signal(signal.SIGSTOP)
    task = adapter.submit(*NEEDS_AN_EDIT)
    adapter.wait_for_metric('jobs{phase="preparing"}', 1)
    return task, preparer


def test_what_needs_no_edit_goes_byte_for_byte(adapter, atlas):
    files = [(documents.make_pdf(), "a.PDF"), (documents.picture().read(), "a.png")]
    for file in files:
        adapter.convert(*file)
    assert adapter.workers == []
    files += [(LEGACY, "a.xyz"), (LEGACY, "md"), (documents.make_docx(), "a.docx")]
    for file in files[2:]:
        adapter.convert(*file)
    assert [(upload.content, upload.name) for upload in atlas.uploads] == files


@pytest.mark.parametrize("recovery", ["visible", "off"])
def test_a_remote_docling_gets_the_copy_unless_recovery_is_off(start, atlas, recovery):
    start(atlas, adapter_recover_text=recovery).convert(*NEEDS_AN_EDIT)
    assert ("Brücke".encode() in atlas.uploads[0].content) == (recovery == "visible")


def test_a_preparer_has_no_variable_socket_or_file_and_leaves_an_idle_adapter(start, atlas):
    adapter = start(atlas)
    adapter.convert(*NEEDS_AN_EDIT)
    [preparer] = adapter.workers
    assert not [name for name in preparer.environ() if name.startswith("DOCLING_")]
    assert (preparer.net_connections("all"), preparer.open_files()) == ([], [])
    assert not [each for each in preparer.memory_maps() if "docling_parse" in each.path]
    adapter.process.kill(), adapter.process.wait()
    eventually(lambda: is_gone(preparer), seconds=9)  # before it would end for want of work

    adapter = start(atlas, command=SOON_IDLE)
    for _ in range(2):
        assert "warnings" not in adapter.poll(adapter.ready(*NEEDS_AN_EDIT))
        eventually(lambda: adapter.workers == [])


def test_a_cancel_ends_the_preparer(adapter):
    task, preparer = stopped_preparer(adapter)
    assert adapter.http.delete(f"/v1/tasks/{task}").status_code == 204
    eventually(lambda: is_gone(preparer))


def test_a_copy_over_the_size_limit_leaves_the_file_as_it_came(start, atlas):
    adapter = start(atlas, max_file_size=len(LEGACY))
    assert adapter.poll(adapter.ready(*NEEDS_AN_EDIT))["warnings"] == WARNING
    assert [upload.content for upload in atlas.uploads] == [LEGACY]
    assert adapter.metric('preparations_total{outcome="over_limit"}') == 1


def test_the_original_follows_a_refused_copy_for_a_job_and_for_doctor(adapter, atlas, tmp_path):
    atlas.convert = lambda upload: SMALL_BUNDLE if upload.content == LEGACY else None
    assert adapter.poll(adapter.ready(*NEEDS_AN_EDIT))["warnings"] == WARNING
    assert adapter.metric('preparations_total{outcome="refused"}') == 1
    (tmp_path / "a.md").write_bytes(LEGACY)
    examined = run("doctor", tmp_path / "a.md", **atlas.settings)
    assert (examined.returncode, WARNING[0] in examined.stdout) == (0, True)
    assert [upload.content == LEGACY for upload in atlas.uploads] == [False, True] * 2


@pytest.mark.parametrize("slots", [1, 2, 8])
def test_composes_memory_holds_the_preparers_beside_a_full_spool(monkeypatch, slots):
    monkeypatch.setenv("DOCLING_ADAPTER_MAX_JOBS", str(slots))
    limit = int(variables(None)["DOCLING_ADAPTER_MEMORY_LIMIT"].removesuffix("m")) * MIB
    settings = Settings(adapter_upstream_endpoint="http://docling")
    room = memory_for_preparers(settings, limit)
    assert 0.9 * enough_memory(settings) <= room <= limit - settings.spool_needed - 128 * MIB
