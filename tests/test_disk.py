"""The spool on disk."""

import sys
from functools import partial

import trio

from tests.peers.docling import zip_of
from trio_adapter.bundle.check import check_and_mend
from trio_adapter.settings import Settings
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
