"""What recurs from page to page of a PDF, and its bookmarks."""

import io
import textwrap

import pytest
from pypdf import PdfWriter
from pypdf.generic import Fit

from tests.local.pdfs import Page, Text, column, pdf_of

STORY = " ".join(
    f"The gates of lock {name} were drained, inspected and greased before the boats came back."
    for name in ["one", "two", "three", "four", "five", "six"]
)
LINES = textwrap.wrap(STORY, 48)


def story(margins, pictures=()):
    """Four pages, each of which ends in mid-sentence."""
    texts = (column(LINES[3 * n :][:3]) + margins(n + 1) for n in range(4))
    return pdf_of(*(Page(texts=each, pictures=pictures) for each in texts))


def texts_of(local, content):
    return [item["text"] for item in local.json(content, "a.pdf")["texts"]]


@pytest.mark.parametrize(
    "footer",
    ["Page {} of 4", "Internal - Seite {}", "{}", "- {} -", "{}/4", "Locks | {}", "第 {} 页"],
)
def test_a_running_line_is_indexed_once_and_cuts_no_sentence(local, footer):
    content = story(lambda n: [Text(72, 760, "Policy HB-2291"), Text(72, 40, footer.format(n))])
    assert texts_of(local, content) == ["Policy HB-2291", STORY, footer.format(1)]
    assert local.index(content, "a.pdf").text.count("HB-2291") == 1


def test_left_and_right_pages_may_have_headers_of_their_own(local):
    def margins(n):
        return [Text(72, 760, "Locks" if n % 2 else "Canal Trust"), Text(500, 760, str(n))]

    assert STORY in texts_of(local, story(margins))


def test_a_paragraph_is_placed_on_each_of_its_pages_and_no_logo_cuts_it(local):
    document = local.json(story(lambda _: [], [(72, 740, 40, 40)]), "a.pdf")
    [paragraph] = document["texts"]
    assert paragraph["text"] == STORY
    assert [place["page_no"] for place in paragraph["prov"]] == [1, 2, 3, 4]
    assert [picture["prov"][0]["page_no"] for picture in document["pictures"]] == [1, 2, 3, 4]


def test_a_page_with_only_its_header_does_not_look_lost(local):
    header = Text(72, 760, "Canal Trust")
    pages = [Page(texts=[header, *column([body])]) for body in ["First.", "", "Third."]]
    texts = local.json(pdf_of(*pages), "a.pdf")["texts"]
    assert {place["page_no"] for item in texts for place in item["prov"]} == {1, 2, 3}


@pytest.mark.parametrize(
    "lines",
    [
        [f"Invoice {n}" for n in range(1001, 1005)],
        [f"Step {n}" for n in range(1, 5)],
        [f"Invoice {n}, page 1 of 1" for n in range(1, 5)],
        [f"Order P{n}" for n in range(1001, 1005)],
        [f"Page {n} No 100{n}" for n in range(1, 5)],
        ["1001", "1002", "1003", "1004"],
        ["Total 45.00", "Total 45.00", "Total 45.00", "Total 60.00"],
        ["3", "1", "4", "1"],
    ],
)
@pytest.mark.parametrize("y", [760, 40])
def test_lines_that_differ_in_another_number_all_stay(local, lines, y):
    texts = texts_of(local, story(lambda n: [Text(72, y, lines[n - 1])]))
    assert [text for text in texts if text != STORY] == lines


@pytest.mark.parametrize(
    ("words", "size"),
    [
        (["Passed", "Failed", "Passed", "Passed", "Failed"], 10),
        (["Pros", "Cons"] * 3, 18),
    ],
    ids=["verdicts", "titles in turn"],
)
def test_a_line_that_changes_back_and_forth_stays_on_every_page(local, words, size):
    pages = [
        [Text(72, 740, word, size), Text(72, 400, f"Boat {n}.")] for n, word in enumerate(words)
    ]
    texts = texts_of(local, pdf_of(*(Page(texts=page) for page in pages)))
    assert texts == [each.text for page in pages for each in page]


@pytest.mark.parametrize(
    ("headers", "kept"),
    [("AAABBBAAA", "ABA"), ("AAABAAA", "ABA"), ("ABABABA", "AB"), ("AAA AA", "A")],
    ids=["parts", "an insert", "left and right", "a page without"],
)
def test_a_header_is_indexed_again_only_where_it_returns_after_another(local, headers, kept):
    pages = (Page(texts=[*column([h.strip()], y=760), Text(72, 400, "Text.")]) for h in headers)
    assert [text for text in texts_of(local, pdf_of(*pages)) if text != "Text."] == list(kept)


def test_a_tables_header_stays_on_every_page(local):
    rows = [[["Boat", "Fee"], [boat, "40"]] for boat in ["Tern", "Gull", "Skua"]]
    pages = (
        Page(texts=[Text(72 + 99 * x, 750 - 24 * y, page[y][x]) for y in (0, 1) for x in (0, 1)])
        for page in rows
    )
    assert texts_of(local, pdf_of(*pages)) == [" ".join(row) for page in rows for row in page]


def test_a_slide_does_not_run_into_the_next_title(local):
    bullet = [
        "The ferry is cheap to buy and to run, and it can",
        "be sold again when the bridge has been opened",
    ]
    pages = (
        Page(texts=[Text(72, 500, title), *column(bullet, y=450)]) for title in ["Ferry", "Tolls"]
    )
    assert texts_of(local, pdf_of(*pages))[2] == "Tolls"


def with_bookmarks(content, *bookmarks):
    """Each is a level, a title, a page and a height."""
    writer, parents = PdfWriter(io.BytesIO(content)), [None]
    for level, title, page, y in bookmarks:
        fit = Fit.xyz(72, y) if y else Fit.fit()
        parents[level:] = [
            writer.add_outline_item(
                title=title, page_number=page, parent=parents[level - 1], fit=fit
            )
        ]
    writer.write(file := io.BytesIO())
    return file.getvalue()


def outline_of(local, content):
    """With as many marks as LightRAG gives each heading."""

    def depth(item):
        return {"title": 1, "section_header": item.get("level", 0) + 1}.get(item["label"], 0)

    items = local.json(content, "a.pdf")["texts"]
    return [f"{'#' * depth(item)} {item['text']}".strip() for item in items]


@pytest.mark.parametrize("has_heights", [True, False])
def test_bookmarks_make_headings_of_the_lines_that_they_name(local, has_heights):
    first = ["1 Opening hours", "We open at seven.", "1.1 Closures in the", "winter", "None."]
    pages = Page(texts=column(first)), Page(texts=column(["Still none.", "TICKETS", "Six euros."]))
    bookmarks = [(1, "Opening hours", 0, 712), (2, "1.1 Closures in the winter", 0, 686)]
    bookmarks += [(1, "Slide 2: Tickets", 1, 699)]
    bookmarks = [(*rest, has_heights and y) for *rest, y in bookmarks]
    assert outline_of(local, with_bookmarks(pdf_of(*pages), *bookmarks)) == [
        *["# 1 Opening hours", "We open at seven.", "## 1.1 Closures in the winter", "None."],
        *["Still none.", "# TICKETS", "Six euros."],
    ]


def test_a_bookmark_goes_to_its_place(local):
    content = pdf_of(Page(texts=column(["Fees", "See below.", "Fees", "Six euros.", "No dogs."])))
    bookmarks = [(1, "Rules", None, None), (2, "Fees", 0, 686), (2, "Animals", 0, 658)]
    assert outline_of(local, with_bookmarks(content, *bookmarks))[-4:] == [
        *["## Fees", "Six euros.", "## Animals", "No dogs."]
    ]


def test_a_bookmark_that_the_page_does_not_print_cuts_no_sentence(local):
    content = with_bookmarks(story(lambda _: []), (1, "Second sheet", 1, None))
    paragraph, heading = outline_of(local, content)
    assert paragraph == STORY
    assert heading.endswith("# Second sheet")


@pytest.mark.parametrize(
    "lines",
    [
        ["Dear customer, we have sent", "{} boxes to you."],
        ["Dear customer, we have sent", "{name} to you."],
        ["Invoice 100{}", "", "", "Mooring for the season"],
    ],
)
def test_letters_in_a_batch_keep_the_lines_that_they_share(local, lines):
    letters = [
        [line.format(n, name=name) for line in lines]
        for n, name in enumerate(["Tar", "Oil", "Wax"])
    ]
    texts = texts_of(local, pdf_of(*(Page(texts=column(each, y=750)) for each in letters)))
    assert " ".join(texts) == " ".join(line for each in letters for line in each if line)


def test_broken_bookmarks_cost_no_text(local):
    content = with_bookmarks(pdf_of(Page("Fees")), (1, "ABCDEF", 0, 700))
    for title in [b"<feffd8>", b"(\\0\\377)", b"[1 2 3 ]"]:
        assert "Fees" in texts_of(local, content.replace(b"(ABCDEF)", title))


def test_a_bookmarked_title_is_not_taken_for_a_running_header_nor_the_other_way_round(local):
    def page(title):
        return Page(
            texts=[Text(72, 770, "Fees", 8), Text(72, 720, title, 20), Text(72, 600, "Text.")]
        )

    titles = ["Fees", "Fees 2024", "Fees 2025"]
    bookmarks = [(1, title, n, 792) for n, title in enumerate(titles)]
    content = with_bookmarks(pdf_of(*map(page, titles)), *bookmarks)
    sections = [line for title in titles for line in [f"# {title}", "Text."]]
    assert outline_of(local, content) == ["Fees", *sections]
