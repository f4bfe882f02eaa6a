"""What was hidden by hand stays out and is told of. What a click brings back stays in."""

import pytest

from tests.peers import roads
from tests.prepare.sheets.books import (
    C,
    Sheet,
    add_sheet,
    ods,
    ods_cell,
    ods_of,
    prepared,
    written,
    xlsx,
)
from tests.prepare.sheets.reading import summary_of
from trio_adapter.causes.notices import Lack

ROWS = [["Item", "Cost", "Price"], ["Tar", 11, 29], ["Rope", 15, 42], ["Oil", 17, 56]]
WHOLE = "[Item|Cost|Price] [Tar|11|29] [Rope|15|42] [Oil|17|56]"
WITHOUT_ROPE = "[Item|Cost|Price] [Tar|11|29] [Oil|17|56]"
WITHOUT_COST = "[Item|Price] [Tar|29] [Rope|42] [Oil|56]"
HIDDEN, GROUPED = {"hidden": True}, {"level": 1}
SHEETS = (
    Sheet(ROWS, hidden_rows={2}, hidden_columns={1}),
    Sheet([["Margin", 7]], "Secret", hidden=True),
)


@pytest.mark.parametrize("make", [xlsx, ods])
def test_hidden_rows_columns_and_sheets_stay_out_with_a_warning(both, make):
    indexed = both.index(make(*SHEETS), f"a.{make.__name__}")
    assert indexed.lines == ["# Data", "[Item|Price] [Tar|29] [Oil|56]"]
    assert indexed.warnings == [Lack.HIDDEN_CELLS.value, Lack.HIDDEN_SHEETS.value]


def with_comments(book):
    sheet = add_sheet(book, Sheet([*ROWS, [], ["Total", C(43, "000")]], hidden_rows={2}))
    sheet.write_comment("B2", "Disputed", {"author": "Ada"})
    sheet.write_comment("H30", "Far off", {"author": "Bo"})
    add_sheet(book, SHEETS[1]).write_comment("A1", "Unseen")


def test_all_keeps_hidden_rows_and_comments_but_no_hidden_sheet(both, tmp_path):
    assert "Disputed" not in both.index(written(with_comments), "a.xlsx").text
    with roads.open_stock(tmp_path, adapter_recover_text="all") as road:
        indexed = road.index(written(with_comments), "a.xlsx")
        assert road.index(ods(*SHEETS), "a.ods").lines == ["# Data", WHOLE]
    comments = ["[author: Ada]: Disputed", "[author: Bo]: Far off"]
    assert indexed.lines == ["# Data", f"{WHOLE} [Total|043|]", *comments]
    assert indexed.warnings == [Lack.HIDDEN_SHEETS.value]


@pytest.mark.parametrize("make", [xlsx, ods])
def test_what_is_hidden_and_empty_is_not_told_of(make):
    sheets = Sheet([*ROWS, []], hidden_rows={4}), Sheet([], "Spare", hidden=True)
    assert prepared(make(*sheets), make.__name__).lacks == []


def test_a_hidden_blank_row_does_not_cut_a_table():
    book = xlsx(Sheet([ROWS[0], [], *ROWS[1:]], hidden_rows={1}))
    assert summary_of(book, "xlsx")["indexed"] == f"# Data\n{WHOLE}"


def filtered(sheet, area="A1:C4", criteria=True):
    sheet.autofilter(area)
    if criteria:
        sheet.filter_column(0, "x != Rope")
    sheet.set_row(2, options=HIDDEN)


def grouped(sheet, *hidden):
    for row in 1, 2:
        sheet.set_row(row, options=GROUPED | {"hidden": row in hidden})


@pytest.mark.parametrize(
    ("hide", "table"),
    [
        (lambda sheet: sheet.set_row(2, 0), WITHOUT_ROPE),
        (lambda sheet: sheet.set_column("B:B", 0), WITHOUT_COST),
        (filtered, WHOLE),
        (lambda sheet: filtered(sheet, criteria=False), WITHOUT_ROPE),
        (lambda sheet: filtered(sheet, "A1:C2"), WITHOUT_ROPE),
        (lambda sheet: filtered(sheet, "A1:C1"), WHOLE),
        (lambda sheet: grouped(sheet, 1, 2), WHOLE),
        (lambda sheet: grouped(sheet, 2), WITHOUT_ROPE),
        (lambda sheet: sheet.set_column("B:B", options=GROUPED | HIDDEN), WHOLE),
    ],
    ids=[
        "no height",
        "no width",
        "filtered",
        "a filter that is off",
        "below a filter",
        "a filter on the header alone",
        "collapsed",
        "in an open group",
        "collapsed columns",
    ],
)
def test_excels_ways_to_hide(hide, table):
    book = written(lambda book: hide(add_sheet(book, Sheet(ROWS))))
    assert summary_of(book, "xlsx")["indexed"] == f"# Data\n{table}"
    assert prepared(book, "xlsx").lacks == ([] if table == WHOLE else [Lack.HIDDEN_CELLS])


@pytest.mark.parametrize(
    ("visibility", "display", "is_lost"),
    [("collapse", "true", True), ("collapse", "false", False), ("filter", "true", False)],
)
def test_libreoffices_ways_to_hide(visibility, display, is_lost):
    row = f'<table:table-row table:visibility="{visibility}">{ods_cell("Rope")}</table:table-row>'
    group = f'<table:table-row-group table:display="{display}">{row}</table:table-row-group>'
    draft = prepared(ods_of(f'<table:table table:name="Data">{group}</table:table>'), "ods")
    assert draft.lacks == [Lack.HIDDEN_CELLS] * is_lost


def test_a_merged_cell_is_seen_if_a_part_of_it_is():
    rows = [["Area", "Port"], [C("North", down=2), "Wick"], [None, "Oban"]]
    book = xlsx(Sheet(rows, hidden_rows={1}))
    assert summary_of(book, "xlsx")["indexed"] == "# Data\n[Area|Port] [North|Oban]"
