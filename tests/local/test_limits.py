"""A table past Docling's own limit is refused by that limit's name."""

import pytest

from trio_adapter.causes import errors
from trio_adapter.prepare.sheets.limits import MOST_CELLS


def test_the_limit_is_doclings_and_the_sentence_names_it():
    from docling_core.utils.settings import settings

    assert settings.max_table_cells == MOST_CELLS
    assert f"{MOST_CELLS:,} cells" in errors.TooManyCells.message


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.csv", lambda: b"a,b,c,d\n" * 250_001),
        ("a.csv", lambda: b"a," * 1000 + b"\nb,c" * 1000),
        ("a.html", lambda: b"<table><tr>" + b"<td>x" * 1000 + b"<tr><td>x" * 1000),
    ],
)
def test_a_table_past_the_limit_is_told_so(local, name, make):
    assert local.failure(make(), name) == errors.TooManyCells.message
