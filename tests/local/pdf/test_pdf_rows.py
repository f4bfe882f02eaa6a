"""Which of the things that stand side by side on a page are rows, and which must stay apart."""

import textwrap

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.local.pdf.canvases import FONT, drawn

PROSE = (
    "The harbour board met on Monday and agreed to renew the lease of the north quay. Its members"
    " asked the keeper to report on the state of the fenders before Easter, when the first of the"
    " boats will sail and the visitors come down to see them off."
)


@pytest.fixture
def read(local):
    def lines(*pages):
        content = drawn(*(lambda c, page=page: [c.drawString(*t) for t in page] for page in pages))
        return local.index(content, "a.pdf").lines

    return lines


def column(x, lines, y=700, pitch=13):
    return [(x, y - pitch * n, line) for n, line in enumerate(lines) if line]


def test_a_long_report_whose_values_are_drawn_from_the_bottom_up(read):
    def page(rows):
        texts = column(72, [row[0] for row in rows], y=740, pitch=12)
        for n, (_, *values) in reversed(list(enumerate(rows))):
            texts += [(260 + 45 * x - 6 * len(v), 740 - 12 * n, v) for x, v in enumerate(values)]
        return texts

    rows = [
        [f"Parish of St {'Ann' * (n % 4 + 1)}", *(f"{n * k:,}" for k in (1, 7, 31))]
        for n in range(150)
    ]
    assert read(*(page(rows[n : n + 50]) for n in (0, 50, 100))) == list(map(" ".join, rows))


def test_wrapped_cells_that_a_spreadsheet_draws_last(read):
    names, sums = (
        ["Pump", "Tank", "", "Sump", "Gate", "", "Lock"],
        ["3", "1", "", "2", "5", "", "4"],
    )
    notes = ["Open", "Done", "", "", "Open", "", ""]
    cells = column(72, names) + column(160, notes) + column(330, sums)
    late = column(160, ["Waiting for the", "second quote"], 674)
    late += column(160, ["Seal and both", "bearings"], 635)
    assert read(sorted(cells, key=lambda cell: -cell[1]) + late) == [
        "Pump Open 3",
        "Tank Done 1",
        "Sump Waiting for the second quote 2",
        "Gate Open 5",
        "Lock Seal and both bearings 4",
    ]


@pytest.mark.parametrize("pitch", [9, 10, 11, 13])
def test_a_wrapped_cell_does_not_run_into_the_first_line_of_the_next(read, pitch):
    rows = [
        [["Chain,", "galvanised"], ["Short links that are tested", "to two tonnes"], ["31.25"]],
        [["Tar"], ["Made from pine"], ["12.00"]],
    ]
    texts = [
        text
        for n, row in enumerate(rows)
        for x, cell in zip([72, 132, 300], row, strict=True)
        for text in column(x, cell, 700 - 32 * n, pitch)
    ]
    assert read(texts) == [" ".join(line for cell in row for line in cell) for row in rows]


@pytest.mark.parametrize("drop", [0, 0.5, 1], ids=["top", "middle", "foot"])
def test_a_whole_column_that_wraps_and_is_drawn_last(read, drop):
    notes = [
        ["Ask the keeper.", "Bring the key"],
        ["Waiting for the", "second quote from", "Oban Marine"],
        ["Seal and both", "bearings"],
        ["Painted in", "May of last year", "by the crew of the", "pilot boat"],
    ]
    rows, late, y = [], [], 700
    for n, note in enumerate(notes):
        level = y - 13 * drop * (len(note) - 1)
        rows += [(72, level, f"Pump {n}"), (160, level, f"{n}.50")]
        late += column(220, note, y)
        y -= 13 * len(note) + 2
    assert read(rows + late) == [f"Pump {n} {n}.50 {' '.join(t)}" for n, t in enumerate(notes)]


def test_prose_beside_rows_that_are_two_of_its_lines_apart_is_no_cell(read):
    lines = textwrap.wrap(PROSE, 34)
    rows = [(x, 700 - 26 * n, f"{x}.{n}") for n in range(4) for x in (72, 160)]
    assert len(lines) == 8
    assert read(rows + column(260, lines))[-1].endswith(PROSE)


def test_a_listing_beside_its_output_is_no_cell_of_a_table_further_up(read):
    table = [(x, 700 - 13 * n, f"{x}.{n}") for n in range(3) for x in (72, 160)]
    output, listing = ["One", "Two"], ["Begin", "Print one", "Print two", "End"]
    texts = table + column(72, output, 587) + column(260, listing, 600)
    assert " ".join(read(texts)).endswith(" ".join(output + listing))


@pytest.mark.parametrize(("gap", "written"), [(1.5, "921.29 Main valve"), (0, "921.29Main valve")])
def test_a_figure_set_to_the_right_stays_apart_from_the_next_cell(read, gap, written):
    x = 72 + stringWidth("921.29", *FONT) + gap
    assert read([(72, 700, "921.29"), (x, 700, "Main valve")]) == [written]


def test_a_centred_first_cell_that_has_no_line_level_with_its_row(read):
    texts = column(72, ["Old light", "on the point"], pitch=15) + column(200, ["90"], 692.5)
    assert read(texts) == ["Old light on the point 90"]


def test_a_heading_between_rows_is_no_part_of_a_cell(read):
    rows = [["Ropes"], ["Hemp", "12.50"], ["Wire", "30.00"], ["Paints"], ["Red lead", "7.20"]]
    cells = [
        (72 + 200 * x, 700 - 13 * y, c) for y, row in enumerate(rows) for x, c in enumerate(row)
    ]
    assert read(cells) == list(map(" ".join, rows))


@pytest.mark.parametrize(
    "columns",
    [
        [[name, "Quay Street", "Oban", "Scotland"] for name in ["Ann Berg", "Bo Lind", "Cy Holm"]],
        [
            [f"{word}{letter}, {n}" for n, letter in enumerate("abcdefgh")]
            for word in ["ab", "bo", "ca"]
        ],
        [[f"- {word} {letter}" for letter in "abcdefgh"] for word in ["Rope", "Tar", "Oil"]],
    ],
    ids=["addresses", "an index", "lists"],
)
def test_three_abreast_need_not_be_a_table(read, columns):
    texts = [text for n, lines in enumerate(columns) for text in column(72 + 160 * n, lines)]
    assert " ".join(read(texts)) == " ".join(line for lines in columns for line in lines)


def test_prose_stays_apart_from_a_table_beside_it_that_is_drawn_by_columns(read):
    names, sums = ["Rope", "Tar", "Oil", "Wax"], ["12", "7", "30", "4"]
    texts = column(72, textwrap.wrap(PROSE, 40)) + column(340, names) + column(480, sums)
    assert read(texts) == [PROSE, *map(" ".join, zip(names, sums, strict=True))]


def test_prose_stays_apart_from_the_scale_of_a_chart(read):
    scale = ["50", "40", "30", "20", "10"]
    assert read(column(72, textwrap.wrap(PROSE, 40)) + column(340, scale)[::-1])[0] == PROSE


def test_two_tables_side_by_side_stay_apart(read):
    tables = [[[f"{what} {n}", f"{n}.50"] for n in "abc"] for what in ["Rope", "Tar"]]
    texts = [
        (72 + 260 * n + 120 * x, 700 - 13 * y, cell)
        for n, table in enumerate(tables)
        for y, row in enumerate(table)
        for x, cell in enumerate(row)
    ]
    assert read(texts) == [" ".join(row) for table in tables for row in table]


@pytest.mark.parametrize("drop", [0.5, 1], ids=["middle", "foot"])
def test_cells_that_stand_at_the_middle_or_the_foot_of_their_row(read, drop):
    rows = [
        [["North quay"], ["Fenders are", "worn and must", "be replaced", "in May"], ["1200"]],
        [["Old light", "on the point"], ["Lamp room", "leaks in", "a west wind"], ["90"]],
        [["Crane"], ["Needs a new", "rope"], ["430"]],
    ]
    texts = [
        text
        for n, row in enumerate(rows)
        for x, cell in enumerate(row)
        for text in column(72 + 120 * x, cell, 700 - 70 * n - 13 * drop * (4 - len(cell)))
    ]
    assert read(texts) == [" ".join(line for cell in row for line in cell) for row in rows]


def test_a_centred_cell_that_does_not_run_on_is_known_by_its_rules(local):
    address = ["Ann Berg", "Quay Street", "Oban"]

    def page(canvas):
        for text in column(72, ["Keeper"], 678) + column(200, address, pitch=22):
            canvas.drawString(*text)
        canvas.grid([66, 194, 300], [714, 648])

    assert local.index(drawn(page), "a.pdf").lines == ["Keeper Ann Berg Quay Street Oban"]


def test_a_list_that_is_centred_beside_a_title_keeps_its_lines(read):
    points = ["- Rope", "- Tar", "- Oil"]
    assert read(column(72, ["Stores"], 687) + column(200, points)) == ["Stores", *points]


def test_a_grid_that_is_one_path_shows_two_columns_of_words_to_be_a_table(local):
    rows = [["Name", "Role"], ["Ann Berg", "Keeper"], ["Bo Lind", "Pilot"], ["Cy Holm", "Cook"]]

    def page(canvas):
        for x, cells in enumerate(zip(*rows, strict=True)):
            for text in column(72 + 150 * x, cells, pitch=16):
                canvas.drawString(*text)
        canvas.grid([66, 214, 400], range(712, 640, -16))

    assert local.index(drawn(page), "a.pdf").lines == list(map(" ".join, rows))


def test_a_justified_column_is_not_measured_by_the_title_over_it(local):
    lines = [
        "The old mill at Harrow Bridge",
        "ground its first flour in the",
        "spring after the flood and",
    ]
    title = "A Short History Of The Mills On The Upper River"

    def page(canvas):
        canvas.drawString(72, 716, title)
        for x, y, line in column(72, lines):
            canvas.drawString(
                x, y, line, wordSpace=(150 - canvas.stringWidth(line)) / line.count(" ")
            )

    assert local.index(drawn(page), "a.pdf").lines == [title, " ".join(lines)]
