"""A table past Docling's own limit is refused by that limit's name."""

from trio_adapter.causes import errors
from trio_adapter.prepare.sheets.limits import MOST_CELLS


def test_the_limit_is_doclings_and_the_sentence_names_it():
    from docling_core.utils.settings import settings

    assert settings.max_table_cells == MOST_CELLS
    assert f"{MOST_CELLS:,} cells" in errors.TooManyCells.message


def test_a_table_past_the_limit_is_told_so(local):
    page = b"<table><tr>" + b"<td>x" * 1000 + b"<tr><td>x" * 1000
    assert local.failure(page, "a.html") == errors.TooManyCells.message
