"""The `convert` command, against one adapter with three slots."""

import errno
import json
import os
import pty
import select
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import click
import httpx
import pytest

from tests import documents
from tests.peers.adapter import (
    PATIENCE,
    SUBMIT,
    Adapter,
    environment,
    eventually,
    free_port,
    run,
    signal_until_gone,
)
from tests.peers.docling import SMALL_BUNDLE, Atlas, Loopback, large_bundle, zip_of
from trio_adapter.causes import errors
from trio_adapter.commands.convert import batch
from trio_adapter.commands.convert.answers import NotConverted
from trio_adapter.commands.convert.documents import Document, list_entries
from trio_adapter.commands.convert.job import open_job
from trio_adapter.commands.urls import adapter_url
from trio_adapter.units import MIB

SLOTS = 3
FULL = 'refusals_total{reason="full"}'


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    limits = {"adapter_max_jobs": SLOTS, "concurrency": SLOTS, "max_file_size": MIB}
    with (
        Atlas() as atlas,
        Adapter(tmp_path_factory.mktemp("adapter"), **atlas.settings, **limits) as adapter,
    ):
        atlas.permits = threading.Semaphore(SLOTS)
        yield SimpleNamespace(atlas=atlas, adapter=adapter)


@pytest.fixture
def atlas(shared):
    shared.atlas.convert = lambda upload: None if upload.content == b"bad" else SMALL_BUNDLE
    return shared.atlas


@pytest.fixture
def adapter(shared, atlas):
    """When `convert` has exited, no job of its may be left to hold a slot."""
    yield shared.adapter
    atlas.gate.set()
    shared.adapter.wait_until_empty()
    shared.adapter.wait_for_metric("turns_taken", 0)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return list(files)


def files_in(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file())


@contextmanager
def converting(folder, url, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **times):
    """The command in the background. `times` replaces constants of its module `job`."""
    program = (
        f"from trio_adapter.commands.convert import job; vars(job).update({times});"
        "from trio_adapter.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "convert", *arguments, "--url", url, "--output=out"]
    with subprocess.Popen(
        command, cwd=folder, env=environment(), stdout=stdout, stderr=stderr, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def convert(tmp_path, monkeypatch, capsys):
    """The command in this process, which spares a second of start-up."""
    monkeypatch.chdir(tmp_path)

    def convert(url, *arguments, **times):
        for name, seconds in times.items():
            monkeypatch.setattr(f"trio_adapter.commands.convert.job.{name}", seconds)
        succeeded = batch.run([*map(Path, arguments)], url, Path("out"), jobs=None)
        return int(not succeeded), *(text.splitlines() for text in capsys.readouterr())

    return convert


def ending_of(process):
    printed = process.communicate(timeout=PATIENCE)
    return process.returncode, *((text or "").splitlines() for text in printed)


@contextmanager
def proxy(adapter, meddle):
    """`meddle(request, forward)` answers each request, or leaves it to `forward()`, or drops it."""

    def respond(request):
        body = request.read_body()
        request.close_connection = True

        def forward():
            headers = {"Content-Type": request.headers.get("Content-Type", "")}
            got = adapter.http.request(request.command, request.path, content=body, headers=headers)
            return got.status_code, got.content

        if answer := meddle(request, forward):
            request.answer(*answer, Connection="close")

    with Loopback(respond) as server:
        handler = server.RequestHandlerClass
        server.RequestHandlerClass = type("Handler", (handler,), {"do_DELETE": handler.do_GET})
        yield server.url


def test_each_file_gives_a_zip_or_its_cause(adapter, tmp_path):
    files = {"a.pdf": "good", "bad.pdf": "bad", "empty.pdf": "", '報告 "1".docx': "good"}
    names = write(tmp_path, files | {"huge\x1b.pdf": "x" * 3 * MIB})
    url = f"{adapter.url}/"
    result = run("convert", *names, "a.pdf", "--url", url, "--output", "out/new", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stdout.splitlines() == ["out/new/a.pdf.zip", 'out/new/報告 "1".docx.zip']
    assert result.stderr.splitlines() == [
        f"bad.pdf: {errors.CouldNotConvert.message}",
        f"empty.pdf: {errors.EmptyFile.message} (HTTP 400)",
        rf"huge\x1b.pdf: {errors.UploadTooLarge.message} (HTTP 413)",
    ]
    written = {file.name: file.read_bytes() for file in (tmp_path / "out/new").iterdir()}
    assert written == {"a.pdf.zip": SMALL_BUNDLE, '報告 "1".docx.zip': SMALL_BUNDLE}


def test_what_cannot_work_is_refused(convert, tmp_path, atlas):
    longest = "n" * 251 + ".pdf"
    write(tmp_path, {"a/same.pdf": "a", "b/same.pdf": "b", longest: "text"})
    nowhere = f"127.0.0.1:{free_port()}"
    result = run("convert", "a/same.pdf", "b", "--url", nowhere, cwd=tmp_path)
    assert (result.returncode, "would be written to same.pdf.zip" in result.stderr) == (2, True)
    status, _, (unanswered, too_long) = convert(nowhere, "a", longest)
    assert (status, "too long" in too_long) == (1, True)
    assert f"No answer from the adapter at http://{nowhere}" in unanswered
    no_adapter = "a/same.pdf: That URL is no adapter (HTTP 404). Check --url."
    assert convert(atlas.url, "a") == (1, [], [no_adapter])


@pytest.mark.parametrize("url", ["127.0.0.1:80000", "127.0.0.1:eighty"])
def test_a_bad_port_is_refused(tmp_path, url):
    with pytest.raises(click.BadParameter, match="port"):
        batch.run([], url, tmp_path, jobs=1)


def test_an_output_that_cannot_be_made_is_refused(adapter, tmp_path):
    write(tmp_path, {"file": ""})
    with pytest.raises(click.BadParameter, match="Not a directory") as raised:
        batch.run([], adapter.url, tmp_path / "file/out", jobs=1)
    assert raised.value.param_hint == "--output"


def test_without_a_url_the_adapter_s_own_port_is_used(convert, adapter, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCLING_ADAPTER_PORT", str(adapter.port))
    assert adapter_url("--url", None) == adapter.url  # so that nothing is sent to any other port
    assert convert(None, *write(tmp_path, {"a.pdf": "text"})) == (0, ["out/a.pdf.zip"], [])


def test_a_folder_that_cannot_be_read_is_named(convert, adapter, tmp_path, monkeypatch):
    write(tmp_path, {"in/a.pdf": "text", "in/locked/b.pdf": "text"})
    scandir = os.scandir

    def refuse_one(path):  # permissions would not stop root
        if path == "in/locked":
            raise OSError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse_one)
    cause = "in/locked: The folder cannot be read: Permission denied."
    assert convert(adapter.url, "in") == (1, ["out/a.pdf.zip"], [cause])


@pytest.mark.parametrize(
    ("path", "answer", "cause"),
    [
        (SUBMIT, (429, b'{"detail": "Full."}'), "Full. (HTTP 429)"),
        (SUBMIT, (200, b"<html>"), "That URL is no adapter (HTTP 200). Check --url."),
        ("/v1/result/", (404, b'{"detail": "Expired."}'), "Expired. (HTTP 404)"),
    ],
)
def test_a_refusal_is_named_and_leaves_no_file(
    convert, adapter, tmp_path, monkeypatch, path, answer, cause
):
    monkeypatch.setattr(batch, "PATIENCE_SECONDS", 0)

    def refuse(request, forward):
        return answer if request.path.startswith(path) else forward()

    with proxy(adapter, refuse) as url:
        assert convert(url, *write(tmp_path, {"a.pdf": "text"})) == (1, [], [f"a.pdf: {cause}"])
    assert files_in(tmp_path / "out") == []


@pytest.mark.trio
@pytest.mark.parametrize("new_size", [0, 999, 1001, 200_000])
async def test_a_file_that_changes_its_size_is_not_converted(adapter, tmp_path, new_size):
    write(tmp_path, {"a.pdf": "x" * 1000})
    document = Document(tmp_path / "a.pdf", tmp_path / "a.pdf.zip")

    async def resize(_):
        os.truncate(document.source, new_size)

    hooks = {"request": [resize]}
    options = {"base_url": adapter.url, "trust_env": False, "verify": False}
    async with httpx.AsyncClient(event_hooks=hooks, **options) as http:
        with pytest.RaisesGroup(pytest.RaisesExc(NotConverted, match="changed")):
            async with open_job(http, document, show=print) as job:
                await job.submit()


def test_a_folder_is_mirrored_and_what_is_no_document_is_named(convert, adapter, tmp_path):
    wanted = ["z.pdf", "2024/a.pdf", "2024/q1/a.pdf"]
    skipped = [".DS_Store", ".git/config", "2024/~$a.docx", "old.pdf.zip", "../none/.keep"]
    write(tmp_path / "in", dict.fromkeys(wanted + skipped, "text"))
    os.mkfifo(tmp_path / "in/pipe")
    (tmp_path / "in/2024/loop").symlink_to(tmp_path / "in")
    status, stdout, stderr = convert(adapter.url, "none", "in/")
    assert (status, stdout) == (1, [f"out/{name}.zip" for name in wanted])
    assert stderr == [
        "none: The folder has no documents. Hidden files and earlier zips are skipped.",
        "in/pipe: That is no regular file.",
    ]
    assert files_in(tmp_path / "out") == sorted(f"{name}.zip" for name in wanted)


@pytest.mark.parametrize("output", [".", "zips"])
def test_a_second_run_skips_the_zips_of_the_first_and_no_other(tmp_path, output):
    write(tmp_path, dict.fromkeys(["a.pdf", "sub/LICENSE", "sub/photos.zip"], "text"))
    first = list_entries([tmp_path], tmp_path / output)
    assert len(first) == 3
    write(tmp_path, {document.target: "zip" for document in first})
    assert list_entries([tmp_path], tmp_path / output) == first


def test_only_an_earlier_bundle_is_replaced(convert, adapter, atlas, tmp_path):
    own = {
        "photos": zip_of({"holiday.jpg": "jpeg"}),
        "program": zip_of({"package.json": '{"name": "mine"}'}),
        "nested": zip_of({"kept/a.json": '{"schema_name": "DoclingDocument"}'}),
        "cut": SMALL_BUNDLE[:-9],
    }
    earlier = zip_of({"a.md": "", "a.json": '{\n  "schema_name": "DoclingDocument",\n  "a": 1}'})
    names = write(tmp_path, dict.fromkeys([*own, "pipe", "earlier"], "text"))
    (tmp_path / "out").mkdir()
    for name, content in (own | {"earlier": earlier}).items():
        (tmp_path / f"out/{name}.zip").write_bytes(content)
    os.mkfifo(tmp_path / "out/pipe.zip")
    atlas.uploads.clear()
    status, stdout, stderr = convert(adapter.url, *names)
    assert (status, stdout, len(atlas.uploads)) == (1, ["out/earlier.zip"], 1)
    assert stderr == [
        f"{name}: out/{name}.zip exists and is no result of Docling's. Move it, or change --output."
        for name in names[:-1]
    ]
    for name, content in (own | {"earlier": SMALL_BUNDLE}).items():
        assert (tmp_path / f"out/{name}.zip").read_bytes() == content


def test_a_second_run_replaces_what_the_local_docling_made(convert, start, tmp_path):
    url, names = (
        start().url,
        [documents.write(tmp_path / name).name for name in ("a.docx", "a.pdf")],
    )
    for _ in range(2):
        assert convert(url, *names)[:2] == (0, [f"out/{name}.zip" for name in names])


def test_a_zip_that_appears_during_the_conversion_is_kept(convert, adapter, atlas, tmp_path):
    target = tmp_path / "out/a.zip"
    atlas.convert = lambda upload: target.write_bytes(b"mine") and SMALL_BUNDLE
    status, _, [cause] = convert(adapter.url, *write(tmp_path, {"a": "text"}))
    assert (status, "no result of Docling's" in cause) == (1, True)
    assert (target.read_bytes(), files_in(target.parent)) == (b"mine", ["a.zip"])


def test_a_loop_of_links_is_named_wherever_it_is(convert, adapter, tmp_path):
    write(tmp_path, {"in/a.pdf": "text", "in/b.pdf": "text", "in/old.pdf.zip": "zip"})
    (tmp_path / "out").symlink_to("out")
    with pytest.raises(click.BadParameter, match="symbolic links"):
        convert(adapter.url, "in")
    (tmp_path / "out").unlink()
    (tmp_path / "out").mkdir()
    for link in (tmp_path / name for name in ("in/loop.pdf", "in/loop.zip", "out/b.pdf.zip")):
        link.symlink_to(link.name)
    status, stdout, stderr = convert(adapter.url, "in")
    assert (status, stdout) == (1, ["out/a.pdf.zip"])
    assert [line.partition(":")[0] for line in stderr] == ["in/b.pdf", "in/loop.pdf", "in/loop.zip"]
    assert all("symbolic links" in line for line in stderr)


def test_every_slot_is_kept_busy_and_the_lines_keep_their_order(adapter, atlas, tmp_path):
    names = write(tmp_path, {f"{number}.pdf": str(number) for number in range(8)})
    gates = [threading.Event() for _ in names]
    atlas.convert = lambda upload: gates[int(upload.content)].wait(PATIENCE) and SMALL_BUNDLE
    refusals = adapter.metric(FULL)
    with converting(tmp_path, adapter.url, *names) as process:
        # The first document ends last. The others pass it, each as soon as a slot is free.
        for number in range(1, len(names)):
            adapter.wait_for_metric('jobs{phase="converting"}', min(SLOTS, len(names) + 1 - number))
            gates[number].set()
            eventually((tmp_path / f"out/{number}.pdf.zip").exists)
        gates[0].set()
        assert ending_of(process) == (0, [f"out/{name}.zip" for name in names], [])
    assert adapter.metric(FULL) == refusals


def test_jobs_leaves_slots_to_others(adapter, atlas, tmp_path):
    names = write(tmp_path, {"a.pdf": "a", "b.pdf": "b", "c.pdf": "c"})
    steps = []

    def note(request, forward):
        steps.append(request.path.split("/")[2])
        return forward()

    with proxy(adapter, note) as url, converting(tmp_path, url, *names, "--jobs=1") as process:
        assert ending_of(process)[0] == 0
    assert [step for step in steps if step != "status"] == ["convert", "result"] * 3


def test_no_document_overtakes_one_that_waits_for_another_clients_slot(adapter, atlas, tmp_path):
    names = write(tmp_path, {f"{number}.pdf": str(number) for number in range(4)})
    others = [adapter.ready() for _ in range(SLOTS)]
    atlas.uploads.clear()
    with converting(tmp_path, adapter.url, *names) as process:
        assert process.stderr.readline() == "0.pdf: waiting for a free slot\n"
        adapter.http.delete(f"/v1/tasks/{others.pop()}")
        assert ending_of(process)[:2] == (0, [f"out/{name}.zip" for name in names])
    assert [upload.name for upload in atlas.uploads] == names
    for task in others:
        adapter.http.delete(f"/v1/tasks/{task}")


def test_lost_requests_are_repeated(convert, adapter, tmp_path):
    write(tmp_path, {"a.pdf": "text"})
    faults = {"status": ["drop", "drop the answer", "502", "silence"], "result": ["drop", "503"]}

    def lose(request, forward):
        if request.path == "/metrics":
            return None
        waiting = faults.get(request.path.split("/")[2])
        match waiting.pop(0) if waiting else None:
            case None:
                return forward()
            case "drop the answer":
                forward()
            case "silence":
                request.rfile.read()
            case "502" | "503" as status:
                return int(status), b"<html>"
        return None

    with proxy(adapter, lose) as url:
        assert convert(url, ".", ANSWER_SECONDS=2) == (0, ["out/a.pdf.zip"], [])
    assert faults == {"status": [], "result": []}


def test_a_job_that_is_given_up_is_cancelled(convert, adapter, atlas, tmp_path):
    files = {"lost-polls.pdf": "a", "refused-poll.pdf": "b", "cut.pdf": "c", "sub/a.pdf": "d"}
    write(tmp_path / "in", files)
    write(tmp_path, {"out/sub": "a file where the zip's folder should be"})
    atlas.convert = lambda upload: large_bundle(MIB)
    tasks, cancels = [], []

    def spoil(request, forward):
        if request.path == SUBMIT:
            answer = forward()
            tasks.append(json.loads(answer[1])["task_id"])
            return answer
        task = request.path.rpartition("/")[2].partition("?")[0]
        if request.command == "DELETE":
            cancels.append(task)
            return forward() if cancels.count(task) > 1 else None  # the first of each is lost
        if task in tasks[:1] and "result" in request.path:
            request.begin(200, Content_Length=MIB)
            request.wfile.write(bytes(MIB // 2))
            return None
        if task in tasks[1:2]:
            return None
        return (500, b'{"detail": "No."}') if task in tasks[2:3] else forward()

    with proxy(adapter, spoil) as url:
        assert convert(url, "in", REPEAT_SECONDS=2) == (
            1,
            [],
            [
                f"in/cut.pdf: No answer from the adapter at {url} (RemoteProtocolError).",
                f"in/lost-polls.pdf: No answer from the adapter at {url} (RemoteProtocolError).",
                "in/refused-poll.pdf: No. (HTTP 500)",
                "in/sub/a.pdf: [Errno 17] File exists: 'out/sub'",
            ],
        )
    assert (set(cancels), files_in(tmp_path / "out")) == (set(tasks), ["sub"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_terminal_shows_progress_and_a_signal_cancels_all(adapter, atlas, tmp_path, number):
    names = write(tmp_path, {"a.pdf": "slow", "b.pdf": "quick", "c.pdf": "slow", "d.pdf": "slow"})
    other, over = adapter.ready(), threading.Event()
    atlas.convert = lambda upload: (upload.content == b"quick" or over.wait(120)) and SMALL_BUNDLE
    screen, terminal = pty.openpty()
    shown = bytearray()
    line = b"1 of 4 done; 'a.pdf': converting; 'c.pdf': converting; 'd.pdf': waiting for a free"
    with converting(tmp_path, adapter.url, *names, stderr=terminal) as process:
        eventually(lambda: shown.extend(os.read(screen, 65536)) or line in shown)
        process.send_signal(number)
        assert ending_of(process)[:2] == (130, ["out/b.pdf.zip"])
    eventually(lambda: shown.extend(os.read(screen, 65536)) or shown.endswith(b"[KCancelled.\r\n"))
    os.close(terminal)
    os.close(screen)
    adapter.http.delete(f"/v1/tasks/{other}")
    adapter.wait_until_empty()
    over.set()
    assert files_in(tmp_path / "out") == ["b.pdf.zip"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_further_signals_change_nothing(adapter, atlas, tmp_path, number):
    atlas.gate.clear()
    with converting(tmp_path, adapter.url, *write(tmp_path, {"a.pdf": "text"})) as process:
        adapter.wait_for_metric('jobs{phase="converting"}', 1)
        signal_until_gone(process, number)
        assert ending_of(process) == (130, [], ["Cancelled."])


@pytest.mark.parametrize("is_answered", [True, False])
def test_a_signal_waits_a_little_for_the_id_of_a_submitted_job(adapter, tmp_path, is_answered):
    write(tmp_path, {"a.pdf": "text"})
    methods = []

    def interrupt(request, forward):
        methods.append(request.command)
        if request.path != SUBMIT:
            return forward()
        answer = is_answered and forward()
        process.send_signal(signal.SIGINT)
        # Long enough for a client that does not wait to hang up.
        has_hung_up = select.select([request.connection], [], [], 0.5 if answer else PATIENCE)[0]
        return not has_hung_up and answer

    grace = PATIENCE if is_answered else 0.1
    with (
        proxy(adapter, interrupt) as url,
        converting(tmp_path, url, "a.pdf", TASK_ID_SECONDS=grace) as process,
    ):
        assert ending_of(process) == (130, [], ["Cancelled."])
    assert ("DELETE" in methods) == is_answered


def test_a_reader_that_has_left_ends_the_batch_quietly(adapter, atlas, tmp_path):
    names = write(tmp_path, {f"{number}.pdf": "text" for number in range(9)})
    reader, writer = os.pipe()
    os.close(reader)
    with converting(tmp_path, adapter.url, *names, stdout=writer) as process:
        os.close(writer)
        assert ending_of(process) == (1, [], [])
