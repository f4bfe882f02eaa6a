"""Reads the sheets of an OpenDocument spreadsheet that are not hidden, row by row."""

import re
from collections.abc import Iterator

from trio_adapter.prepare.office.markup import Element, as_integer, attribute, name_of
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.sheets import limits
from trio_adapter.prepare.sheets.model import Area, Book, Cell, Comment, Picture, Placed, Sheet
from trio_adapter.prepare.sheets.opendocument.drawings import blocks_in, is_shape
from trio_adapter.prepare.sheets.opendocument.styles import Styles
from trio_adapter.prepare.sheets.opendocument.text import lines_of, shown
from trio_adapter.prepare.sheets.streaming import stream

_VALUE = re.compile(rb"office:value-type=")
_PARTS = "font-face-decls", "automatic-styles", "table", "shapes", "table-column", "table-row"


def is_spreadsheet(package: Package) -> bool:
    """The parts of one that has a password are no XML."""
    if not {"mimetype", "content.xml"} <= package.names.keys():
        return False
    manifest = package.names.get("meta-inf/manifest.xml")
    is_encrypted = manifest and b"encryption-data" in package.read(manifest)
    return b".spreadsheet" in package.read(package.names["mimetype"]) and not is_encrypted


def read_spreadsheet(package: Package) -> Book:
    content = package.names["content.xml"]
    if package.draft.is_for_local:
        with package.open(content) as xml:
            limits.check_markup(xml, _VALUE, new_sheet=b"<table:table ")
    styles = Styles()
    if common := package.names.get("styles.xml"):
        root = package.parse(common)
        for each in root.iterfind("{*}font-face-decls"):
            styles.add_fonts(each)
        for each in root.iterfind("{*}styles"):
            styles.add(each)

    sheets, has_hidden_sheets, reader = [], False, _SheetReader(package, styles)
    for element in stream(package, content, *_PARTS):
        match name_of(element):
            case "font-face-decls":
                styles.add_fonts(element)
            case "automatic-styles":
                styles.add(element)
            case "shapes":
                reader.read_shapes(element, 1, 1)
            case "table-column":
                reader.read_column(element)
            case "table-row":
                reader.read_row(element)
            case "table" if name_of(element.getparent()) == "spreadsheet":
                sheet, reader = reader.sheet, _SheetReader(package, styles)
                sheet.name = attribute(element, "name") or ""
                style = attribute(element, "style-name")
                if "false" in {attribute(element, "display"), styles.get(style, "display")}:
                    has_hidden_sheets |= bool(sheet.rows or sheet.drawn)
                else:
                    sheets.append(sheet)
    return Book(sheets, has_hidden_sheets)


class _SheetReader:
    def __init__(self, package: Package, styles: Styles) -> None:
        self._package, self._styles = package, styles
        self.sheet = Sheet("")
        self._column_styles: list[str | None] = []
        self._next_row = 1
        self._hidden_rows: list[range] = []  # They wait for a filled row, as a million may end it.
        self._cell_count = 0

    def read_column(self, column: Element) -> None:
        first = len(self._column_styles) + 1
        numbers = _repeated(attribute(column, "number-columns-repeated"), first, limits.LAST_COLUMN)
        self._column_styles += [attribute(column, "default-cell-style-name")] * len(numbers)
        if self._is_hidden_by_hand(column, "column-width"):
            self.sheet.hidden_columns.update(numbers)

    def read_row(self, row: Element) -> None:
        repeats = attribute(row, "number-rows-repeated")
        numbers = _repeated(repeats, self._next_row, limits.LAST_ROW)
        self._next_row += len(numbers)
        if self._is_hidden_by_hand(row, "row-height"):
            self._hidden_rows.append(numbers)
        if not numbers or not (cells := list(self._cells(row, numbers[0]))):
            return
        while self._hidden_rows:
            self.sheet.hidden_rows.update(self._hidden_rows.pop())
        self._cell_count += len(cells) * len(numbers)
        if self._package.draft.is_for_local:
            limits.check_cells(self._cell_count)
        self.sheet.rows.append(cells)
        for number in numbers[1:]:
            self.sheet.rows.append(
                [Cell(number, c.column, c.text, c.kind, c.is_bold) for c in cells]
            )

    def read_shapes(self, owner: Element, row: int, column: int) -> None:
        for shape in filter(is_shape, owner):
            blocks = list(blocks_in(shape, self._package, self._styles))
            self.sheet.drawn += (Placed(row, column, block) for block in blocks)
            self.sheet.is_misread |= [type(block) for block in blocks] != [Picture]

    def _cells(self, row: Element, number: int) -> Iterator[Cell]:
        column = 1
        for element in row:
            cell = {key.rpartition("}")[2]: value for key, value in element.items()}
            columns = _repeated(cell.get("number-columns-repeated"), column, limits.LAST_COLUMN)
            if columns and (len(element) or cell.keys() & {"value-type", "formula"}):
                self._read_extras(element, cell, number, column)
                style = cell.get("style-name") or self._default_style(row, column)
                stored = "\n".join(lines_of(element, self._styles, style))
                text, kind = shown(stored, cell, style, self._styles)
                is_styled = any(map(len, element)) or bool(self._styles.symbols([style]))
                self.sheet.is_misread |= text != stored or is_styled
                if text and name_of(element) == "table-cell":  # and not covered by a merged one
                    is_bold = self._styles.is_bold(style)
                    yield from (Cell(number, each, text, kind, is_bold) for each in columns)
            column += len(columns)

    def _default_style(self, row: Element, column: int) -> str | None:
        of_column = self._column_styles[column - 1] if column <= len(self._column_styles) else None
        return attribute(row, "default-cell-style-name") or of_column

    def _read_extras(self, element: Element, cell: dict[str, str], row: int, column: int) -> None:
        height = as_integer(cell.get("number-rows-spanned"), 1)
        width = min(as_integer(cell.get("number-columns-spanned"), 1), limits.LAST_COLUMN)
        if height > 1 or width > 1:
            self.sheet.merges.append(Area(row, column, row + height - 1, column + width - 1))
        self.read_shapes(element, row, column)
        for note in element.iterchildren("{*}annotation"):
            author, lines = note.findtext("{*}creator") or "", lines_of(note, self._styles)
            self.sheet.comments.append(Comment(row, column, author, "\n".join(lines)))

    def _is_hidden_by_hand(self, line: Element, size: str) -> bool:
        """A filter has a word of its own for it, and a collapsed group says so."""
        length = self._styles.get(attribute(line, "style-name"), size)
        is_hidden = attribute(line, "visibility") == "collapse" or re.fullmatch(
            r"[0.]+\w\w", length
        )
        if not is_hidden or self._package.draft.keeps_hidden:
            return False
        groups = line.iterancestors("{*}table-row-group", "{*}table-column-group")
        return all(attribute(group, "display") != "false" for group in groups)


def _repeated(count: str | None, first: int, last: int) -> range:
    return range(first, min(first + (max(as_integer(count), 1) if count else 1), last + 1))
