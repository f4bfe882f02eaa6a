"""Past a limit of the local Docling a document is refused by its name. No other has them."""

import base64

import pytest

from tests.documents import TEXT, picture
from tests.prepare.packages import epub
from tests.prepare.web.drafts import prepared
from trio_adapter.causes import errors
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.text.limits import MOST_TEXT, check_length
from trio_adapter.prepare.web.parsing import DEEPEST_NESTING
from trio_adapter.units import MIB


def test_the_sentences_name_the_limits():
    assert f"{DEEPEST_NESTING} elements" in errors.NestedTooDeeply.message
    assert f"{MOST_TEXT // MIB} MiB" in errors.TooMuchText.message


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.html", lambda: b"<div>" * 1_000_000, errors.NestedTooDeeply),
        ("a.html", lambda: b"<div>" * 513 + b"x", errors.NestedTooDeeply),
        ("a.md", lambda: b"<div>" * 600 + b"x", errors.NestedTooDeeply),
        ("a.epub", lambda: epub("<div>" * 600 + "x" + "</div>" * 600), errors.NestedTooDeeply),
        ("a.txt", lambda: b"Fog. " * (MOST_TEXT // 5 + 1), errors.TooMuchText),
    ],
)
def test_a_document_past_a_limit_is_told_which(local, name, make, cause):
    assert local.failure(make(), name) == cause.message


def test_a_remote_docling_gets_all_of_such_a_document(stock):
    page = b"<div>" * 2000 + b"450<div>12</div><table><tr><td>a<td><ol><li>x"
    assert stock.index(page, "a.html").lines == ["450", "12", "[a|1. x]"]
    assert prepared(b"Fog. " * (MOST_TEXT // 5 + 1), "a.txt").count(b"Fog") > MOST_TEXT // 5


def test_the_deepest_page_is_read(both):
    assert both.index(b"<div>" * DEEPEST_NESTING + TEXT.encode(), "a.html").text == TEXT


def test_formatting_that_is_left_open_is_no_nesting(both):
    assert both.index(b"<font size=2>Fog<br>" * 2000, "a.htm").text.split() == ["Fog"] * 2000


@pytest.mark.parametrize(
    ("outer", "item"), [("div", "<p>"), ("ul", "<li><font>"), ("table", "<tr><td>")]
)
def test_omitted_end_tags_are_no_nesting(both, outer, item):
    page = f"<{outer}>" + f"{item}Fog " * 600
    assert both.index(page.encode(), "a.html").text.count("Fog") == 600


def test_embedded_pictures_are_no_text():
    encoded = base64.b64encode(picture().read().ljust(MOST_TEXT, b"\0"))
    check_length(Draft("md", b"![](data:image/png;base64,%s)" % encoded, is_for_local=True))
    with pytest.raises(errors.TooMuchText):
        check_length(Draft("md", encoded, is_for_local=True))
