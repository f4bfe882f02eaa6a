"""Workbooks as programs save them: what is mended, what is left alone and what is refused."""

import pytest

from tests import documents
from tests.documents import TEXT, make_docx, make_xlsx
from tests.peers.stock_docling import convert
from tests.prepare.packages import edited, without
from tests.prepare.sheets.books import Sheet, ods, ods_cell, ods_of, prepared, written, xlsx
from tests.prepare.sheets.reading import summary_of
from trio_adapter.causes import errors
from trio_adapter.prepare.sheets import limits

SHEET, STYLES = "xl/worksheets/sheet1.xml", "xl/styles.xml"
OFFICE = "application/vnd.openxmlformats-officedocument"


def strict(package):
    transitional = r"http://schemas.openxmlformats.org/(?!package|markup)(\w+)/2006/"
    package = edited(package, r".*\.(xml|rels)", transitional, r"http://purl.oclc.org/ooxml/\1/")
    return edited(package, "_rels/.rels", "extended-properties", "extendedProperties")


def declared(kind):
    main = r'application/[^"]*\.main\+xml'
    return edited(make_xlsx(), r"\[Content_Types].xml", main, f"{kind}.main+xml")


def linked(part, target, kind):
    kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
    link = f'<Relationship Id="rId99" Type="{kind}" Target="{target}"/>'
    return edited(make_xlsx(), part, "(?=</Relationships>)", link)


def with_rows(rows):
    book = documents.workbook_of([["x"]])
    return edited(book, SHEET, "(?s)<sheetData>.*</sheetData>", f"<sheetData>{rows}</sheetData>")


def with_cells(*cells):
    rows = (f'<row r="{n}"><c r="A{n}"{cell}</c></row>' for n, cell in enumerate(cells, 1))
    return with_rows("".join(rows))


def ods_row(cells, styles="", repeats=1):
    row = f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'
    return ods_of(f'<table:table table:name="Data">{row}</table:table>', styles)


REFUSED = {
    "strict": lambda: strict(make_xlsx()),
    "a lost drawing": lambda: without(make_xlsx(), "xl/drawings/drawing1.xml"),
    "a lost picture": lambda: without(make_xlsx(), "xl/media/.*"),
    "an empty fill": lambda: edited(make_xlsx(), STYLES, "</fills>", "<fill/></fills>"),
    "a blank fill": lambda: edited(make_xlsx(), STYLES, "<patternFill ?/>", " "),
}


@pytest.mark.parametrize("make", REFUSED.values(), ids=REFUSED)
def test_a_workbook_that_excel_opens_and_docling_refuses_is_indexed(both, make):
    indexed = both.index(make(), "a.xlsx")
    assert (indexed.tables[0].rows, indexed.warnings) == (documents.TABLE, [])
    assert TEXT in indexed.text
    try:
        alone = convert("a.xlsx", make()).export_to_markdown()
    except Exception:
        alone = ""
    assert TEXT not in alone, "Docling no longer needs the repair"


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.xlsx", lambda: linked("xl/_rels/.*", "unused.xml", "worksheet")),
        ("a.xlsx", lambda: linked("xl/worksheets/_rels/.*", "../c.xml", "comments")),
        ("a.XLSM", lambda: declared("application/vnd.ms-excel.sheet.macroEnabled")),
        ("a.xltx", lambda: declared(f"{OFFICE}.spreadsheetml.template")),
    ],
)
def test_their_relatives_are_indexed_too(both, name, make):
    indexed = both.index(make(), name)
    assert (indexed.tables[0].rows, indexed.warnings) == (documents.TABLE, [])


def test_a_lost_sheet_is_not_covered_up(local):
    assert local.failure(without(make_xlsx(), SHEET), "a.xlsx") == errors.CouldNotConvert.message


@pytest.mark.parametrize(
    ("suffix", "make"),
    [
        ("xlsx", make_xlsx),
        ("xlsx", lambda: xlsx(Sheet([["Fees"], [], ["Boat", "Fee"], ["Tern", 12.5], ["Gull"]]))),
        ("xlsx", lambda: with_cells("><f>1+1</f><v>2</v>")),
        ("ods", lambda: ods(Sheet([["Boat", "Fee"], ["Tern", 12.5]]))),
        ("xlsx", make_docx),
        ("xlsx", documents.make_html),
        ("ods", lambda: edited(ods_row(""), "META-INF/.*", "/>", "><encryption-data/></a>")),
    ],
    ids=["picture", "title", "formula", "ods", "Word", "HTML", "password"],
)
def test_a_file_that_needs_no_edit_is_left_alone(suffix, make):
    content = make()
    draft = prepared(content, suffix)
    assert (draft.suffix, draft.content, draft.lacks) == (suffix, content, [])


def test_a_formula_shows_only_where_its_value_is_missing(both):
    book = with_cells(
        "><f>1+1</f><v>2</v>",
        '><f t="shared" ref="A2:A4" si="0">B2*$C$1</f><v>6</v>',
        '><f t="shared" si="0"/>',
        '><f t="shared" si="0"></f><v/>',
        ' t="str"><f>IF(B5&lt;1,"a","b")</f>',
        ' t="str"><f>""</f><v></v>',
    )
    [table] = both.index(book, "a.xlsx").tables
    assert table.rows == [["2"], ["6"], ["=B3*$C$1"], ["=B4*$C$1"], ['=IF(B5<1,"a","b")']]
    assert "=B3" not in convert("a.xlsx", book).export_to_markdown()


def test_a_formula_that_cannot_be_moved_costs_no_other():
    book = with_cells(
        '><f t="shared" ref="A1:A2" si="0">B1+#SPILL!</f>', '><f t="shared" si="0"/>', "><f>1+1</f>"
    )
    assert summary_of(book, "xlsx")["indexed"].endswith("[=B1+#SPILL!] [=] [=1+1]")


def test_cells_need_no_reference_and_may_hold_an_iso_date_or_an_error():
    cells = '<c t="d"><v>2025-03-09</v></c><c t="e"><v>#DIV/0!</v></c><c><v>1E-3</v></c>'
    indexed = summary_of(with_rows(f"<row>{cells}</row>"), "xlsx")["indexed"]
    assert indexed.endswith("[2025-03-09|#DIV/0!|0.001]")


RUNS = ["1998<sup>2</sup>", "CO<sub>2</sub>", "30 45", "140"]


def test_raised_and_struck_text_never_joins_its_neighbour(both):
    def write(book):
        sheet = book.add_worksheet()
        looks = {"font_script": 1}, {"font_script": 2}, {"font_strikeout": True}, {"bold": True}
        pieces = ("1998", "2"), ("CO", "2"), ("30", "45"), ("1", "40")
        for column, (look, (first, second)) in enumerate(zip(looks, pieces, strict=True)):
            sheet.write_rich_string(0, column, first, book.add_format(look), second)

    assert both.index(written(write), "a.xlsx").tables[0].rows == [RUNS]


def test_nor_does_a_first_piece_that_has_its_look_from_the_cell():
    def write(book):
        sheet, plain = book.add_worksheet(), book.add_format({"italic": True})
        sheet.write_rich_string("A1", "1", plain, "2020", book.add_format({"font_script": 1}))
        sheet.write_rich_string("B1", "30", plain, "45", book.add_format({"font_strikeout": True}))

    assert summary_of(written(write), "xlsx")["indexed"].endswith("[<sup>1</sup>2020|30 45]")
    styles = "".join(
        f'<style:style style:name="{line}">'
        f'<style:text-properties style:text-line-through-style="{line}"/></style:style>'
        for line in ("solid", "none")
    )
    text = '<text:p>30<text:span text:style-name="none">45</text:span></text:p>'
    book = ods_row(f'<table:table-cell table:style-name="solid">{text}</table:table-cell>', styles)
    assert summary_of(book, "ods")["indexed"].endswith("30 45")


def test_nor_does_it_in_an_ods_file():
    looks = [
        ("1998", "2", 'style:text-position="33% 58%"'),
        ("CO", "2", 'style:text-position="sub 58%"'),
        ("30", "45", 'style:text-line-through-style="solid"'),
        ("1", "40", 'style:text-position="0% 100%"'),
    ]
    cells = styles = ""
    for number, (first, second, look) in enumerate(looks):
        styles += (
            f'<style:style style:name="T{number}"><style:text-properties {look}/></style:style>'
        )
        span = f'<text:span text:style-name="T{number}">{second}</text:span>'
        cells += f"<table:table-cell><text:p>{first}{span}</text:p></table:table-cell>"
    assert summary_of(ods_row(cells, styles), "ods")["indexed"].endswith(f"[{'|'.join(RUNS)}]")


@pytest.mark.parametrize(
    ("type_", "value", "style", "stored", "text"),
    [
        ("float", 123456789012345678, "", "1.23456789012346E+17", "123456789012345680"),
        ("float", 741.200000000001, "", "741.200000000001", "741.2"),
        ("float", 0.004, "formatted", "0,00", "0,00 (0.004)"),
        ("currency", 7, "formatted", "7 €", "7 €"),
        ("percentage", 0.125, "formatted", "+12.5%", "+12.5%"),
        ("date", "2025-03-09", "local", "03/09/25", "2025-03-09"),
        ("date", "2025-03-01", "formatted", "Mär 25", "Mär 25"),
    ],
)
def test_an_ods_cell_keeps_its_stored_text_unless_that_misleads(type_, value, style, stored, text):
    styles = (
        '<number:date-style style:name="D" number:automatic-order="true"><number:day/>'
        '</number:date-style><style:style style:name="local" style:data-style-name="D"/>'
    )
    name = "date-value" if type_ == "date" else "value"
    cell = (
        f'<table:table-cell office:value-type="{type_}" office:{name}="{value}"'
        f' table:style-name="{style}"><text:p>{stored}</text:p></table:table-cell>'
    )
    book = ods_row(ods_cell("Is") + ods_cell(None) + cell + ods_cell(" x"), styles)
    book = edited(book, "content.xml", "<text:p>Is", "<text:p><text:span/>Is")
    assert text in summary_of(book, "ods")["indexed"].replace("]", "|").replace("[", "|").split("|")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.xlsx", lambda: with_rows(f"<row>{'<c><v>1</v></c>' * 11}</row>" * 100_000)),
        ("a.ods", lambda: ods_row(ods_cell(1) * 11, repeats=100_000)),
    ],
)
def test_the_local_docling_refuses_a_sheet_past_its_limit(local, name, make):
    assert local.failure(make(), name) == errors.TooManyCells.message


@pytest.mark.parametrize("make", [xlsx, ods])
def test_that_limit_does_not_hold_for_a_remote_docling(make, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 5)
    book = make(Sheet([["Boat", "Fee"], [], ["Tern", 4], ["Gull", 6]]))
    assert summary_of(book, make.__name__)["indexed"].endswith("[Gull|6]")
    with pytest.raises(errors.TooManyCells):
        prepared(book, make.__name__, is_for_local=True)


def test_neither_a_false_size_nor_blank_cells_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 5)
    blank = ("<row>" + '<c s="0"/>' * 10 + "</row>") * 10
    book = with_rows(f"<row><c><v>1</v></c></row>{blank}")
    book = edited(book, SHEET, "(?=<sheetViews)", '<dimension ref="A1:XFD1048576"/>')
    assert prepared(book, "xlsx", is_for_local=True).lacks == []


def test_letters_of_a_symbol_font_are_the_signs_that_it_shows():
    def write(book):
        sheet = book.add_worksheet()
        greek, ticks = (book.add_format({"font_name": name}) for name in ("Symbol", "Wingdings"))
        sheet.write_rich_string("A1", "5 ", greek, "m", "m")
        sheet.write("B1", "ü", ticks)
        sheet.write("C1", "ü")

    assert summary_of(written(write), "xlsx")["indexed"].endswith("[5 μm|✓|ü]")


def test_letters_of_a_symbol_font_are_its_signs_in_opendocument_too(both):
    fonts = (
        '<office:font-face-decls><style:font-face style:name="F1" fo:font-family="\'Wingdings\'"/>'
        "</office:font-face-decls>"
    )
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties {font}/></style:style>'
        for name, font in [
            ("greek", 'fo:font-family="Symbol"'),
            ("latin", 'style:font-name="Arial"'),
            ("ticks", 'style:font-name="F1"'),
        ]
    )

    def book_of(*cells):
        row = "".join(
            f'<table:table-cell office:value-type="string" table:style-name="{style}">'
            f"<text:p>{text}</text:p></table:table-cell>"
            for style, text in cells
        )
        table = (
            f'<table:table table:name="A"><table:table-row>{row}</table:table-row></table:table>'
        )
        return edited(ods_of(table, styles), "content.xml", "(?=<office:automatic-styles>)", fonts)

    inside = "latin", '5 <text:span text:style-name="greek">m</text:span>m'
    around = "greek", 'm<text:span text:style-name="latin">g</text:span>'
    assert both.index(book_of(inside, around), "a.ods").lines[1:] == ["[5 μm|μg]"]
    assert both.index(book_of(("ticks", "ü"), ("latin", "ü")), "a.ods").lines[1:] == ["[✓|ü]"]
