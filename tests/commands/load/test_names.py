"""The names that files get in LightRAG."""

import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.commands.load.user import write
from trio_adapter.commands.load.names import name_of

HERE = Path("/home/ada")


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("2025/sales.xlsx", "2025__sales.xlsx"),
        ("Übersicht [alt]/報告 v1.2; 50%.PDF", "Übersicht [alt]__報告 v1.2; 50%.PDF"),
        ("/srv/shared/a.pdf", "srv__shared__a.pdf"),
        ("/tmp/a.pdf", "tmp__a.pdf"),
        ('a:b\\c"d\ne.md', "a_b_c_d_e.md"),
        ("and so on...pdf", "and so on__.pdf"),
        (".draft.md", "_draft.md"),
        (" a.md ", "_a.md"),
        ("plan.[draft].docx", "plan.(draft).docx"),
        ("plan.[legacy].docx", "plan.(legacy).docx"),
        ("%22a%22.md", "_22a_22.md"),
        ("__tmp__a.md", "_tmp__a.md"),
        ("_manifest.md", "_manifest_.md"),
        ("old/_manifest.md", "old___manifest.md"),
        (os.fsdecode(b"K\xe4se.md"), "K_xe4se.md"),
    ],
)
def test_a_name(path, name):
    assert name_of(HERE / path, HERE) == name


def test_long_paths_stay_apart_and_keep_both_ends():
    names = {name_of(HERE / ("見" * 60) / f"{n}/{'積' * 70}.pdf", HERE) for n in range(50)}
    assert len(names) == 50
    assert all(len(name.encode()) <= 200 for name in names)
    assert all(name.startswith("見見") and name.endswith("積積.pdf") for name in names)


PIECES = [".", "..", " ", "\u3000", "\n", "[", "]", ".[", "_", "a", "é" * 45, "docling", ":", "\\"]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join))
def test_lightrag_takes_any_name_as_it_is(stem):
    from lightrag.parser.routing import resolve_parser_directives

    name = name_of(HERE / f"{stem}.md", HERE)
    assert name.endswith(".md")
    assert name == name.strip().strip(".")
    assert ".." not in name
    assert resolve_parser_directives(name) == resolve_parser_directives("plain.md")


def test_every_way_to_a_file_gives_one_name(user, lightrag, tmp_path):
    write({"in/a.md": "a", "../elsewhere/b.md": "b"})
    (tmp_path / "link").symlink_to(Path.cwd())
    Path("shared").symlink_to(tmp_path / "elsewhere")
    user.load("in/", "./in/a.md", Path.cwd() / "in", "../documents/in", "../link/in", "shared")
    user.load("../elsewhere")
    whole = "__".join((tmp_path / "elsewhere/b.md").parts[1:])
    assert lightrag.uploads == ["in__a.md", "shared__b.md", whole]


def test_two_files_for_one_name_are_refused_before_anything_is_sent(user, lightrag):
    write({"0.md": "first", "a/b.md": "one", "a__b.md": "other"})
    result = user.run(".")
    assert result.exit_code == 2
    assert "a__b.md and a/b.md would both be named a__b.md" in result.stderr
    assert not lightrag.requests
