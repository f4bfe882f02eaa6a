"""Start-up, signals, and a spool that really fails."""

import json
import os
import shutil
import signal
import subprocess
import sys
from datetime import datetime

import httpx
import pytest

from tests.peers.adapter import (
    COMMAND,
    MIB,
    PATIENCE,
    Adapter,
    environment,
    eventually,
    form,
    head,
    read_to_end,
    run,
    signal_until_gone,
    submit_head,
)
from tests.peers.docling import SMALL_BUNDLE, large_bundle, zip_of
from trio_adapter import __version__
from trio_adapter.causes import errors


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_every_phase_with_exit_0_and_an_empty_spool(start, atlas, number):
    adapter = start(atlas, adapter_max_jobs=5, adapter_admission_wait_seconds=60)
    atlas.convert = lambda upload: large_bundle(30 * MIB)
    downloading = adapter.connect(head("GET", f"/v1/result/{adapter.ready()}"))
    adapter.ready()
    atlas.gate.clear()
    converting, _queued = adapter.submit(), adapter.submit()
    polling = adapter.connect(head("GET", f"/v1/status/poll/{converting}?wait=60"))
    uploading = adapter.connect(submit_head(9 * MIB) + form(bytes(MIB))[:MIB])
    adapter.wait_for_metric("slots_taken", 5)
    waiting, idle = adapter.connect(submit_head(100)), adapter.connect()
    adapter.wait_for_metric("submits_waiting", 1)
    for phase in ("uploading", "queued", "converting", "ready", "downloading"):
        assert adapter.metric(f'jobs{{phase="{phase}"}}') == 1

    if number == signal.SIGINT:  # a stop also ends a hand-over
        adapter.hand_over()
    adapter.process.send_signal(number)
    assert adapter.process.wait(PATIENCE) == 0
    assert adapter.folders == []
    assert errors.Cancelled.message.encode() in read_to_end(polling)
    assert read_to_end(uploading)[:12] == read_to_end(waiting)[:12] == b"HTTP/1.1 503"
    assert len(read_to_end(downloading)) < 30 * MIB
    assert read_to_end(idle) == b""


def test_a_cancel_and_sigterm_end_the_mending_of_a_bundle(adapter, atlas):
    filler = os.urandom(40 * MIB).hex()
    document = f'{{"uri": "/tmp/x/assets/a.png", "text": "{filler}"}}'
    atlas.convert = lambda upload: zip_of({"a.json": document, "assets/a.png": "png"})
    task = adapter.submit()
    adapter.wait_for_metric('jobs{phase="checking"}', 1)
    assert adapter.http.delete(f"/v1/tasks/{task}").is_success
    adapter.wait_until_empty()
    adapter.submit()
    adapter.wait_for_metric('jobs{phase="checking"}', 1)
    assert (adapter.stop(), adapter.folders) == (0, [])


def test_sigterm_during_start_up_exits_with_0(tmp_path, atlas):
    settings = environment(**atlas.settings, adapter_spool_root=tmp_path, adapter_port=0)
    settings["PYTHONPROFILEIMPORTTIME"] = "1"
    with subprocess.Popen([COMMAND, "serve"], env=settings, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"| " in line and line.endswith(b" trio\n"))
        process.terminate()
        process.communicate(timeout=PATIENCE)
    assert process.returncode == 0


def test_a_restart_after_sigkill_purges_its_own_files_only(start, atlas):
    killed = start(atlas)
    task = killed.ready()
    foreign = [killed.spool / "job-notes", killed.spool / "keep.txt"]
    foreign[0].mkdir(), foreign[1].touch()
    second = run("serve", **killed.settings)
    assert (second.returncode, len(killed.folders)) == (1, 3)
    assert "DOCLING_ADAPTER_SPOOL_ROOT: another adapter" in second.stderr

    killed.process.kill(), killed.process.wait()
    adapter = start(atlas, adapter_port=killed.port)
    assert sorted(adapter.folders) == foreign
    assert adapter.http.get(f"/v1/status/poll/{task}").status_code == 404
    assert adapter.convert() == SMALL_BUNDLE
    foreign[0].rmdir()


def test_a_start_that_cannot_work_stops_with_one_line(adapter, tmp_path):
    for settings, variable in [
        ({"max_file_size": "lots"}, "DOCLING_MAX_FILE_SIZE"),
        ({"adapter_max_jobs": 10**9}, "DOCLING_ADAPTER_MAX_JOBS"),
        ({"adapter_spool_root": "/dev/null/spool"}, "DOCLING_ADAPTER_SPOOL_ROOT"),
        ({"adapter_port": adapter.port}, "DOCLING_ADAPTER_PORT"),
    ]:
        result = run(
            "serve", **adapter.settings | {"adapter_spool_root": tmp_path / "b"} | settings
        )
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
        assert variable in result.stderr


def test_health_is_503_while_the_spool_is_unusable(adapter):
    adapter.spool.rmdir()
    assert adapter.http.get("/health").status_code == adapter.post().status_code == 503
    assert (
        "FAULT adapter" in run("doctor", **adapter.settings | {"adapter_port": adapter.port}).stdout
    )
    adapter.spool.mkdir()
    assert adapter.http.get("/health").status_code == 200


def test_an_exception_in_one_job_leaves_the_next_alone_and_its_text_unlogged(tmp_path, atlas):
    with Adapter(tmp_path, **atlas.settings) as adapter:
        task = adapter.ready()
        [folder] = adapter.folders
        shutil.rmtree(folder)
        with pytest.raises(httpx.TransportError):
            adapter.http.get(f"/v1/result/{task}")
        assert adapter.poll(task)["error_message"] == errors.InternalError.message
        assert adapter.convert() == SMALL_BUNDLE
        adapter.wait_until_empty()
    assert f"task {task}: unexpected FileNotFoundError\n" in adapter.log
    assert folder.name not in adapter.log


def succeeds(*command):
    return shutil.which(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture
def small_disk(tmp_path, need):
    disk = tmp_path / "disk"
    disk.mkdir()
    need(succeeds("mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk), "the right to mount")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_spool_that_really_fills(small_disk, start, atlas):
    limits = {"max_file_size": "4MiB", "adapter_max_result_bytes": "8MiB"}
    adapter = start(atlas, adapter_spool_root=small_disk / "spool", **limits)
    atlas.convert = lambda upload: large_bundle(6 * MIB)
    stranger = small_disk / "stranger"
    stranger.write_bytes(bytes(98 * MIB))
    refused = adapter.post(bytes(3 * MIB))
    assert (refused.status_code, refused.json()["detail"]) == (507, errors.OutOfSpace.message)
    assert adapter.failure() == errors.OutOfSpace.message
    adapter.wait_until_empty()
    stranger.unlink()
    assert len(adapter.convert(bytes(3 * MIB))) > 6 * MIB


def protect(folder, is_protected):
    """Permissions do not stop root, but the immutable flag does."""
    if os.geteuid() == 0:
        return succeeds("chattr", "+i" if is_protected else "-i", folder)
    folder.chmod(0o500 if is_protected else 0o700)
    return True


@pytest.fixture
def stuck(start, atlas, need):
    """An adapter whose only slot is held by a cancelled job that cannot be deleted."""
    adapter = start(atlas, adapter_max_jobs=1)
    task = adapter.ready()
    [folder] = adapter.folders
    need(protect(folder, True), "chattr")
    try:
        assert adapter.http.delete(f"/v1/tasks/{task}").status_code == 202
        assert f"task {task}: deletion 1 failed: PermissionError" in adapter.log
        yield adapter, folder
    finally:
        if folder.exists():
            protect(folder, False)


def test_a_file_that_really_cannot_be_deleted_keeps_its_slot_until_it_can(stuck):
    adapter, folder = stuck
    assert (adapter.post().status_code, adapter.metric("stuck_deletions")) == (429, 1)
    doctor = run("doctor", **adapter.settings | {"adapter_port": adapter.port})
    assert "folder cannot be deleted" in doctor.stdout
    protect(folder, False)
    adapter.wait_until_empty()
    assert (adapter.convert(), adapter.metric("stuck_deletions")) == (SMALL_BUNDLE, 0)


def test_a_stuck_deletion_does_not_hold_up_the_exit(stuck):
    adapter, _ = stuck
    adapter.process.terminate()
    eventually(lambda: adapter.http.get("/health").status_code == 503)
    assert adapter.post().json() == {"detail": errors.ShuttingDown.message}
    assert adapter.process.wait(PATIENCE) == 0


def test_a_second_signal_exits_at_once_and_the_next_start_cleans_up(stuck, start, atlas):
    adapter, folder = stuck
    adapter.process.terminate()
    eventually(lambda: "shutting down" in adapter.log)
    adapter.process.send_signal(signal.SIGSTOP)  # so that no grace can run out meanwhile
    protect(folder, False)
    adapter.process.terminate()
    adapter.process.send_signal(signal.SIGCONT)
    assert (adapter.process.wait(PATIENCE), folder.exists()) == (0, True)
    assert start(atlas).folders == []


WITH_A_SIGNAL_AS_PYTHON_ENDS = """
import os, sys
from trio_adapter import cli
class Last:
    def __del__(self, kill=os.kill, pid=os.getpid(), number=int(sys.argv[1])):
        kill(pid, number)
sys.last = Last()
cli.main(["serve"])
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGQUIT])
def test_a_second_signal_in_the_last_moments_leaves_the_exit_status_0(start, atlas, number):
    command = [sys.executable, "-c", WITH_A_SIGNAL_AS_PYTHON_ENDS, str(int(number))]
    adapter = start(atlas, command=command)
    adapter.process.send_signal(number)
    assert adapter.process.wait(PATIENCE) == 0


def test_any_number_of_signals_to_hand_over_leave_the_exit_status_0(adapter):
    assert signal_until_gone(adapter.process, signal.SIGQUIT) == 0


@pytest.fixture
def hung(start, atlas):
    """An adapter, and a task whose result is a FIFO, so that reading it hangs."""
    adapter = start(atlas, adapter_download_timeout_seconds=1)
    task = adapter.ready()
    [result] = adapter.spool.glob("*/result.zip")
    result.unlink()
    os.mkfifo(result)
    with pytest.raises(httpx.TransportError) as broken:
        adapter.http.get(f"/v1/result/{task}")
    assert not isinstance(broken.value, httpx.TimeoutException)
    return adapter, result


def test_a_read_that_hangs_releases_its_client_and_keeps_its_slot_until_it_ends(hung):
    adapter, result = hung
    adapter.wait_for_metric("stuck_deletions", 1)
    assert (adapter.metric("slots_taken"), adapter.convert()) == (1, SMALL_BUNDLE)
    os.close(os.open(result, os.O_WRONLY))
    adapter.wait_until_empty()


def test_a_read_that_hangs_does_not_hold_up_the_exit(hung):
    assert hung[0].stop() == 0


WITH_A_STOP_THAT_HANGS = """
import time
from trio_adapter import cli, signals, state
signals.LONGEST_STOP = 1
state.ServiceState.stop = lambda self: time.sleep(3600)
cli.main(["serve"])
"""


def test_the_exit_comes_even_if_the_event_loop_is_stuck(start, atlas):
    assert start(atlas, command=[sys.executable, "-c", WITH_A_STOP_THAT_HANGS]).stop() == 0


def test_under_nohup_a_hang_up_is_ignored(start, atlas):
    adapter = start(atlas, command=["nohup", COMMAND, "serve"])
    adapter.process.send_signal(signal.SIGHUP)
    assert adapter.convert() == SMALL_BUNDLE


def test_json_logs_have_one_object_a_line(start, atlas):
    adapter = start(atlas, adapter_log_format=" JSON")
    atlas.convert = lambda upload: None
    task = adapter.submit()
    adapter.poll(task)
    assert adapter.metric(f'build_info{{version="{__version__}"}}') == 1
    second = run("serve", **adapter.settings)
    adapter.stop()
    lines = [json.loads(line) for line in (adapter.log + second.stderr).splitlines()]
    assert all(datetime.fromisoformat(line.pop("time")).tzinfo for line in lines)
    assert lines[0]["message"].endswith(f"version {__version__}")
    assert lines[1:4] == [
        {"level": "INFO", "message": f"task {task} accepted", "task_id": task},
        {
            "level": "WARNING",
            "message": f"task {task} ended: CouldNotConvert",
            "task_id": task,
            "cause": "could_not_convert",
        },
        {"level": "INFO", "message": "shutting down"},
    ]
    assert (second.returncode, "another adapter" in lines[4]["message"]) == (1, True)


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_file_s_name_is_logged_once_on_request_and_forges_no_line(start, atlas, log_format):
    adapter = start(atlas, adapter_log_file_names=" True", adapter_log_format=log_format)
    task = adapter.ready(b"text", "報告 %s\u2028ERROR \u202e\x85.pdf")
    [line] = [line for line in adapter.log.splitlines() if "pdf" in line]
    if log_format == "json":
        fields = json.loads(line)
        assert fields["task_id"] == task
        assert fields["file_name"] == "報告 %s\u2028ERROR \u202e_.pdf"
        line = fields["message"]
    assert line.endswith(f"task {task} is the file '報告 %s" + r"\u2028ERROR \u202e_.pdf'")
