"""Recovery never costs a document, and keeps to its memory and its disk."""

import errno
import io
import json
import random
import tracemalloc
import zipfile

import pytest

from tests.bundle import huge
from tests.bundle.mending import DEFAULTS, Cancelled, json_of, mend, outcome_of
from tests.harness.disk import Handle
from tests.peers.docling import zip_of
from trio_adapter.bundle import mending
from trio_adapter.bundle.long_json import edits, source
from trio_adapter.settings import Recovery
from trio_adapter.units import KIB, MIB


@pytest.fixture(scope="module")
def bundle():
    """It has a sheet's name to recover, and a picture's path to mend."""
    document = json.loads("".join(huge.one_table(100 * KIB)))
    document["pictures"] = [{"image": {"uri": "/r/a.png"}}]
    document["noise"] = random.Random(0).randbytes(300 * KIB).hex()
    members = {"a.json": json.dumps(document, separators=(",", ":")), "a.md": "![](/r/a.png)"}
    return zip_of(members | {"a.png": random.Random(1).randbytes(MIB)}, zipfile.ZIP_DEFLATED)


@pytest.fixture(scope="module")
def paths_only(bundle):
    return mend(bundle, adapter_recover_text=Recovery.OFF)[0]


def inflated(bundle):
    return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(bundle)).infolist())


def test_paths_are_mended_along_with_the_text(bundle):
    mended, outcome = mend(bundle)
    assert outcome == "recovered"
    assert json.loads(json_of(mended))["pictures"] == [{"image": {"uri": "a.png"}}]
    before, after = (zipfile.ZipFile(io.BytesIO(each)) for each in (bundle, mended))
    assert (after.read("a.md"), after.read("a.png")) == (b"![](a.png)", before.read("a.png"))


def test_a_result_that_recovery_would_push_over_a_limit_passes_without(
    bundle, paths_only, monkeypatch
):
    assert mend(bundle, adapter_max_result_bytes=len(paths_only)) == (paths_only, "over_limit")
    assert mend(bundle, adapter_max_inflated_bytes=inflated(bundle)) == (paths_only, "over_limit")
    monkeypatch.setattr(mending, "LIGHTRAG_MOST_INFLATED", inflated(bundle))
    assert mend(bundle) == (paths_only, "over_limit")
    # Whoever sends a larger one has raised LightRAG's limit, or loses it either way.
    monkeypatch.setattr(mending, "LIGHTRAG_MOST_INFLATED", inflated(bundle) - 1)
    assert mend(bundle)[1] == "recovered"


def test_a_result_near_the_limit_is_deflated_harder(bundle):
    limit = len(bundle) + KIB
    assert len(mend(bundle)[0]) > limit
    mended, outcome = mend(bundle, adapter_max_result_bytes=limit)
    assert (outcome, len(mended) <= limit) == ("recovered", True)


@pytest.mark.parametrize(("spare", "expected"), [(200, "over_limit"), (1000, "recovered")])
def test_the_file_stays_within_the_slot_s_share(bundle, spare, expected):
    limits = {"adapter_max_result_bytes": len(bundle) + KIB, "max_file_size": spare * KIB}
    ends = []

    class Watched(Handle):
        def write(self, data):
            ends.append(self.tell() + len(data))
            return super().write(data)

    assert mend(bundle, Watched, **limits)[1] == expected
    assert len(bundle) < max(ends) <= DEFAULTS.model_copy(update=limits).slot_share


def test_a_disk_that_fills_costs_only_the_recovery():
    bundle = zip_of({"a.json": "".join(huge.many_texts(400 * KIB))})

    class Full(Handle):
        def write(self, data):
            if self.tell() + len(data) > len(bundle) + KIB:
                raise OSError(errno.ENOSPC, "")
            return super().write(data)

    assert mend(bundle, Full) == (bundle, "over_limit")


@pytest.mark.parametrize(
    "budget",
    [
        [(edits, "_MOST_FOR_A_PAGE", 10)],
        [(edits, "_MOST_LOOSE", 10), (edits, "_MOST_PACKED", 10)],
        [(source, "_LEAST_ALLOWANCE", 0), (source, "_MOST_READINGS", 1.5)],
    ],
)
def test_a_document_that_would_take_too_much_passes_without(
    bundle, paths_only, monkeypatch, budget
):
    for change in budget:
        monkeypatch.setattr(*change)
    assert mend(bundle) == (paths_only, "over_limit")


def test_the_work_stops_at_any_checkpoint():
    def checkpoint():
        calls.append(None)
        if len(calls) == last:
            raise Cancelled

    bundle = zip_of({"a.json": "".join(huge.many_texts(120 * KIB))})
    calls, last = [], None
    assert mend(bundle, checkpoint=checkpoint)[1] == "recovered"
    assert len(calls) > 20
    for last in range(1, len(calls) + 1):
        calls = []
        with pytest.raises(Cancelled):
            mend(bundle, checkpoint=checkpoint)
        assert len(calls) == last


@pytest.mark.parametrize("make", [huge.many_texts, huge.one_table, huge.many_tables])
def test_less_than_the_json_s_size_is_ever_in_memory(tmp_path, make):
    """`make bench` does the same with 200 MiB."""
    path = huge.write(tmp_path / "result.zip", make(5 * MIB))
    tracemalloc.start()
    try:
        assert outcome_of(lambda: io.FileIO(path, "r+")) == "recovered"
        assert tracemalloc.get_traced_memory()[1] < 4 * MIB
    finally:
        tracemalloc.stop()
    texts = json.loads(json_of(path.read_bytes()))["texts"]
    assert all(each["text"] for each in texts)
