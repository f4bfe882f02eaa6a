"""What `load` says."""

import os
import pty
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.commands.load.stand_in import KEY
from tests.commands.load.user import write
from tests.peers.adapter import COMMAND, free_port
from tests.peers.docling import Loopback
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.commands.load import reasons


def rows_of(result):
    _header, *rows, _gap, _summary = result.stdout.splitlines()
    return {path: (outcome, text) for outcome, path, text in (re.split("  +", r) for r in rows)}


def test_the_table_has_each_file_that_needs_attention_and_no_other(user):
    write({"good.md": "good", "sub/copy.md": "good", "locked.pdf": "fail", "sheet.md": "warn"})
    write({"empty.md": "", "a\nb.exe": "MZ", "mail.eml": "To:", ".git/x.md": "x", "~$a.md": "x"})
    os.mkfifo("pipe.md")
    Path("link.md").symlink_to("nowhere")
    Path("../none").mkdir()
    result = user.run(".", "../none")
    expected = {
        "../none": ("refused", "has no documents.* Check its path"),
        "a\\nb.exe": ("refused", "does not take the file's type. Save it"),
        "empty.md": ("refused", "is empty. Move it"),
        "link.md": ("refused", "cannot be read: No such file"),
        "locked.pdf": ("failed", "^The document is password-protected.* Then load again"),
        "mail.eml": ("refused", "though the adapter reads it. Use LightRAG 1.5.7"),
        "pipe.md": ("refused", "no regular file"),
        "sheet.md": ("indexed", "hidden were left out.* unhide them"),
    }
    rows = rows_of(result)
    assert list(rows) == list(expected)
    for path, (outcome, words) in expected.items():
        assert rows[path][0] == outcome
        assert re.search(words, rows[path][1])
    assert result.stdout.endswith("6 refused, 2 indexed, 1 failed, 1 duplicate.\n")
    assert result.exit_code == 1
    assert {"good.md: indexed", "locked.pdf: failed"} <= set(result.stderr.splitlines())
    assert not re.search("[\r\x1b]", result.output)


def test_a_warning_is_no_failure_and_outlasts_the_adapter_s_memory(user, lightrag):
    write({"good.md": "good", "sheet.md": "warn" * 20_000})
    for _ in range(2):
        user.load()
        assert user.files["sheet.md"]["warnings"] == [Lack.HIDDEN_CELLS.value]
        assert user.files["good.md"]["warnings"] == []
        lightrag.warnings.clear()
    assert user.run("good.md").stdout == "1 indexed.\n"


def test_warnings_that_could_not_be_learned_are_said_to_be_so_and_asked_for_again(user):
    write({"sheet.md": "warn"})
    result = user.run(".", "--adapter", f"127.0.0.1:{free_port()}")
    assert result.exit_code == 0
    assert result.stderr.startswith("No adapter answers")
    assert "could not be learned" in rows_of(result)["sheet.md"][1]
    assert "hidden" in rows_of(user.run("."))["sheet.md"][1]


def test_a_pdf_that_lightrag_read_itself_is_named_and_plain_text_is_not(user, lightrag):
    write({"a.pdf": "a", "b.md": "b"})
    user.load()
    for row in lightrag.rows.values():
        row["metadata"]["parse_engine"] = "legacy"
    assert list(rows_of(user.run("."))) == ["a.pdf"]


def test_each_of_a_file_s_warnings_gets_its_advice_once():
    lacks = [Lack.READ_BY_OCR, Lack.HIDDEN_CELLS, Lack.HIDDEN_SHEETS, Lack.DRAWINGS]
    reason = reasons.of_warnings([Notice(lack, (1, 2, 7)).sentence for lack in lacks])
    assert re.fullmatch(r"Check a figure.+ unhide .+ another format.+", reason.advice)
    assert reason.advice.count("unhide") == 1


@pytest.mark.parametrize(
    ("message", "text", "advice"),
    [
        ("Docling task 1 ended in failure: It timed out.; payload={}", "It timed out.", "doctor"),
        (
            """Docling upload for 'a' failed: HTTP 413 {"detail": "See DOCLING_MAX_FILE_SIZE."}""",
            "See DOCLING_MAX_FILE_SIZE.",
            "Split it",
        ),
        ("All connection attempts failed", "All connection attempts failed", "DOCLING_ENDPOINT"),
        ("Error code: 401\n  no credit", "Error code: 401 no credit", "LightRAG's log"),
        ("", "LightRAG gives no reason.", "LightRAG's log"),
    ],
)
def test_a_failure_is_cut_down_to_its_cause(message, text, advice):
    assert reasons.of_message(message).text == text
    assert advice in reasons.of_message(message).advice


@pytest.mark.parametrize(
    ("key", "words"),
    [("wrong", "refused the key"), ("", "wants a key"), ("SECRETé", "one line of ASCII")],
)
def test_a_wrong_key_is_one_line(user, lightrag, monkeypatch, key, words):
    write({"a.md": "a"})
    monkeypatch.setenv("LIGHTRAG_API_KEY", key)
    result = user.run(".")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert words in result.stderr
    assert not lightrag.requests["upload"]


def test_a_wrong_address_is_one_line(user):
    write({"a.md": "a"})
    with Loopback(lambda request: request.answer(200, b"<html>")) as other:
        for url in (other.url, f"me:SECRET@127.0.0.1:{free_port()}", "ftp://127.0.0.1", ""):
            result = user.run(".", "--url", url)
            assert (result.exit_code, result.output.count("\n")) == (1, 1)
            assert "--url" in result.stderr


def test_the_key_comes_from_a_file_as_windows_saves_it(user, lightrag, monkeypatch):
    write({"a.md": "a", ".env": f'\ufeffLIGHTRAG_API_KEY = "{KEY}" # ours\r\nHOST=x\r\n'})
    monkeypatch.delenv("LIGHTRAG_API_KEY")
    url = f" {lightrag.url.removeprefix('http://')}/ "
    assert user.load(".", "--env-file", ".env", "--url", url) == {"a.md": "indexed"}


def test_a_terminal_gets_a_bar(user):
    write({"a.md": "a", "b.md": "b"})
    ours, theirs = pty.openpty()
    subprocess.run([COMMAND, "load", *user.options, "."], stdout=theirs, stderr=theirs, check=True)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while piece := terminal.read(1024):
            shown += piece
    assert re.search(rb"\[#+-+\]\s+1/2.*\[#+\]\s+2/2.*2 indexed", shown, re.DOTALL)
    assert b"a.md: indexed" not in shown
