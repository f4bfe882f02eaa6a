"""Which of a PDF's lines become one, and which must be left alone."""

import io
import random
import re
import textwrap

import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.local.pdfs import WHOLE_PAGE, Page, Text, column, pdf_of

PROSE = (
    "The harbour board met on Monday and agreed to renew the lease of the north quay. Its members"
    " asked the keeper to report on the state of the fenders before Easter, when the first of the"
    " 14 boats will sail."
)
OTHER_PROSE = (
    "Pilots are on duty from dawn until dusk, and at night they come out for a fee. A master who"
    " has made twelve trips may ask to be let off, and will then hear from the board in a week."
)
PRICES = [["Item", "Unit", "Price"], ["Rope", "by the metre", "12.50"], ["Tar", "by the can", "7"]]
ROWS = [" ".join(row) for row in PRICES]


@pytest.fixture
def read(local):
    """The items of a PDF, or of pages that are given as their texts."""

    def items(*pages):
        is_made = isinstance(pages[0], bytes)
        content = pages[0] if is_made else pdf_of(*(Page(texts=page) for page in pages))
        return [item["text"] for item in local.json(content, "a.pdf")["texts"]]

    return items


def wrapped(text, width=60, **options):
    return column(textwrap.wrap(text, width), **options)


def cells(rows, y=700, pitch=14):
    return [
        [Text(72 + 150 * x, y - pitch * n, cell) for x, cell in enumerate(row) if cell]
        for n, row in enumerate(rows)
    ]


def flat(groups):
    return [each for group in groups for each in group]


def by_reportlab(draw):
    canvas = Canvas(file := io.BytesIO(), (612, 792))
    draw(canvas)
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(
    "order",
    [
        flat,
        lambda rows: flat(row[::-1] for row in rows),
        lambda rows: flat(zip(*rows, strict=True)),
    ],
    ids=["by rows", "from the right", "by columns"],
)
def test_a_row_is_one_line_however_it_is_drawn(read, order):
    assert read(order(cells(PRICES))) == ROWS


def test_an_empty_cell_takes_nothing_from_another_row(read):
    rows = [["Rope", "", "30"], ["", "45", ""], ["", "", "75"], ["Nails", "7", "8"]]
    assert read(flat(cells(rows))) == ["Rope 30", "45", "75", "Nails 7 8"]


@pytest.mark.parametrize("y", [700, 674], ids=["at the top", "in the middle"])
def test_a_wrapped_cell_stays_in_its_row(read, y):
    row = [*column(["Tar and", "Pitch"], y=y), *wrapped(PROSE, 45, x=200), Text(500, y, "7")]
    assert read(row + flat(cells(PRICES[1:], y=630))) == [f"Tar and Pitch {PROSE} 7", *ROWS[1:]]


def test_a_cell_of_several_short_lines_stays_in_its_row(read):
    row = [
        Text(72, 700, "Rope"),
        *column(["North", "Shed"], x=222),
        *column(["Ask", "First"], x=372),
    ]
    assert read(row + flat(cells(PRICES[2:], y=674))) == ["Rope North Shed Ask First", ROWS[2]]


@pytest.mark.parametrize(
    "rows", [[["Deck", "Rope"], ["", "Tar", "7"]], [["1.", "Duties"], ["", "(a) Sweep the quay"]]]
)
def test_a_row_that_starts_further_in_is_a_row_of_its_own(read, rows):
    assert read(flat(cells(rows, pitch=12))) == [" ".join(row).strip() for row in rows]


def test_a_table_of_phrases_is_not_taken_for_columns(read):
    rows = [[f"{what} by the metre", "kept in the north shed"] for what in ["rope", "wire", "hose"]]
    assert read(flat(cells(rows))) == [" ".join(row) for row in rows]


@pytest.mark.parametrize("is_drawn_across", [False, True])
def test_columns_of_prose_stay_apart(read, is_drawn_across):
    left, right = wrapped(PROSE, 44), wrapped(OTHER_PROSE, 42, x=310)
    texts = flat(zip(left, right, strict=True)) if is_drawn_across else left + right
    assert read(texts) == [PROSE, OTHER_PROSE]


def test_a_sentence_goes_on_in_the_next_column(read):
    lines = textwrap.wrap(PROSE, 26)
    assert read(flat(column(lines[n * 3 :][:3], x=72 + 160 * n) for n in range(3))) == [PROSE]


def test_two_lists_side_by_side_stay_apart(read):
    left, right = ["Ferry", "Cheap to buy", "Slow"], ["Bridge", "Dear to build", "Fast"]
    assert read(column(left) + column(right, x=320)) == left + right


def test_a_forms_values_stand_by_their_labels(read):
    def draw(canvas):
        for y, label in [(700, "Name:"), (680, "Boat:"), (660, "Berth")]:
            canvas.drawString(72, y, label)
        for y, value in [(700, "Anna Berg"), (680, "Kittiwake")]:
            canvas.drawString(200, y, value)
        canvas.acroForm.textfield(name="berth", value="North 4", x=200, y=655, height=18)

    assert read(by_reportlab(draw)) == ["Name: Anna Berg", "Boat: Kittiwake", "Berth North 4"]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_turned_text_is_read_like_any_other(read, angle):
    def draw(canvas):
        canvas.translate(306, 396)
        canvas.rotate(angle)
        for each in wrapped(PROSE) + flat(cells(PRICES, y=600)):
            canvas.drawString(each.x - 250, each.y - 600, each.text)

    assert read(by_reportlab(draw)) == [PROSE, *ROWS]


@pytest.mark.parametrize("pitch", [11, 14, 23])
@pytest.mark.parametrize("width", [30, 47, 90])
def test_wrapped_lines_make_a_paragraph(read, width, pitch):
    lines = [*textwrap.wrap(PROSE, width), "", *textwrap.wrap(OTHER_PROSE, width)]
    assert read(column(lines, pitch=pitch)) == [PROSE, OTHER_PROSE]


def test_an_indent_parts_paragraphs_and_references(read):
    first, second = (
        [
            "The board met on Monday and agreed to renew",
            "the lease of the quay by the north slipway.",
        ],
        [
            "Pilots are on duty from dawn until dusk, and",
            "at night they come out for a fee.",
        ],
    )
    for opening, rest in [(90, 72), (72, 90)]:
        places = zip([opening, rest] * 2, first + second, strict=True)
        texts = [Text(x, 700 - 13 * n, line) for n, (x, line) in enumerate(places)]
        assert read(texts) == [" ".join(first), " ".join(second)]


@pytest.mark.parametrize(
    "lines",
    [
        ["Harbour Board of Oban", "Twelve Quay Street", "Oban, Argyll and Bute", "Dear Sir,"],
        ["\u2022 check the seals of every hatch", "\u2022 grease the hinges of the gates"],
        ["a) check the seals of every hatch", "b) grease the hinges of the gates"],
        ["Mooring and berths . . . . . . . . . . iv", "pilots and their fees . . . . . . . . . 12"],
        ["hemp rope by the metre 12.50", "steel nails by the box 3.00"],
        [
            "for berth in harbour.berths():",
            "total = total + berth.fee",
            "print(total, file=report)",
        ],
        ["subject: the lease of the quay", "sender: the clerk of the board"],
        [
            f"09:1{n} the keeper opened the gates, and let the water run out of the lock"
            for n in "12"
        ],
        ["Anna Berg O-", "Bert Olsen A+"],
        ["Rating of the harbour board AA-", "Rating of the ferry company BBB"],
        ["Postage and other small costs 45.10-", "Travel 1.200,00-", "300-", "75-"],
        ["春眠不觉晓", "处处闻啼鸟", "夜来风雨声"],
    ],
)
def test_lines_that_did_not_wrap_stay_lines(read, lines):
    assert read(column(lines)) == lines


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("long-", "term", "long-term"),
        ("re-", "sign", "re-sign"),
        ("KX-", "4410", "KX-4410"),
        ("Anglo-", "Dutch", "Anglo-Dutch"),
        ("EU-", "Kommission", "EU-Kommission"),
        ("pages 10-", "15", "pages 10-15"),
        ("https://example.org/north-", "quay", "https://example.org/north-quay"),
        ("https://example.org/", "fees.html", "https://example.org/fees.html"),
        ("https://example.org/", "today", "https://example.org/ today"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("quay\u2014", "north", "quay\u2014north"),
        ("quay -", "north", "quay - north"),
        ("moor\u00ad", "ing", "mooring"),
        ("har-", "bour", "harbour"),  # as it stands in the same line
    ],
)
def test_a_hyphen_stays_unless_the_document_shows_that_it_split_a_word(read, end, start, joined):
    before, after = "The harbour board has written about the", "and about nothing else."
    assert read(column([f"{before} {end}", f"{start} {after}"])) == [f"{before} {joined} {after}"]


def test_a_document_that_hyphenates_throughout_keeps_only_its_compounds(read):
    lines = [
        *[
            "The harbour adminis-",
            "tration is rehabili-",
            "tating the naviga-",
            "tion channel, dredg-",
        ],
        *["ing it and re-lay-", "ing the moor-", "ings. A long-term, long-", "term and Anglo-"],
        *["Dutch plan of the har-", "bour names the KX-", "4410 and a channel-", "marking buoy."],
    ]
    assert read(column(lines)) == [
        "The harbour administration is rehabilitating the navigation channel, dredging it and"
        " re-lay-ing the moorings. A long-term, long-term and Anglo-Dutch plan of the harbour"
        " names the KX-4410 and a channel-marking buoy."
    ]


@pytest.mark.parametrize(
    "words", [["non-refundable"] * 6, ["long-term", "re-sign", "co-op", "e-mail", "part-time"]]
)
def test_compounds_at_line_ends_do_not_make_a_document_one_that_hyphenates(read, words):
    text = " ".join(f"The board has written about the {word} fees." for word in words)
    assert read(column(re.split("(?<=-)", text))) == [text]


def test_a_code_that_wraps_in_a_narrow_cell_stays_whole(read):
    assert read([Text(72, 700, "Seal"), *column(["KX-", "4410"], x=222)]) == ["Seal KX-4410"]


@pytest.mark.parametrize(
    "text",
    [
        "图书馆每天早上八点开门\uff0c读者必须在七天之内归还所借的图书。阅览室内禁止饮食\uff0c请保持安静。",
        "図書館は毎朝八時に開きます。借りた本は七日以内に返してください。飲食はご遠慮ください。",
    ],
)
def test_chinese_and_japanese_wrap_without_a_space(read, text):
    assert read(wrapped(text, 18)) == [text]


@pytest.mark.parametrize("pieces", [["ห", "้", "องสม", "ุ", "ด"], ["प", "ु", "स", "्", "तक"]])
def test_marks_stay_with_their_letters(read, pieces):
    texts, x = [], 72
    for n, piece in enumerate(pieces):
        is_a_mark = n % 2
        texts.append(Text(x, 700 + 9 * is_a_mark, piece))
        x += 0 if is_a_mark else 5 * len(piece)
    assert read(texts) == ["".join(pieces)]


@pytest.mark.parametrize(("item", "unit"), [("חבל", "שקלים"), ("حبل", "درهم")])
def test_a_row_in_hebrew_or_arabic_is_read_from_the_right(read, item, unit):
    row = [unit[::-1], "30", "12", item[::-1]]
    assert read([Text(72 + 100 * n, 700, cell) for n, cell in enumerate(row)]) == [
        f"{item} 12 30 {unit}"
    ]


def test_text_that_is_drawn_twice_is_read_once(read):
    shadow = [Text(75, 697, "Open day", 30), Text(72, 700, "Open day", 30)]
    bold = [Text(72, 600, "Free entry"), Text(72.8, 600, "Free entry")]
    same_cells = flat(cells([["0", "0"], ["0", "0"]], y=500, pitch=10))
    assert read(shadow + bold + same_cells) == ["Open day", "Free entry", "0 0", "0 0"]


def test_invisible_text_is_read_only_where_it_may_be_what_ocr_saw(read):
    seen, unseen = Text(72, 700, "The fee is 40 crowns."), Text(72, 400, "Old fee", is_hidden=True)
    number = Text(300, 40, "7")
    for page, texts in [
        (Page(texts=[seen, unseen]), [seen]),
        (Page(texts=[seen, unseen], pictures=[(400, 100, 99, 99)]), [seen]),
        (Page(texts=[seen, unseen], pictures=[(60, 380, 99, 99)]), [seen, unseen]),
        (Page(texts=[unseen], pictures=[WHOLE_PAGE]), [unseen]),
        (Page(texts=[unseen, number]), [unseen, number]),
    ]:
        assert read(pdf_of(page)) == [each.text for each in texts]
    after_unseen = Text(107, 400, "is 25 crowns.")
    assert "is 25 crowns." in read([seen, unseen, after_unseen])[1]


def test_no_layout_loses_or_doubles_a_word(read):
    draw, names = random.Random(0), (f"<{n}>" for n in range(10**6))
    shapes = ["{}", "{}:", "north quay road to the {} sea", "it was. Then {} the", "{} 7.50"]

    def page():
        places = [(72 + 175 * x, 740 - 13 * y) for x in range(3) for y in range(10)]
        places = draw.sample(places, draw.randint(1, 30))
        places.sort(key=draw.choice([lambda p: (p[0], -p[1]), lambda p: (-p[1], p[0]), bool]))
        return [Text(*place, draw.choice(shapes).format(next(names))) for place in places]

    pages = [page() for _ in range(100)]
    written = (each.text for page in pages for each in page)
    assert sorted(re.findall(r"<\d+>", " ".join(read(*pages)))) == sorted(
        re.findall(r"<\d+>", " ".join(written))
    )
