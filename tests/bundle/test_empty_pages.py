"""Pages that gave no content, in JSON as docling-core writes it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bundle import cases
from tests.bundle.items import document, item, origin
from tests.bundle.mending import notices_for
from tests.paged import paged_json
from trio_adapter.bundle.pages import Pages
from trio_adapter.causes.notices import Lack, Notice, without_repeats
from trio_adapter.settings import Recovery


def empty_pages(content, step=4096, left_out=()):
    pages = Pages()
    chunks = [content[:400], *(content[at : at + step] for at in range(400, len(content), step))]
    assert b"".join(pages.watch(chunks)) == content
    return pages.empty(left_out)


@given(
    st.lists(st.sampled_from(["text", "picture", "table", "footer", None]), max_size=14),
    st.integers(1, 300),
    st.sampled_from([None, 2]),
)
def test_exactly_the_pages_without_an_item_are_named_wherever_the_stream_is_cut(plan, step, indent):
    expected = tuple(number for number, item in enumerate(plan, 1) if item is None)
    content, every_page = paged_json(plan, indent=indent), tuple(range(1, len(plan) + 1))
    assert empty_pages(content, step) == expected
    assert empty_pages(content, step, left_out=every_page) == every_page  # none counts twice


@pytest.mark.parametrize(
    ("mimetype", "expected"),
    [
        ("image/png", (2,)),
        ("image/tiff", (2,)),
        (None, (2,)),  # as from docling-serve with pipeline=vlm
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ()),
        ("application/vnd.ms-powerpoint", ()),
    ],
)
def test_an_empty_sheet_or_slide_is_no_unread_page(mimetype, expected):
    assert empty_pages(paged_json(["picture", None], mimetype)) == expected


def test_a_page_is_named_if_its_only_item_was_a_logo_that_is_left_out():
    logos = [cases.picture(number, page=number + 1) for number in range(4)]
    bundle = document(
        *logos,
        item("texts/0", "text", text="Said", prov=logos[2]["prov"]),
        files=cases.FILES,
        origin=origin("application/pdf"),
        pages={number: {"page_no": number} for number in range(1, 6)},
    )
    assert notices_for(bundle) == [Notice(Lack.EMPTY_PAGES, (2, 4, 5))]
    assert notices_for(bundle, adapter_recover_text=Recovery.OFF) == [
        Notice(Lack.EMPTY_PAGES, (5,))
    ]


def test_text_that_looks_like_the_json_is_only_text():
    text = json.dumps({"prov": [{"page_no": 2, "bbox": {}}], "pages": {"9": {"page_no": 9}}})
    assert empty_pages(paged_json(["text", None], text=text)) == (2,)


def test_pages_are_written_as_ranges_of_bounded_number():
    assert Notice(Lack.EMPTY_PAGES, (2, 3, 4, 7, 9, 10)).sentence == (
        "6 of its pages gave no content: 2-4, 7, 9-10."
    )
    sentence = Notice(Lack.EMPTY_PAGES, tuple(range(1, 100_000, 2))).sentence
    assert sentence.startswith("50000 of its pages gave no content: 1, 3, 5")
    assert sentence.endswith(", 37, 39 and more.")


def test_a_page_is_named_once():
    unreadable, skipped = Notice(Lack.UNREADABLE_PAGES, (2, 3)), Notice(Lack.RECOVERY_BUG)
    told = without_repeats([unreadable, Notice(Lack.EMPTY_PAGES, (3, 5)), skipped, skipped])
    assert told == [unreadable, Notice(Lack.EMPTY_PAGES, (5,)), skipped]
    assert without_repeats([unreadable, Notice(Lack.EMPTY_PAGES, (3,))]) == [unreadable]
