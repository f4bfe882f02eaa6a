"""Makes workbooks in both formats from one description."""

import io
from dataclasses import dataclass, field
from html import escape

import xlsxwriter

from tests.peers.docling import zip_of
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.sheets.edits import BY_SUFFIX

_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_NAMESPACES = 'xmlns:xlink="http://www.w3.org/1999/xlink" ' + " ".join(
    f'xmlns:{name}="{_ODF}:{name.replace("draw", "drawing")}:1.0"'
    for name in ["office", "text", "table", "draw", "style", "fo", "number", "chart"]
)
_STYLES = (
    '<style:style style:name="bold" style:family="table-cell">'
    '<style:text-properties fo:font-weight="bold"/></style:style>'
    '<style:style style:name="formatted" style:family="table-cell" style:data-style-name="N"/>'
    '<style:style style:name="hidden" style:family="table">'
    '<style:table-properties table:display="false"/></style:style>'
)


@dataclass
class C:
    """A cell that is more than its value. An ODS file stores the text that is `shown`."""

    value: object
    format: str = ""
    shown: str = ""
    bold: bool = False
    across: int = 1
    down: int = 1


@dataclass
class Sheet:
    rows: list
    name: str = "Data"
    hidden: bool = False
    hidden_rows: set = field(default_factory=set)  # from 0
    hidden_columns: set = field(default_factory=set)


def bold(*values):
    return [None if value is None else C(value, bold=True) for value in values]


def _cell(cell):
    return cell if isinstance(cell, C) else C(cell)


def written(write, **options):
    """What `write` makes of XlsxWriter's workbook."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, **options}) as book:
        write(book)
    return file.getvalue()


def add_sheet(book, sheet):
    page = book.add_worksheet(sheet.name)
    for row, cells in enumerate(sheet.rows):
        for column, cell in enumerate(map(_cell, cells)):
            look = book.add_format({"num_format": cell.format or "General", "bold": cell.bold})
            if cell.across * cell.down > 1:
                page.merge_range(row, column, row + cell.down - 1, column + cell.across - 1, "")
            if cell.value is not None:
                page.write(row, column, cell.value, look)
    for row in sheet.hidden_rows:
        page.set_row(row, options={"hidden": True})
    for column in sheet.hidden_columns:
        page.set_column(column, column, options={"hidden": True})
    if sheet.hidden:
        page.hide()
    return page


def xlsx(*sheets):
    return written(lambda book: [add_sheet(book, sheet) for sheet in sheets])


def ods(*sheets):
    return ods_of("".join(map(_table, sheets)))


def ods_of(tables, styles="", parts=None):
    styles = f"<office:automatic-styles>{_STYLES}{styles}</office:automatic-styles>"
    return zip_of(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_ODF}:manifest:1.0"/>',
            "styles.xml": f"<office:document-styles {_NAMESPACES}/>",
            "content.xml": odf_content("spreadsheet", tables, styles),
            **(parts or {}),
        }
    )


def odf_content(kind, body, styles=""):
    return (
        f"<office:document-content {_NAMESPACES}>{styles}<office:body>"
        f"<office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )


def _table(sheet):
    def visibility(is_hidden):
        return f'table:visibility="{"collapse" if is_hidden else "visible"}"'

    width = max(map(len, sheet.rows), default=1)
    lines = [f"<table:table-column {visibility(n in sheet.hidden_columns)}/>" for n in range(width)]
    for number, row in enumerate(sheet.rows):
        cells = "".join(map(ods_cell, row))
        rest = '<table:table-cell table:number-columns-repeated="1000"/>'
        shown = visibility(number in sheet.hidden_rows)
        lines.append(f"<table:table-row {shown}>{cells}{rest}</table:table-row>")
    style = 'table:style-name="hidden"' if sheet.hidden else ""
    return f'<table:table table:name="{sheet.name}" {style}>{"".join(lines)}</table:table>'


def ods_cell(cell):
    cell = _cell(cell)
    if cell.value is None:
        return "<table:table-cell/>"
    is_text = isinstance(cell.value, str)
    value = '"string"' if is_text else f'"float" office:value="{cell.value}"'
    style = "formatted" if cell.format else "bold" if cell.bold else "Default"
    return (
        f'<table:table-cell office:value-type={value} table:style-name="{style}"'
        f' table:number-columns-spanned="{cell.across}" table:number-rows-spanned="{cell.down}">'
        f"<text:p>{escape(cell.shown or str(cell.value))}</text:p></table:table-cell>"
    )


def prepared(content, suffix, **options):
    draft = Draft(suffix, content, **options)
    BY_SUFFIX[suffix](draft)
    return draft
