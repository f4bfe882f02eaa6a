"""Reads a worksheet row by row, with each value as its format shows it."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from trio_adapter.prepare.office.markup import Element, as_integer, name_of
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.sheets.excel.formulas import Formulas
from trio_adapter.prepare.sheets.excel.hiding import YES, Lines, filtered_rows
from trio_adapter.prepare.sheets.excel.references import area_of, column_of
from trio_adapter.prepare.sheets.excel.strings import (
    Stored,
    as_docling_reads,
    as_shown,
    read_string,
)
from trio_adapter.prepare.sheets.excel.styles import PLAIN, Style
from trio_adapter.prepare.sheets.limits import LAST_COLUMN, LAST_ROW
from trio_adapter.prepare.sheets.model import Area, Cell, Kind, Picture, Placed, Sheet
from trio_adapter.prepare.sheets.streaming import stream


@dataclass
class Shared:
    """What the cells of all sheets refer to."""

    day_zero: date
    styles: dict[str, Style]
    strings: list[Stored]
    pictures: dict[str, Picture]  # that stand in cells


class SheetReader:
    def __init__(self, shared: Shared, name: str) -> None:
        self._shared = shared
        self._sheet = Sheet(name)
        self._formulas = Formulas()
        self._centred: list[Area] = []

    def read(self, package: Package, part: str) -> Sheet:
        sheet, rows, columns = self._sheet, Lines("ht"), Lines("width")
        tables = list(map(package.parse, package.linked(part, "table")))
        filters = [filtered_rows(each) for table in tables for each in table.iter("{*}autoFilter")]
        number, is_filtered = 0, False
        for element in stream(package, part, "row", "col", "mergeCell", "autoFilter", "sheetPr"):
            match name_of(element):
                case "row" if name_of(element.getparent()) == "sheetData":
                    number = as_integer(element.get("r"), number + 1)
                    rows.note(element, [number])
                    self._read_row(element, number)
                case "col":
                    first, last = (as_integer(element.get(end)) for end in ("min", "max"))
                    columns.note(element, range(first, min(last, LAST_COLUMN) + 1))
                case "mergeCell" if area := area_of(element.get("ref")):
                    sheet.merges.append(area)
                case "autoFilter" if name_of(element.getparent()) == "worksheet":
                    filters.append(filtered_rows(element))
                case "sheetPr":
                    is_filtered = element.get("filterMode") in YES
        if is_filtered and not any(filters):  # An advanced filter does not say where it applies.
            filters.append(range(LAST_ROW + 1))
        sheet.hidden_rows = rows.hidden_by_hand(filters)
        sheet.hidden_columns = columns.hidden_by_hand()
        sheet.rows.sort(key=lambda row: row[0].row)
        merged = {area[:2] for area in sheet.merges}
        sheet.merges += (a for a in self._centred if a.right > a.left and a[:2] not in merged)
        for table in tables:
            _mark_header(sheet, table)
        return sheet

    def _read_row(self, row: Element, number: int) -> None:
        cells, column, is_in_order = [], 0, True
        for element in row:
            reference, previous = element.get("r"), column
            column = column_of(reference.rstrip("0123456789")) if reference else column + 1
            is_in_order &= column > previous
            style = self._shared.styles.get(element.get("s", "0"), PLAIN)
            if style.is_centred_across:
                self._note_centred(number, column, is_empty=len(element) == 0)
            if len(element) == 0:
                continue
            if (value := element.get("vm")) and element.get("t") == "e":
                if picture := self._shared.pictures.get(value):  # Its error is for older programs.
                    self._sheet.drawn.append(Placed(number, column, picture))
                continue
            text, kind = self._read_cell(element, style)
            if text and not text.isspace():
                cells.append(Cell(number, column, text, kind, style.is_bold))
            elif text:
                self._sheet.is_misread = True
        if cells:
            self._sheet.rows.append(cells if is_in_order else sorted(cells, key=lambda c: c.column))

    def _note_centred(self, row: int, column: int, is_empty: bool) -> None:
        if not is_empty:
            self._centred.append(Area(row, column, row, column))
        elif self._centred and self._centred[-1][2:] == (row, column - 1):
            self._centred[-1] = self._centred[-1]._replace(right=column)

    def _read_cell(self, cell: Element, style: Style) -> tuple[str, Kind]:
        stored, formula, type_ = None, None, cell.get("t")
        for child in cell:
            if (tag := child.tag).endswith("}v"):
                stored = child.text or ""
            elif tag.endswith("}f"):
                self._formulas.note(formula := child, cell.get("r"))
            elif tag.endswith("}is"):
                return self._words(read_string(child), style)
        if type_ == "str" and stored is not None:  # An empty string is a result too.
            return self._words(stored, style)
        if not stored:
            if formula is None:
                return "", Kind.WORDS
            self._sheet.is_misread = True
            return self._formulas.text_of(formula, cell.get("r")), Kind.AMOUNT
        if type_ == "s":
            return self._words(self._shared.strings[int(stored)], style)
        if type_ == "b":
            self._sheet.is_misread = True
            return "TRUE" if stored in YES else "FALSE", Kind.WORDS
        return self._number(stored, type_ == "d", style)

    def _words(self, stored: Stored, style: Style) -> tuple[str, Kind]:
        text = style.format.show_text(as_shown(stored, style.font))
        self._sheet.is_misread |= text != as_docling_reads(stored) or not text
        return text, Kind.WORDS

    def _number(self, stored: str, is_iso: bool, style: Style) -> tuple[str, Kind]:
        try:
            value = self._days(stored) if is_iso else float(stored)
        except ValueError:  # such as #DIV/0!
            value = math.nan
        if not math.isfinite(value) or (is_iso and style.is_general):
            self._sheet.is_misread |= not stored.startswith("#")
            return stored, Kind.WORDS
        is_an_id = style.is_general and stored.isdigit()  # which may have more digits than a float
        text = stored if is_an_id else style.format.show(value)
        self._sheet.is_misread |= text != stored and text != str(value)
        return text, Kind.PERIOD if style.format.has_date else Kind.AMOUNT

    def _days(self, iso: str) -> float:
        start = datetime.combine(self._shared.day_zero, time())
        moment = datetime.fromisoformat(iso if "-" in iso[:5] else f"{start.date()}T{iso}")
        return (moment.replace(tzinfo=None) - start) / timedelta(days=1)


def _mark_header(sheet: Sheet, table: Element) -> None:
    """That of a range which is formatted as a table is bold, though its cells do not say so."""
    if (area := area_of(table.get("ref"))) and table.get("headerRowCount") != "0":
        index = bisect_left(sheet.rows, area.top, key=lambda row: row[0].row)
        for cell in (cell for row in sheet.rows[index : index + 1] for cell in row):
            cell.is_bold |= cell.row == area.top and area.left <= cell.column <= area.right
