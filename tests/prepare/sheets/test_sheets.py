"""A workbook's cells read as Excel shows them, in the tables that its reader sees."""

from datetime import date

import pytest

from tests.prepare.office_files import (
    DRAWING,
    EQUATION,
    GRAPHIC,
    newer,
    with_part,
    with_smartart,
    workbook,
    workbook_with_text_boxes,
)
from tests.prepare.packages import edited
from trio_adapter.causes.notices import Lack

_ = None
SHOWN = [
    (1067, "00000", "01067"),
    (0, "000", "000"),
    (123456, "0000", "123456"),
    (78051120, r"000\-00\-0000", "078-05-1120"),
    (42, '"INV-"0000', "INV-0042"),
    (123456789, r"0#\ ##\ ##\ ##\ ##", "01 23 45 67 89"),
    (2134, "[<=99999]00000;00000-0000", "02134"),
    (21340001, "[<=99999]00000;00000-0000", "02134-0001"),
    (7, "[Blue][$-409]000_)", "007"),
    (1.5625, "[h]:mm", "37:30"),
    (0.3125, "[hh]:mm:ss", "07:30:00"),
    (-0.0625, "[h]:mm", "-1:30"),
    (-0.0625, r"[h]:mm;\([h]:mm\)", "(1:30)"),
    (3725.5 / 86400, "[mm]:ss.0", "62:05.5"),
    (2.25, '[h]" h "mm" min"', "54 h 00 min"),
]
LEFT_ALONE = [
    (1067, "General", "1067"),
    (1067.5, "00000", "1067.5"),
    (-7, "000", "-7"),
    (1234567, "#,##0", "1234567"),
    (1234567, "0,", "1234567"),
    (5, "0.00E+00", "5"),
    (0.125, "0.0%", "12.5%"),
    (1, "00%", "1"),
    (1200, '"$"#,##0.00', "$1,200.00"),
    (True, "000", "True"),
    ("7", "000", "7"),
    (0.3125, "hh:mm", "07:30"),
    (45725, "yyyy-mm-dd", "2025-03-09"),
]


@pytest.mark.parametrize("cells", [SHOWN, LEFT_ALONE], ids=["codes and durations", "others"])
def test_a_cell_reads_as_its_format_says_where_the_meaning_depends_on_it(local, cells):
    book = workbook([[format_, (value, format_)] for value, format_, _ in cells])
    [table] = local.index(book, "a.xlsx").tables
    assert table.rows == [[format_, text] for _, format_, text in cells]


@pytest.mark.parametrize(
    ("rows", "tables"),
    [
        (
            [["科目", _, 2024, _, _, "Plan", "Gap"], ["燃料", _, 410, _, _, "455", "=F2-C2"]],
            ["[科目|2024|Plan|Gap] [燃料|410|455|=F2-C2]"],
        ),
        (
            [["Item", _, "Q1"], ["A", _, 1], ["B", _, "n/a"], ["C", _, 2], [], ["Total", _, 3]],
            ["[Item|Q1] [A|1] [B|n/a] [C|2]", "[Total|3]"],
        ),
        (
            [["Port", "Ships", _, "Boat", _, "Crew"], ["Oban", 12, _, "Tern", _, 4]],
            ["[Port|Ships] [Oban|12]", "[Boat|Crew] [Tern|4]"],
        ),
        ([["Port", _, "Fee"], ["Oban", _, 5], ["Mull"]], ["[Port] [Oban] [Mull]", "[Fee] [5]"]),
        ([["Port", _, _, _, "Fee"], ["Oban", _, _, _, 5]], ["[Port] [Oban]", "[Fee] [5]"]),
        ([["x", "y", _, "x", "z"], [1, 2, _, 5, 6]], ["[x|y] [1|2]", "[x|z] [5|6]"]),
        (
            [["Port", _, "Year", "Tons"], ["Oban", _, 2023, 9], ["Mull", _, 2024, 4]],
            ["[Port] [Oban] [Mull]", "[Year|Tons] [2023|9] [2024|4]"],
        ),
        (
            [["Port", _, "Day", "Rain"], ["Oban", _, date(2025, 3, 9), 4]],
            ["[Port] [Oban]", "[Day|Rain] [2025-03-09|4]"],
        ),
        (
            [["Port", _, "Part", "Stock"], ["Oban", _, (42, "0000"), 4]],
            ["[Port] [Oban]", "[Part|Stock] [0042|4]"],
        ),
        (
            [["Item", _, "May", "June"], ["Rope", _, 5, 7], ["Tar", _, 6, 9]],
            ["[Item|May|June] [Rope|5|7] [Tar|6|9]"],
        ),
    ],
    ids=[
        "spacers",
        "totals",
        "labels",
        "other rows",
        "far",
        "alike",
        "years",
        "dates",
        "codes",
        "next numbers",
    ],
)
def test_a_spacer_column_is_bridged_and_tables_side_by_side_stay_apart(local, rows, tables):
    assert local.index(workbook(rows), "a.xlsx").lines == ["# Data", *tables]


def test_text_boxes_are_indexed_in_their_place(local):
    book = workbook_with_text_boxes(
        Fees={"A20": "Last", "A1": ["Fuel", 410], "D5": "Net of tax\nIn crowns", "A9": ["Ice", 7]},
        Hidden={"A1": "Unseen"},
        Notes={"B2": "Ask the master"},
    )
    indexed = local.index(book, "a.xlsx")
    assert indexed.lines == [
        *["# Fees", "[Fuel|410]", "Net of tax", "In crowns", "[Ice|7]", "Last"],
        *["# Notes", "Ask the master"],
    ]
    assert indexed.warnings == []


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("<xdr:cNvPr ", '<xdr:cNvPr hidden="1" ', []),
        ("(?s)<xdr:sp .*</xdr:sp>", newer("", r"\g<0>"), []),
        ("(?s)<xdr:sp .*</xdr:sp>", newer(r"\g<0>", r"\g<0>"), ["Flow"]),
        ("(?<=</a:r>)", f"<a:br/>{EQUATION}", ["Flow $Q=Av$"]),
    ],
    ids=["hidden", "fallback", "both", "equation"],
)
def test_a_text_box_is_read_as_excel_shows_it(local, old, new, lines):
    book = edited(workbook_with_text_boxes(Fees={"A1": ["Fuel"], "A5": "Flow"}), DRAWING, old, new)
    assert local.index(book, "a.xlsx").lines == ["# Fees", "[Fuel]", *lines]


def test_a_sheets_smartart_is_indexed_and_its_newer_chart_is_told(local):
    book = workbook_with_text_boxes(Fees={"A1": ["Fuel"], "A5": "Flow"})
    book = edited(book, DRAWING, "(?s)<xdr:sp .*</xdr:sp>", newer(GRAPHIC, ""))
    diagram = local.index(with_smartart(book, DRAWING, ["Mate", "Cook"]), "a.xlsx")
    assert (diagram.lines[2:], diagram.warnings) == (["Mate", "Cook"], [])
    chart = local.index(with_part(book, DRAWING, "chartEx", "chart.xml", b"<a/>"), "a.xlsx")
    assert chart.warnings == [Lack.DRAWINGS.value]
