"""Reads the sheets of a workbook that are not hidden."""

import re
from functools import cache

from trio_adapter.prepare.office import loading
from trio_adapter.prepare.office.lacks import note_lacks
from trio_adapter.prepare.office.markup import attribute, find
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.office.repairs import DANGLING_LINKS, DRAWN_LOOKS, Repair, repair
from trio_adapter.prepare.sheets import limits
from trio_adapter.prepare.sheets.excel.cell_pictures import cell_pictures
from trio_adapter.prepare.sheets.excel.cells import Shared, SheetReader
from trio_adapter.prepare.sheets.excel.checkboxes import add_checkboxes
from trio_adapter.prepare.sheets.excel.drawings import add_drawing, comments_in
from trio_adapter.prepare.sheets.excel.hiding import YES
from trio_adapter.prepare.sheets.excel.strings import read_string
from trio_adapter.prepare.sheets.excel.styles import styles_in
from trio_adapter.prepare.sheets.formats.dates import DAY_ZERO, DAY_ZERO_OF_MACS
from trio_adapter.prepare.sheets.model import Book, Sheet
from trio_adapter.prepare.sheets.streaming import stream

# Excel opens a file that needs one of the first three, and Docling refuses it.
REPAIRS = [
    Repair(r"xl/workbook\.xml|_rels/\.rels", loading.STRICT, loading.use_transitional_namespaces),
    DANGLING_LINKS,
    Repair(r"xl/styles\.xml", loading.EMPTY_FILL, loading.complete_empty_fills),
    DRAWN_LOOKS,
]

_VALUE = re.compile(rb"[<:](?:v>[^<]|is>)")


def read_workbook(package: Package) -> Book | None:
    """None for a package of another kind."""
    book = next(iter(package.linked("", "officeDocument")), "")
    if not book.endswith(".xml") or find(package.parse(book), "sheets") is None:
        return None
    repair(package, REPAIRS)
    note_lacks(package)
    links, shown, hidden = package.links(book), dict[str, str](), dict[str, str]()
    for entry in package.parse(book).iterfind("{*}sheets/{*}sheet"):
        if link := links.get(attribute(entry, "id") or ""):
            is_hidden = entry.get("state") in {"hidden", "veryHidden"}
            (hidden if is_hidden else shown)[entry.get("name", "")] = link.part
    for part in shown.values() if package.draft.is_for_local else []:
        with package.open(part) as xml:
            limits.check_markup(xml, _VALUE)

    shared = _read_shared(package, book)

    @cache
    def sheet_named(name: str) -> Sheet | None:
        """A chart may show the cells of a hidden sheet."""
        if not (part := shown.get(name) or hidden.get(name)):
            return None
        sheet = SheetReader(shared, name).read(package, part)
        if package.draft.keeps_hidden:
            sheet.hidden_rows, sheet.hidden_columns = set(), set()
        return sheet

    sheets = list(filter(None, map(sheet_named, shown)))
    for sheet in sheets:
        for drawing in package.linked(shown[sheet.name], "drawing"):
            add_drawing(sheet, package, drawing, sheet_named)
        for controls in package.linked(shown[sheet.name], "vmlDrawing"):
            add_checkboxes(sheet, package.read(controls))
        for comments in package.linked(shown[sheet.name], "comments"):
            sheet.comments += comments_in(package.parse(comments))
    return Book(sheets, any(_holds_something(package, part) for part in hidden.values()))


def _read_shared(package: Package, book: str) -> Shared:
    is_from_1904 = attribute(find(package.parse(book), "workbookPr"), "date1904") in YES
    day_zero = DAY_ZERO_OF_MACS if is_from_1904 else DAY_ZERO
    shared = Shared(day_zero, {}, [], cell_pictures(package, book))
    for part in package.linked(book, "styles"):
        shared.styles = styles_in(package.parse(part), day_zero)
    usual = package.names.get("xl/sharedstrings.xml")
    for part in package.linked(book, "sharedStrings") or filter(None, [usual]):
        shared.strings += map(read_string, stream(package, part, "si"))
    return shared


def _holds_something(package: Package, part: str) -> bool:
    return any(True for _ in stream(package, part, "v", "is", "drawing"))
