"""What OCR makes of a sheet: which words it gives, in which order, and when it gives none."""

import math
from pathlib import Path

import numpy as np
import pytest
import reportlab
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from tests.local.scans.pages import column, scanned, sheet_of, typeset
from trio_adapter.local.scans import reading
from trio_adapter.local.scans.phrases import Phrase, phrases_in
from trio_adapter.local.scans.words import Word

LINES = ["The ferry left at 06:45.", "It carried 4,318 crates."]
DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
VERA = Path(reportlab.__file__).with_name("fonts") / "Vera.ttf"
needs_dejavu = pytest.mark.skipif(not DEJAVU.exists(), reason="needs a font with many scripts")


def read(sheet):
    return [phrase.text for phrase in reading.read(sheet, math.inf).phrases]


def drawn(rows, font=DEJAVU, pitch=42):
    """Cells are parted by "|"."""
    sheet = Image.new("L", (900, 60 + pitch * len(rows)), "white")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.split("|")):
            place = 30 + 220 * across, 30 + pitch * down
            ImageDraw.Draw(sheet).text(place, cell, "black", ImageFont.truetype(font, 26))
    return sheet


@pytest.mark.parametrize("angle", [3, 88, 182, 270])
def test_a_turned_and_skewed_sheet_is_read(angle):
    sheet = sheet_of(LINES, noise=10).rotate(angle, expand=True, fillcolor="white")
    assert read(sheet) == LINES


def test_light_letters_on_dark_are_read():
    assert read(ImageOps.invert(sheet_of(LINES))) == LINES


def test_a_note_up_the_margin_is_read():
    sheet = sheet_of(LINES)
    note = sheet_of(["Copy 2 of the file"]).crop((30, 40, 380, 110))
    sheet.paste(note.rotate(90, expand=True), (700, 30))
    assert read(sheet) == [*LINES, "Copy 2 of the file"]


@needs_dejavu
@pytest.mark.parametrize(
    "rows",
    [
        ["Мы получили 96 500 рублей 12 марта."],
        ["Товар|2023|2024|2025", "Стол|96 500|1 158 000|41 900", "Шкаф|7 250|348 000|125 700"],
        ["КАССА 2 ЧЕК 4518", "12.03.2024 14:35", "САХАР|96.50", "СОК|120.00", "СУММА|216.50"],  # noqa: RUF001
        ["Chúng tôi đã nhận được khoản thanh toán của bạn.", "Báo cáo tài chính năm 2024"],
        ["Hai bên thống nhất trong vòng ba mươi ngày.", "Công ty cung cấp theo quy định."],
        ["Το υπόλοιπο του λογαριασμού είναι 962 ευρώ."],  # noqa: RUF001
    ],
    ids=["Russian", "its figures", "its capitals", "Vietnamese", "with few marks", "Greek"],
)
def test_a_script_that_the_engine_lacks_gives_no_text(rows):
    assert reading.read(drawn(rows), math.inf) == reading.Reading()


@needs_dejavu
def test_a_foreign_word_leaves_a_mark_and_no_false_word():
    rows = ["The parcel went to Шелехов by rail in the autumn.", *LINES]
    assert read(drawn(rows)) == ["The parcel went to […] by rail in the autumn.", *LINES]


@needs_dejavu
def test_an_unread_cell_keeps_its_place_and_a_speck_has_none():
    sheet = drawn([*LINES, "Copper pipe|Шелехов|8.45", "Ball valve|25|14.20"])
    ImageDraw.Draw(sheet).ellipse((800, 80, 820, 100), "black")
    assert read(sheet)[:5] == [*LINES, "Copper pipe", "[…]", "8.45"]


@needs_dejavu
def test_the_signs_of_a_form_neither_spoil_it_nor_come_as_chinese():
    rows = ["☐ Owner|☐ Tenant|☐ Agent", "■ Rent for the garage|| ✳", "✓ Paid in full|| ✳"]
    words = " ".join(read(drawn(rows))).split()
    wanted = "Owner Tenant Agent Rent for the garage Paid in full"
    assert list(filter(str.isalnum, words)) == wanted.split()


@pytest.mark.parametrize(
    ("text", "certainty", "is_read"),
    [("386.9o", 0.8, False), ("386.90", 0.8, True), ("IO10", 0.95, True)],
)
def test_a_letter_that_could_be_a_digit_needs_full_certainty(text, certainty, is_read):
    assert Word(text, certainty, 0, 1, follows_a_space=True).is_read == is_read


def test_english_capitals_that_could_be_cyrillic_are_read():
    rows = ["TYPE|MAX|TAX", "Pipe|96.50|11.58", "Valve|4.25|0.51", "Slate|1.10|0.13"]
    assert "|".join(read(drawn(rows, VERA))) == "|".join(rows)


def test_a_table_of_nothing_but_figures_is_read():
    rows = ["12|96.50|1158", "7|4.25|348"]
    assert "|".join(read(drawn(rows, VERA))) == "|".join(rows)


def test_accents_are_kept_and_tails_from_the_line_above_make_none():
    rows = ["gypsy jiggy pygmy, quippy guppy", "MUTE CREATE LOCATE AUDIO", "ÜBER ÉTÉ ÅRHUS größer"]
    assert read(drawn(rows, VERA, pitch=30)) == rows


def test_a_blurred_sheet_gives_no_text_and_a_soft_one_all():
    sheet = sheet_of(LINES)
    assert read(sheet.filter(ImageFilter.GaussianBlur(1.5))) == LINES
    assert read(sheet.filter(ImageFilter.GaussianBlur(4))) == []


def test_a_photo_gives_no_words_and_is_not_blank():
    blots = np.random.default_rng(0).integers(0, 256, (30, 40), np.uint8)
    photo = Image.fromarray(blots).resize((640, 480), Image.Resampling.BICUBIC)
    assert reading.read(photo, math.inf) == reading.Reading()


LEFT = ["The canal was dug to carry coal", "from the hills, and it paid well", "for sixty years."]
RIGHT = [
    "Volunteers began to clear all the",
    "locks in spring, and boats now go",
    "to the old wharf.",
]


def test_columns_that_are_not_level_are_read_one_by_one_between_a_title_and_a_table():
    table = [(20, 130, "Locks"), (200, 130, "14"), (20, 144, "Bridges"), (200, 144, "9")]
    texts = [(200, 20, "Canal news"), *column(LEFT, 20, 55), *column(RIGHT, 186, 61), *table]
    sheet = scanned(typeset(texts, (370, 160)), skew=1)
    assert read(sheet) == ["Canal news", *LEFT, *RIGHT, "Locks", "14", "Bridges", "9"]


def test_a_line_found_across_a_narrow_gutter_is_cut_there_and_a_stretched_one_is_not():
    def at(left, middle, text):
        return Phrase(text, left, left + 5 * len(text), middle, 10, 0)

    lines = [
        [at(0, 36, "coal from"), at(58, 36, "the hills"), at(115, 36, "boats now go")],
        [at(0, 24, "and it paid them well")],
        [at(115, 24, "to the old wharf")],
        [at(115, 12, "in summer.")],
    ]
    texts = [phrase.text for phrase in phrases_in(lines)]
    assert texts[:2] == ["coal from the hills", "boats now go"]


def test_a_table_of_long_cells_is_read_by_rows():
    tasks = ["Inspect the eastern roof", "Replace the broken slates"]
    names = ["Harbour works department.", "Askwith and Daughters Ltd."]
    sheet = scanned(typeset(column(tasks) + column(names, 186), (370, 80)))
    assert read(sheet) == [tasks[0], names[0], tasks[1], names[1]]
