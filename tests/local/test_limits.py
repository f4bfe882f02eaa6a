"""Past a limit a document is refused by that limit's name, and up to it the document is read."""

import base64

import pytest

from tests.documents import TEXT, picture
from tests.prepare.packages import epub
from trio_adapter.causes import errors
from trio_adapter.local import limits
from trio_adapter.units import MIB


def test_the_sentences_name_the_limits():
    from docling_core.utils.settings import settings

    assert settings.max_table_cells == limits.MOST_CELLS
    assert f"{limits.MOST_CELLS:,} cells" in errors.TooManyCells.message
    assert f"{limits.DEEPEST_NESTING} elements" in errors.NestedTooDeeply.message
    assert f"{limits.MOST_TEXT // MIB} MiB" in errors.TooMuchText.message


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.csv", lambda: b"a,b,c,d\n" * 250_001, errors.TooManyCells),
        ("a.csv", lambda: b"a," * 1000 + b"\nb,c" * 1000, errors.TooManyCells),
        (
            "a.html",
            lambda: b"<table><tr>" + b"<td>x" * 1000 + b"<tr><td>x" * 1000,
            errors.TooManyCells,
        ),
        ("a.html", lambda: b"<div>" * 1_000_000, errors.NestedTooDeeply),
        ("a.html", lambda: b"<div>" * 513 + b"x", errors.NestedTooDeeply),
        ("a.md", lambda: b"<div>" * 600 + b"x", errors.NestedTooDeeply),
        ("a.epub", lambda: epub("<div>" * 600 + "x" + "</div>" * 600), errors.NestedTooDeeply),
        ("a.txt", lambda: b"Fog. " * (limits.MOST_TEXT // 5 + 1), errors.TooMuchText),
    ],
)
def test_a_document_past_a_limit_is_told_which(local, name, make, cause):
    assert local.failure(make(), name) == cause.message


def test_the_deepest_page_is_read(local):
    assert local.index(b"<div>" * limits.DEEPEST_NESTING + TEXT.encode(), "a.html").text == TEXT


@pytest.mark.parametrize(
    ("outer", "item"), [("div", "<p>"), ("ul", "<li><font>"), ("table", "<tr><td>")]
)
def test_omitted_end_tags_are_no_nesting(local, outer, item):
    page = f"<{outer}>" + f"{item}Fog " * 600
    assert local.index(page.encode(), "a.html").text.count("Fog") == 600


def test_embedded_pictures_are_no_text():
    encoded = base64.b64encode(picture().read().ljust(limits.MOST_TEXT, b"\0"))
    limits.check_text(b"![](data:image/png;base64,%s)" % encoded)
    with pytest.raises(errors.TooMuchText):
        limits.check_text(encoded)
