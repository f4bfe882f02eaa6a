"""The spool on disk."""

import os
import sys
import threading
from functools import partial

import pytest
import trio

from tests.peers.adapter import eventually
from tests.peers.docling import zip_of
from trio_adapter.bundle.check import check_and_mend
from trio_adapter.causes import errors
from trio_adapter.settings import Settings
from trio_adapter.spool import disk, files, root
from trio_adapter.spool.root import open_spool


def test_a_job_interns_no_name_which_python_3_12_would_keep_for_ever(tmp_path, monkeypatch):
    bundle = zip_of({"a.json": '{"uri": "/tmp/x/picture-1.png"}', "picture-1.png": "png"})

    async def one_job(folder):
        await folder.create()
        await folder.upload.write(0, [b"document"])
        await folder.result.write(0, [bundle])
        await folder.edit_result(partial(check_and_mend, Settings()))
        assert await folder.result.read(0) != bundle  # it was mended
        await folder.delete()

    interned = []
    monkeypatch.setattr(sys, "intern", lambda text: interned.append(text) or text)
    with open_spool(Settings(adapter_spool_root=tmp_path)) as spool:
        interned.clear()
        trio.run(one_job, spool.new_folder())
    assert [name for name in interned if name.startswith(("job-", "picture-"))] == []


def test_a_file_that_something_else_has_cut_short_fails_its_job(tmp_path):
    async def read_all(folder):
        await folder.create()
        await folder.upload.write(0, [b"document"])
        os.truncate(folder.upload.path, 3)
        return [chunk async for chunk in files.stream(folder.upload)]

    with pytest.raises(errors.InternalError):
        trio.run(read_all, disk.DiskSpool(tmp_path).new_folder())


def test_a_disk_that_hangs_is_unusable_and_costs_one_thread(tmp_path, monkeypatch):
    calls, release = [], threading.Event()
    monkeypatch.setattr(disk, "HEALTH_SECONDS", 0.01)
    monkeypatch.setattr(disk, "can_write_in", lambda root: calls.append(release.wait()))

    async def ask_three_times(spool):
        return [await spool.is_usable() for _ in range(3)]

    assert trio.run(ask_three_times, disk.DiskSpool(tmp_path)) == [False] * 3
    release.set()
    assert len(eventually(lambda: calls)) == 1


def test_a_spool_of_another_user_or_one_that_cannot_be_written_is_refused(tmp_path, monkeypatch):
    settings = Settings(adapter_spool_root=tmp_path)
    monkeypatch.setattr(root, "can_write_in", lambda folder: False)
    with pytest.raises(errors.SetupError, match="not writable"), open_spool(settings):
        pass
    if os.geteuid() == 0:
        os.chown(tmp_path, 12345, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: 12345)
    with pytest.raises(errors.SetupError, match="another user"), open_spool(settings):
        pass


def test_a_leftover_that_cannot_be_deleted_is_logged_and_stops_nothing(tmp_path, caplog):
    (tmp_path / f"job-{'0' * 32}").write_text("no folder")
    with open_spool(Settings(adapter_spool_root=tmp_path)):
        assert "cannot be deleted: NotADirectoryError" in caplog.text
