"""A recovery that is skipped costs no document, and is told of."""

import json
import random
import sys
import time
from itertools import count
from types import SimpleNamespace

import pytest

from tests.bundle import cases, huge
from tests.bundle.items import document, item
from tests.bundle.mending import json_of, mend, notices_for
from tests.peers.adapter import run
from tests.peers.docling import zip_of
from trio_adapter.bundle import check, mending
from trio_adapter.bundle.long_json import writer
from trio_adapter.bundle.recovery import headings, shape
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.settings import Recovery

# It has a tree to mend, and a picture's path.
BUNDLE = document(
    *(item(f"texts/{n}", "section_header", text="A" * 20_000, level=1) for n in range(5)),
    cases.picture(0, 1, file="/r/logo.png"),
    files=cases.FILES,
)
PATHS_ONLY, _ = mend(BUNDLE, adapter_recover_text=Recovery.OFF)


def test_only_a_skipped_recovery_gives_a_notice():
    foreign = cases.headings(1, 1, version="2.0.0")
    assert notices_for(BUNDLE) == notices_for(foreign, adapter_recover_text=Recovery.OFF) == []
    assert notices_for(foreign) == [Notice(Lack.RECOVERY_NOT_UNDERSTOOD)]
    growing = cases.in_word("x", "2" * 999 + "|sup")
    tight = {"adapter_max_inflated_bytes": len(json_of(growing))}
    assert notices_for(growing, **tight) == [Notice(Lack.RECOVERY_OVER_LIMIT)]


def test_wherever_the_time_runs_out_the_paths_are_still_mended(monkeypatch):
    assert b"/r/" in json_of(BUNDLE)
    assert b"/r/" not in json_of(PATHS_ONLY)
    for looks in count():
        ticks = count()
        clock = SimpleNamespace(
            monotonic=lambda ticks=ticks, looks=looks: (
                time.monotonic() + check.RECOVERY_SECONDS * (next(ticks) >= looks)
            )
        )
        monkeypatch.setattr(mending, "time", clock)
        if (result := mend(BUNDLE))[1] == "recovered":
            break
        assert result == (PATHS_ONLY, "timed_out")
    assert looks > 5
    monkeypatch.undo()
    monkeypatch.setattr(check, "RECOVERY_SECONDS", 0)
    assert notices_for(BUNDLE) == [Notice(Lack.RECOVERY_TIMED_OUT)]


@pytest.mark.parametrize("error", [KeyError, TypeError, ValueError, ZeroDivisionError])
@pytest.mark.parametrize(("owner", "name"), [(headings.Headings, "mend"), (writer, "_update")])
def test_a_bug_has_an_outcome_of_its_own(monkeypatch, owner, name, error):
    def broken(*_):
        raise error("SECRET")

    monkeypatch.setattr(owner, name, broken)
    assert mend(BUNDLE) == (PATHS_ONLY, "internal_error")
    assert notices_for(BUNDLE) == [Notice(Lack.RECOVERY_BUG, error_type=error.__name__)]


def test_what_docling_makes_counts_as_sound():
    """Or a bug that it brings out would pass for a JSON that is not understood."""
    from tests.bundle.generated import Generated

    for seed in range(30):
        assert shape.is_sound(json.loads(json_of(Generated(random.Random(seed), True).bundle())))
    assert shape.is_sound(json.loads("".join(huge.many_texts(20_000))))


def test_no_value_of_a_wrong_type_passes_for_a_bug():
    def spoiled(value):
        yield from (None, 7, "a", [7], {"a": 7})
        if isinstance(value, dict):
            for key in value:
                yield {other: value[other] for other in value if other != key}
                yield from (value | {key: each} for each in spoiled(value[key]))
        elif isinstance(value, list):
            for position, element in enumerate(value[:2]):
                yield from (
                    [*value[:position], e, *value[position + 1 :]] for e in spoiled(element)
                )

    names = ["cell: raised", "picture: with captions", "unseen: the footnote of a hidden table"]
    for name in [*names, "line: raised"]:
        for root in spoiled(json.loads(json_of(cases.CASES[name][0]))):
            if isinstance(root, dict):
                bundle = zip_of({"a.json": json.dumps(root), "logo.png": ""})
                assert mend(bundle)[1] != "internal_error", root


BROKEN = """
from trio_adapter.bundle.recovery.headings import Headings
from trio_adapter.cli import main
Headings.mend = lambda self: {}["SECRET"]
main()
"""


def test_the_log_the_status_and_doctor_tell_of_it(start, atlas):
    adapter = start(atlas, command=(sys.executable, "-c", BROKEN, "serve"))
    for bundle, lack, ending in [
        (cases.headings(1, version="2.0.0"), Lack.RECOVERY_NOT_UNDERSTOOD, ""),
        (BUNDLE, Lack.RECOVERY_BUG, " (KeyError)"),
    ]:
        atlas.convert = lambda _, bundle=bundle: bundle
        task = adapter.submit()
        assert adapter.poll(task)["warnings"] == [lack.value]
        assert adapter.http.get(f"/v1/result/{task}").status_code == 200
        assert adapter.log.count(f"WARNING task {task}") == 1
        assert f"task {task}: {lack.value}{ending}\n" in adapter.log
    result = run("doctor", **adapter.settings | {"adapter_port": adapter.port})
    assert result.returncode == 0
    assert "text not recovered: 1 not_understood, 1 internal_error." in result.stdout
