"""What a later run sends, and what it may delete."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.commands.load.stand_in import BUSY
from tests.commands.load.user import write


def test_only_what_is_new_or_had_failed_is_sent(user, lightrag):
    write({"a.md": "a", "b.md": "fail"})
    assert user.load() == {"a.md": "indexed", "b.md": "failed"}
    write({"b.md": "repaired", "c.md": "c"})
    assert set(user.load().values()) == {"indexed"}
    assert lightrag.uploads == ["a.md", "b.md", "b.md", "c.md"]
    assert lightrag.deleted == ["b.md"]
    assert lightrag.indexed == {"a.md": b"a", "b.md": b"repaired", "c.md": b"c"}
    assert not lightrag.requests["reprocess_failed"]


def test_a_changed_file_is_named_and_replaced_only_on_request(user, lightrag):
    start = "x" * 70_000
    write({"a.md": start + "old", "b.md": "b"})
    user.load()
    write({"a.md": start + "new"})
    for _ in range(2):
        assert user.load() == {"a.md": "changed", "b.md": "indexed"}
    assert not lightrag.deleted
    assert user.load("a.md", "b.md", "--replace") == {"a.md": "indexed", "b.md": "indexed"}
    assert lightrag.deleted == ["a.md"]
    assert lightrag.indexed["a.md"].endswith(b"new")


def test_nothing_is_deleted_for_a_file_that_has_become_empty(user, lightrag):
    write({"a.md": "a"})
    user.load()
    write({"a.md": ""})
    assert user.load(".", "--replace") == {"a.md": "refused"}
    assert lightrag.indexed == {"a.md": b"a"}


@pytest.mark.parametrize("was_ours", [False, True])
def test_someone_else_s_document_is_replaced_only_by_naming_the_file(user, lightrag, was_ours):
    write({"a.md": "ours"})
    if was_ours:
        user.load()
        lightrag.forget("a.md")
    lightrag.add("a.md", b"theirs")
    assert user.load("a.md") == user.load(".", "--replace") == {"a.md": "unrecorded"}
    assert lightrag.indexed == {"a.md": b"theirs"}
    assert user.load(".", "a.md", "--replace") == {"a.md": "indexed"}
    assert lightrag.indexed == {"a.md": b"ours"}


def test_a_namesake_in_another_folder_is_no_change(user, lightrag, monkeypatch):
    write({"2024/report.md": "old year", "2025/report.md": "new year"})
    monkeypatch.chdir("2024")
    user.load()
    monkeypatch.chdir("../2025")
    assert user.load(".", "--replace") == {"report.md": "taken"}
    assert "2024/report.md" in user.files["report.md"]["reason"]
    assert lightrag.indexed == {"report.md": b"old year"}


def test_a_folder_that_has_moved_keeps_its_documents(user, lightrag, monkeypatch):
    write({"a.md": "a"})
    user.load()
    monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("moved")))
    assert user.load() == {"a.md": "indexed"}
    write({"a.md": "new"})
    assert user.load() == {"a.md": "changed"}


@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_a_copy_is_no_failure_while_its_original_is_there(user, lightrag, fate):
    write({"a.md": "same", "b.md": "same"})
    for _ in range(2):
        assert user.load() == {"a.md": "indexed", "b.md": "duplicate"}
    assert user.files["b.md"]["original"] == "a.md"
    assert lightrag.uploads == ["a.md", "b.md"]
    if fate == "deleted":
        lightrag.forget("a.md")
        Path("a.md").unlink()
    else:
        write({"a.md": "other"})
    assert set(user.load(".", "--replace").values()) == {"indexed"}
    assert lightrag.indexed["b.md"] == b"same"


def test_a_copy_that_has_changed_is_sent(user, lightrag):
    write({"a.md": "same", "b.md": "same"})
    user.load()
    write({"b.md": "other"})
    assert user.load() == {"a.md": "indexed", "b.md": "indexed"}


def test_a_deletion_is_asked_for_until_lightrag_is_not_busy(user, lightrag):
    lightrag.add("a.md", b"fail")
    write({"a.md": "repaired"})
    lightrag.faults["delete_document"] = [BUSY] * 8
    assert user.load() == {"a.md": "indexed"}


def test_a_deletion_that_does_not_happen_is_reported(user, lightrag):
    lightrag.add("a.md", b"fail")
    write({"a.md": "repaired"})
    lightrag.faults["delete_document"] = [(200, {"status": "deletion_started"})]
    assert user.load() == {"a.md": "refused"}
    assert "did not delete" in user.files["a.md"]["reason"]
    assert not lightrag.requests["upload"]


def test_a_failed_document_that_is_indexed_while_lightrag_is_busy_stays(user, lightrag):
    def retry():
        lightrag.rows["a.md"]["status"] = "processed"
        return BUSY

    lightrag.add("a.md", b"fail")
    write({"a.md": "a"})
    lightrag.faults["delete_document"] = [retry]
    user.load()
    assert not lightrag.deleted


def newer(file):
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 2")


def blocked(file):
    shutil.rmtree(file.parent)
    file.parent.touch()


@pytest.mark.parametrize(
    ("harm", "words", "is_mended"),
    [
        (Path.unlink, "", True),
        (lambda file: file.write_text("{not a database" * 99), "was damaged", True),
        (lambda file: file.write_bytes(file.read_bytes()[:5000]), "was damaged", True),
        (newer, "a newer version wrote it", False),
        (blocked, "cannot be used", False),
    ],
)
def test_losing_the_records_loses_no_document(user, lightrag, harm, words, is_mended):
    write({"a.md": "a"})
    user.load()
    [file] = user.cache.glob("*/*")
    assert file.parent.stat().st_mode & 0o077 == 0
    harm(file)
    write({"b.md": "b"})
    assert user.load(".", "--replace") == {"a.md": "unrecorded", "b.md": "indexed"}
    assert words in user.result.stderr
    assert user.load()["b.md"] == ("indexed" if is_mended else "unrecorded")
    assert (lightrag.uploads, lightrag.deleted) == (["a.md", "b.md"], [])


def test_the_records_of_version_1_are_read(user, lightrag):
    write({"a.md": "a"})
    lightrag.add("a.md", b"a")
    file = user.cache / f"docling-lightrag-adapter/127.0.0.1_{lightrag.server_port}.sqlite"
    file.parent.mkdir(parents=True)
    sha256 = "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA user_version = 1")
        database.execute("CREATE TABLE files (name PRIMARY KEY, path, sha256, track_id, warnings)")
        row = "a.md", bytes(Path.cwd() / "a.md"), sha256, None, '["Kept."]'
        database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)
    assert user.load() == {"a.md": "indexed"}
    assert user.files["a.md"]["warnings"] == ["Kept."]
