"""Routes, answers and limits."""

import re
from concurrent.futures import ThreadPoolExecutor

from tests.peers.adapter import (
    CONTENT,
    MIB,
    NAME,
    SUBMIT,
    eventually,
    form,
    head,
    read_to_end,
    submit_head,
)
from tests.peers.docling import SMALL_BUNDLE
from trio_adapter.causes import errors

MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}


def is_error(response, error):
    return (response.status_code, response.json()) == (error.status, {"detail": error.message})


def test_a_round_trip(adapter, atlas):
    atlas.gate.clear()
    first = adapter.submit()
    second = adapter.post().json()
    assert re.fullmatch("[0-9a-f]{32}", first)
    assert second == {
        "task_id": second["task_id"],
        "task_type": "convert",
        "task_status": "pending",
        "task_position": 1,
        "task_meta": None,
        "error_message": None,
    }
    assert adapter.status(first, wait=0.05)["task_status"] == "started"
    assert is_error(adapter.http.get(f"/v1/result/{first}"), errors.StillRunning)
    assert adapter.http.get("/health/").json() == {"status": "healthy"}  # though full
    assert {folder.stat().st_mode & 0o777 for folder in [adapter.spool, *adapter.folders]} == {
        0o700
    }
    assert not any("SECRET" in str(path) or first in str(path) for path in adapter.spool.rglob("*"))

    atlas.gate.set()
    assert adapter.poll(first)["task_status"] == "success"
    route = f"/v1/result/{first}"
    assert adapter.http.options(route).status_code == 200
    assert adapter.http.head(route).headers["Content-Length"] == str(len(SMALL_BUNDLE))
    result = adapter.http.get(route, headers={"Range": "bytes=0-3"})
    assert (result.status_code, result.content) == (200, SMALL_BUNDLE)
    assert result.headers["Content-Type"] == "application/zip"
    assert result.headers["Content-Length"] == str(len(SMALL_BUNDLE))
    assert "Accept-Ranges" not in result.headers
    assert is_error(adapter.http.get(route), errors.UnknownTask)
    assert is_error(adapter.http.get(f"/v1/status/poll/{first}"), errors.UnknownTask)
    assert (atlas.uploads[0].name, atlas.uploads[0].content) == (NAME, CONTENT)


def test_bad_requests_get_their_own_answers_and_hold_nothing(start, atlas):
    adapter = start(atlas, max_file_size="1KiB")
    post, document = adapter.http.post, ("a.pdf", b"text")
    framing = iter([form(b"x"), bytes(MIB + 1024)])
    for response, error in [
        (adapter.post(b""), errors.EmptyFile),
        (post(SUBMIT, content=form()[:-5], headers=MULTIPART), errors.BrokenForm),
        (post(SUBMIT, content=b"", headers=MULTIPART), errors.BrokenForm),
        (post(SUBMIT, headers={"Content-Type": "multipart/form-data"}), errors.BrokenForm),
        (post(SUBMIT, files=[("files", document)] * 2), errors.SeveralDocuments),
        (post(SUBMIT, files={"file": document}), errors.NoDocument),
        (post(SUBMIT, files={"files": (None, "a.pdf")}), errors.NoDocument),
        (post(SUBMIT, json={}), errors.NoDocument),
        (post(SUBMIT), errors.NoDocument),
        (adapter.post(bytes(1025)), errors.UploadTooLarge),
        (adapter.post(bytes(30 * MIB)), errors.UploadTooLarge),
        (post(SUBMIT, content=framing, headers=MULTIPART), errors.UploadTooLarge),
        (adapter.post(note="x" * 300_000), errors.FieldsTooLarge),
        (adapter.post(note=["x"] * 300), errors.OverlongForm),
        (adapter.post(b"x", "n" * 20_000), errors.OverlongForm),
        (adapter.http.get("/v1/status/poll/none"), errors.UnknownTask),
        (adapter.http.delete("/v1/tasks/none"), errors.UnknownTask),
    ]:
        assert is_error(response, error), (error, response.text)
    assert (adapter.folders, atlas.uploads) == ([], [])
    assert adapter.http.get("/nowhere").json() == {"detail": "Not Found."}
    assert "POST" in adapter.http.get(SUBMIT).headers["Allow"]
    task = adapter.submit(bytes(1024))
    for wait in ("nan", "inf", "soon", ""):
        assert is_error(adapter.http.get(f"/v1/status/poll/{task}?wait={wait}"), errors.BadWait)


def test_429_and_413_come_before_the_body_and_429_wins(adapter):
    assert read_to_end(adapter.connect(submit_head(52 * MIB))).startswith(b"HTTP/1.1 413")
    adapter.submit(), adapter.submit()
    answer = read_to_end(adapter.connect(submit_head(52 * MIB)))
    assert answer.startswith(b"HTTP/1.1 429")
    assert b"retry-after: 1\r\n" in answer
    assert b"connection: close\r\n" in answer
    assert len(adapter.folders) == 2


def test_a_file_of_exactly_the_default_limit_passes(adapter, atlas):
    adapter.convert(bytes(50 * MIB))
    assert len(atlas.uploads[0].content) == 50 * MIB
    assert is_error(adapter.post(bytes(50 * MIB + 1)), errors.UploadTooLarge)


def test_a_cancel_ends_the_poll_and_the_next_document_waits_for_atlas(start, atlas):
    adapter = start(atlas, adapter_max_jobs=1, adapter_upstream_max_attempts=1)
    atlas.gate.clear()
    task = adapter.submit()
    eventually(lambda: atlas.uploads)
    poll = adapter.connect(head("GET", f"/v1/status/poll/{task}?wait=60", "Connection: close"))
    assert adapter.http.delete(f"/v1/tasks/{task}").status_code == 204
    assert (adapter.folders, adapter.metric("slots_taken")) == ([], 0)
    assert errors.Cancelled.message.encode() in read_to_end(poll)
    assert is_error(adapter.http.get(f"/v1/result/{task}"), errors.TaskFailed)
    assert adapter.http.delete(f"/v1/tasks/{task}").status_code == 204

    following = adapter.submit()
    assert adapter.status(following, wait=0.3)["task_position"] == 1
    atlas.gate.set()
    assert adapter.poll(following)["task_status"] == "success"
    assert atlas.refused_as_busy == 0


def test_a_waiter_that_has_left_keeps_no_slot(start, atlas):
    adapter = start(atlas, adapter_max_jobs=1, adapter_admission_wait_seconds=60)
    task = adapter.ready()
    # The end of a larger body, and with it the disconnect, waits unread in the kernel.
    for count, size in enumerate([10, 200_000, 1_000_000], 1):
        body = form(bytes(size))
        with adapter.connect(submit_head(len(body)) + body):
            adapter.wait_for_metric("submits_waiting", max(1, count - 1))
        if size == 10:
            adapter.wait_for_metric("submits_waiting", 0)
    with ThreadPoolExecutor() as pool:
        stayer = pool.submit(adapter.convert)
        adapter.wait_for_metric("submits_waiting", 3)
        assert len(adapter.folders) == 1
        adapter.http.get(f"/v1/result/{task}")
        assert stayer.result() == SMALL_BUNDLE
    assert [upload.content for upload in atlas.uploads] == [CONTENT] * 2


def test_metrics_count_what_happened_and_name_nobody(adapter, atlas):
    adapter.convert()
    adapter.post(b"")
    atlas.convert = lambda upload: None
    task = adapter.submit()
    adapter.poll(task)
    adapter.wait_until_empty()
    expected = {
        "slots": 2,
        "turns_taken": 0,
        "stuck_deletions": 0,
        'jobs{phase="ready"}': 0,
        'outcomes_total{cause="delivered"}': 1,
        'outcomes_total{cause="could_not_convert"}': 1,
        'outcomes_total{cause="timed_out"}': 0,
        'refusals_total{reason="empty_file"}': 1,
        'upstream_attempts_total{attempt="first"}': 2,
        'bytes_total{leg="upload"}': 2 * len(CONTENT),
        'bytes_total{leg="result"}': len(SMALL_BUNDLE),
        'bytes_total{leg="download"}': len(SMALL_BUNDLE),
        'phase_duration_seconds_count{phase="converting"}': 2,
    }
    assert {name: adapter.metric(name) for name in expected} == expected
    text = adapter.http.get("/metrics").text
    assert all(line.startswith(("#", "docling_adapter_")) for line in text.splitlines())
    assert task not in text
    assert "SECRET" not in text
