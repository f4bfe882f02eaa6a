"""The `convert` command."""

import os
import pty
import signal
import subprocess

import pytest

from tests.peers.adapter import COMMAND, eventually, free_port, run
from tests.peers.docling import SMALL_BUNDLE
from trio_adapter import errors


def test_convert_writes_a_zip_for_each_file_and_the_cause_of_each_failure(adapter, atlas, tmp_path):
    atlas.convert = lambda upload: None if upload.content == b"bad" else SMALL_BUNDLE
    files = {"a.pdf": "good", "bad.pdf": "bad", "empty.pdf": "", "報告 1.docx": "good"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    result = run("convert", *files, "--url", f"{adapter.url}/", "--output", "out/new", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        f"bad.pdf: {errors.CouldNotConvert.message}",
        f"empty.pdf: {errors.EmptyFile.message} (HTTP 400)",
    ]
    written = {file.name: file.read_bytes() for file in (tmp_path / "out/new").iterdir()}
    assert written == {"a.pdf.zip": SMALL_BUNDLE, "報告 1.docx.zip": SMALL_BUNDLE}


def test_convert_refuses_what_cannot_work(tmp_path, atlas):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "same.pdf").write_text(folder)
    nowhere = f"127.0.0.1:{free_port()}"
    for arguments, status, message in [
        (["b/same.pdf", "--url", nowhere], 2, "would be written to same.pdf.zip"),
        (["--url", nowhere], 1, f"No answer from the adapter at http://{nowhere}"),
        (["--url", atlas.url], 1, "(HTTP 404). Check --url"),
    ]:
        result = run("convert", "a/same.pdf", *arguments, cwd=tmp_path)
        assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    longest = tmp_path / ("n" * 251 + ".pdf")
    longest.write_text("text")
    assert "too long" in run("convert", longest, "--url", nowhere, cwd=tmp_path).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_convert_waits_out_429_shows_progress_and_cancels_on_ctrl_c(start, atlas, tmp_path, number):
    adapter = start(atlas, adapter_max_jobs=1)
    blocker = adapter.ready()
    atlas.gate.clear()
    (tmp_path / "a.pdf").write_text("text")
    screen, terminal = pty.openpty()
    command = [COMMAND, "convert", "a.pdf", "--url", adapter.url]
    with subprocess.Popen(command, cwd=tmp_path, stderr=terminal) as process:
        os.close(terminal)
        eventually(lambda: b"waiting for a free slot" in os.read(screen, 1000))
        adapter.http.delete(f"/v1/tasks/{blocker}")
        eventually(lambda: b"converting" in os.read(screen, 1000))
        process.send_signal(number)
    os.close(screen)
    assert process.returncode == 130
    assert (adapter.folders, [*tmp_path.glob("*.zip"), *tmp_path.glob(".*")]) == ([], [])
