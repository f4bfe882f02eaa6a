"""What floats above a sheet is indexed in its place, also when the cells under it have moved."""

import io

import pytest
from PIL import Image

from tests.documents import picture
from tests.prepare.office_files import (
    DRAWING,
    EQUATION,
    GRAPHIC,
    newer,
    with_part,
    with_smartart,
    workbook_with_text_boxes,
)
from tests.prepare.packages import edited
from tests.prepare.sheets.books import (
    C,
    Sheet,
    add_sheet,
    odf_content,
    ods_cell,
    ods_of,
    written,
    xlsx,
)
from tests.prepare.sheets.reading import summary_of
from trio_adapter.causes.notices import Lack

ROWS = [["Port", None, "Tons"], ["Oban", None, 5], ["Wick", None, 6], ["Mull", None, C(7, "00")]]
TABLE = "[Port|Tons] [Oban|5] [Wick|6] [Mull|07]"


def test_text_boxes_are_indexed_in_their_place(both):
    book = workbook_with_text_boxes(
        Fees={"A20": "Last", "A1": ["Fuel", 410], "D5": "Net of tax\nIn crowns", "A9": ["Ice", 7]},
        Hidden={"A1": "Unseen"},
        Notes={"B2": "Ask the master"},
    )
    indexed = both.index(book, "a.xlsx")
    assert indexed.lines == [
        *["# Fees", "[Fuel|410]", "Net of tax", "In crowns", "[Ice|7]", "Last"],
        *["# Notes", "Ask the master"],
    ]
    assert indexed.warnings == [Lack.HIDDEN_SHEETS.value]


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
def test_a_text_box_is_read_as_excel_shows_it(both, old, new, lines):
    book = edited(workbook_with_text_boxes(Fees={"A1": ["Fuel"], "A5": "Flow"}), DRAWING, old, new)
    assert both.index(book, "a.xlsx").lines == ["# Fees", "Fuel", *lines]


def test_a_sheets_smartart_is_indexed_and_its_newer_chart_is_told(both):
    book = workbook_with_text_boxes(Fees={"A1": ["Fuel"], "A5": "Flow"})
    book = edited(book, DRAWING, "(?s)<xdr:sp .*</xdr:sp>", newer(GRAPHIC, ""))
    diagram = both.index(with_smartart(book, DRAWING, ["Mate", "Cook"]), "a.xlsx")
    assert (diagram.lines[2:], diagram.warnings) == (["Mate", "Cook"], [])
    chart = both.index(with_part(book, DRAWING, "chartEx", "chart.xml", b"<a/>"), "a.xlsx")
    assert chart.warnings == [Lack.DRAWINGS.value]


def test_a_hidden_shape_stays_out_of_an_ods_file():
    shape = '<draw:rect draw:display="none"><text:p>Unseen</text:p></draw:rect>'
    row = f"<table:table-row>{ods_cell('Fee')}</table:table-row>"
    parts = f"<table:shapes>{shape}</table:shapes>{row}"
    book = ods_of(f'<table:table table:name="Data">{parts}</table:table>')
    assert summary_of(book, "ods")["indexed"] == "# Data\nFee"


def test_a_forms_checkboxes_stay_with_their_questions(both):
    def box(label, row, column, is_ticked=False, style=""):
        anchor = f"<x:Anchor>{column}, 4, {row - 1}, 18, {column + 1}, 9, {row + 1}, 1</x:Anchor>"
        return (
            f'<v:shape style="{style}"><v:textbox><div><font>{label}<br></font></div></v:textbox>'
            f'<x:ClientData ObjectType="Checkbox">{anchor}{"<x:Checked>1</x:Checked>" * is_ticked}'
            "</x:ClientData></v:shape>"
        )

    boxes = [box("Yes", 1, 1, is_ticked=True), box("No", 1, 2), box("", 2, 0, is_ticked=True)]
    boxes += [box("Unseen", 2, 1, style="visibility: hidden"), box("Unseen", 3, 1)]
    drawing = f'<xml xmlns:v="v" xmlns:x="x">{"".join(boxes)}</xml>'.encode()
    book = xlsx(Sheet([["Ask", "A", "B"], ["Insured?"], ["Fire"], ["Old"]], hidden_rows={3}))
    book = with_part(book, "xl/worksheets/sheet1.xml", "vmlDrawing", "boxes.vml", drawing)
    assert both.index(book, "a.xlsx").lines[1:] == ["[Ask|A|B] [Insured?|☒ Yes|☐ No] [☒ Fire||]"]


def charted(book, source="Data", **hiding):
    sheet = add_sheet(book, Sheet(ROWS, **hiding))
    add_sheet(book, Sheet(ROWS, "It's hidden", hidden=True))
    chart = book.add_chart({"type": "column"})
    cells = {"name": [0, 2], "categories": [1, 0, 3, 0], "values": [1, 2, 3, 2]}
    chart.add_series({part: [source, *area] for part, area in cells.items()})
    chart.set_title({"name": "Landings"})
    chart.set_x_axis({"name": "Port"})
    sheet.insert_chart("E2", chart)


@pytest.mark.parametrize(
    ("options", "table"),
    [
        ({}, TABLE),
        ({"source": "It's hidden"}, TABLE),
        ({"hidden_rows": {2}}, "[Port|Tons] [Oban|5] [Mull|07]"),
    ],
    ids=["beside its cells", "of a hidden sheet", "without a hidden row"],
)
def test_a_chart_is_indexed_with_what_it_shows(both, options, table):
    book = written(lambda book: charted(book, **options))
    assert both.index(book, "a.xlsx").lines == ["# Data", table, "Landings", table]


def test_a_chart_of_another_workbook_is_read_from_its_own_copy(both):
    book = edited(written(charted), "xl/charts/.*", "Data!", "[1]Data!")
    assert both.index(book, "a.xlsx").lines[-1] == "[Port|Tons] [Oban|5] [Wick|6] [Mull|7]"


def illustrated(book, image=None):
    sheet = add_sheet(book, Sheet([*ROWS, [], [], ["Notes"]]))
    sheet.insert_image("A6", "a.png", {"image_data": image or picture()})
    sheet.embed_image("A9", "b.png", {"image_data": picture()})


def test_pictures_above_cells_and_in_them_keep_their_place(both):
    lines = both.index(written(illustrated, in_memory=False), "a.xlsx").lines
    assert lines == ["# Data", TABLE, "<picture>", "Notes", "<picture>"]


def test_a_huge_photo_costs_only_itself(both):
    Image.new("1", (20_000, 10_000)).save(photo := io.BytesIO(), "PNG")
    book = written(lambda book: illustrated(book, photo), in_memory=False)
    indexed = both.index(book, "a.xlsx")
    assert indexed.lines == ["# Data", TABLE, "Notes", "<picture>"]
    assert indexed.warnings == [Lack.HUGE_PICTURES.value]


def test_an_embedded_file_is_told_of(both):
    sheet = "xl/worksheets/sheet1.xml"
    book = with_part(written(illustrated), sheet, "oleObject", "file.bin")
    used = '<oleObjects><oleObject r:id="rId90"/></oleObjects>'
    book = edited(book, sheet, "(?=</worksheet>)", used)
    assert both.index(book, "a.xlsx").warnings == [Lack.EMBEDDED_FILES.value]


def test_the_drawings_of_an_ods_file_are_indexed(both):
    def rows_of(*rows):
        cells = ("".join(map(ods_cell, row)) for row in rows)
        return "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)

    chart = (
        "<chart:chart><chart:title><text:p>Landings</text:p></chart:title>"
        f"<table:table>{rows_of([None, 'Tons'], ['Oban', 5])}</table:table></chart:chart>"
    )
    frames = [
        "<draw:text-box><text:p>Net of tax</text:p></draw:text-box>",
        '<draw:image xlink:href="Pictures/a.png"/>',
        '<draw:object xlink:href="./Object 1"/><draw:image xlink:href="Pictures/a.png"/>',
    ]
    shapes = "".join(f"<draw:frame>{frame}</draw:frame>" for frame in frames)
    book = ods_of(
        f'<table:table table:name="Data"><table:shapes>{shapes}</table:shapes>'
        f"{rows_of(['Fuel', 4])}</table:table>",
        parts={
            "Pictures/a.png": picture().read(),
            "Object 1/content.xml": odf_content("chart", chart),
        },
    )
    lines = ["# Data", "[Fuel|4]", "Net of tax", "<picture>", "Landings", "[|Tons] [Oban|5]"]
    assert both.index(book, "a.ods").lines == lines
