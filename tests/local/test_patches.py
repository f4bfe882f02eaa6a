"""A Docling that has renamed one of its private names stops the worker as it starts."""

import pkgutil
import re

import pytest

from tests import ROOT


def test_a_renamed_name_stops_the_start_and_is_named(monkeypatch):
    from trio_adapter.local import patches
    from trio_adapter.local.reader import Reader

    patches.check()
    for name in patches.NAMES:
        owner, attribute = re.fullmatch(r"(.+)[.:](\w+)", name).groups()
        with monkeypatch.context() as renaming:
            renaming.delattr(pkgutil.resolve_name(owner), attribute)
            with pytest.raises(ImportError, match=f"no longer has {name}"):
                Reader()


def test_no_other_file_reaches_for_a_private_name():
    private = re.compile(r"(?<!self)(?<!\bos)\._(?!_|replace\b)\w+|^from docling.* _\w+", re.M)
    files = (ROOT / "trio_adapter" / "local").rglob("*.py")
    assert [file.name for file in files if private.search(file.read_text())] == ["patches.py"]
