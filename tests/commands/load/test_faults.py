"""Whatever befalls LightRAG or the run, each file is indexed once, and its warnings are told."""

import os
import signal
import subprocess

import pytest

from tests.commands.load.stand_in import CUT_AFTER, CUT_BEFORE, FULL, SCANNING
from tests.commands.load.user import write
from tests.peers.adapter import COMMAND, eventually
from trio_adapter.commands.load import window

FILES = {f"{number}.md": f"warn {number}".encode() for number in range(4)}


def check_all_is_in(user, lightrag):
    assert set(user.load().values()) == {"indexed"}
    assert lightrag.indexed == FILES
    assert sorted(lightrag.uploads) == list(FILES)
    assert all(file["warnings"] for file in user.files.values())


@pytest.mark.parametrize("fault", [SCANNING, FULL, (502, "proxy"), CUT_BEFORE, CUT_AFTER])
def test_uploads_that_are_put_off_or_get_no_answer(user, lightrag, fault):
    write(FILES)
    lightrag.faults["upload"] = [None] + [fault] * 5
    check_all_is_in(user, lightrag)


@pytest.mark.parametrize(
    ("route", "before"), [("upload", 2), ("upload", 3), ("paginated", 1), ("track_status", 1)]
)
def test_a_restart(user, lightrag, route, before):
    write(FILES)
    lightrag.faults[route] = [None] * before + [lightrag.restart]
    check_all_is_in(user, lightrag)
    assert "stopped answering" in user.result.stderr


def test_a_restart_that_leaves_it_full(user, lightrag):
    def refuse_until_there_is_room():
        if len(lightrag.indexed) < 2:
            lightrag.faults["upload"].append(refuse_until_there_is_room)
            return FULL
        return None

    write(FILES)
    lightrag.faults["upload"] = [None, None, lightrag.restart, refuse_until_there_is_room]
    check_all_is_in(user, lightrag)


def test_a_restart_between_saving_a_file_and_listing_it(user, lightrag):
    def crash():
        lightrag.forget("3.md")
        return lightrag.restart()

    write(FILES)
    lightrag.faults["paginated"] = [None, crash]
    check_all_is_in(user, lightrag)


@pytest.mark.parametrize("is_seen_first", [False, True])
def test_a_document_that_a_restart_failed_is_sent_again(user, lightrag, is_seen_first):
    def stop():
        lightrag.input_folder["a.md"] = b"fail"
        lightrag.work()
        if is_seen_first:
            return None
        return lightrag.restart()

    write({"a.md": "a"})
    lightrag.faults["paginated"] = [None, stop, lightrag.restart]
    assert user.load() == {"a.md": "indexed"}


def test_an_upload_that_is_accepted_and_then_finds_no_room_is_sent_again(user, lightrag):
    def find_no_room():
        error = "Failed to enqueue file for parser: pipeline document capacity reached"
        lightrag.rows["a.md"].update(status="failed", error_msg=error)
        lightrag.is_running = False

    write({"a.md": "a"})
    lightrag.faults["paginated"] = [None, find_no_room]
    assert (user.load(), lightrag.uploads) == ({"a.md": "indexed"}, ["a.md"] * 2)


def test_an_unanswered_upload_that_is_listed_late(user, lightrag):
    def list_it():
        lightrag.add("a.md", b"a")

    write({"a.md": "a"})
    lightrag.faults["upload"] = [CUT_BEFORE, list_it]
    assert user.load() == {"a.md": "indexed"}


def test_only_one_file_of_a_type_that_lightrag_refuses_is_uploaded(user, lightrag):
    write({"a.mp4": "a", "b.MP4": "b", "c.md": "c"})
    assert user.load() == {"a.mp4": "refused", "b.MP4": "refused", "c.md": "indexed"}
    assert lightrag.requests["upload"] == 2


def test_a_stranger_s_file_in_the_input_folder_is_neither_indexed_nor_deleted(user, lightrag):
    write({"a.md": "a"})
    lightrag.input_folder["a.md"] = b"theirs"
    assert user.load(".", "--replace") == {"a.md": "refused"}
    assert "INPUT_DIR" in user.files["a.md"]["advice"]
    assert (lightrag.input_folder, lightrag.indexed) == ({"a.md": b"theirs"}, {})


def test_a_file_whose_upload_is_always_cut_does_not_hold_up_the_run(user, lightrag):
    write({"a.md": "a", "b.md": "b"})
    lightrag.faults["upload"] = [CUT_BEFORE, None] + [CUT_BEFORE] * 99
    assert user.load() == {"a.md": "refused", "b.md": "indexed"}
    assert "no answer" in user.files["a.md"]["reason"]


def test_a_file_that_shrinks_while_it_is_sent_is_refused(user, lightrag, monkeypatch):
    write({"a.md": "a" * 999})
    monkeypatch.setattr(
        "httpx._multipart.peek_filelike_length", lambda _: os.truncate("a.md", 9) or 999
    )
    assert user.load() == {"a.md": "refused"}
    assert not lightrag.uploads


def test_a_lightrag_that_stays_away_ends_the_run(user, lightrag, monkeypatch):
    monkeypatch.setattr("trio_adapter.commands.load.lightrag.OUTAGE_SECONDS", 0.01)
    write(FILES)
    lightrag.faults["paginated"] = [None] + [CUT_BEFORE] * 999
    result = user.run(".")
    assert result.exit_code == 1
    assert "has not come back" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_second_run_goes_on_after_an_interruption(user, lightrag, number):
    write(FILES)
    lightrag.is_held = True
    lightrag.faults["upload"] = [None, None] + [SCANNING] * 999
    with subprocess.Popen([COMMAND, "load", *user.options, "."], stderr=subprocess.PIPE) as process:
        eventually(lambda: lightrag.requests["upload"] > 2)
        process.send_signal(number)
        said = process.stderr.read()
    if number == signal.SIGINT:
        assert process.returncode == 130
        assert said.endswith(b"Load again to go on.\n")
    lightrag.is_held = False
    lightrag.faults.clear()
    check_all_is_in(user, lightrag)


def test_a_file_costs_three_requests_however_long_lightrag_takes_over_another(user, lightrag):
    count = 4 * window.SIZE  # which is more than a page of the catalog
    write({f"{number}.md": str(number) for number in range(count)})

    def release():
        assert len(lightrag.uploads) == window.SIZE
        lightrag.is_held = False

    lightrag.is_held = True
    lightrag.faults["paginated"] = [None] * 20 + [release]
    assert user.run(".").stdout == f"{count} indexed.\n"
    assert lightrag.requests.total() < 3 * count + 100
