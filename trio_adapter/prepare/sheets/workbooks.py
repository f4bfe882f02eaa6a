"""Docling's reader of workbooks, with the tables that it finds mended."""

from typing import Any

from docling.backend.msexcel_backend import MsExcelDocumentBackend
from openpyxl.worksheet.worksheet import Worksheet

from trio_adapter.prepare.office import number_formats, spacers


class WorkbookBackend(MsExcelDocumentBackend):
    """Only here are a table and its sheet both at hand, without parsing the sheet twice."""

    def _find_data_tables(self, sheet: Worksheet) -> Any:
        tables, comments = super()._find_data_tables(sheet)
        for table in tables:
            column, row = table.anchor
            for cell in table.data:
                if cell.text:
                    source = sheet.cell(row + cell.row + 1, column + cell.col + 1)
                    cell.text = (
                        number_formats.shown(source.value, source.number_format) or cell.text
                    )
        return spacers.joined(tables, lambda r, c: sheet.cell(r + 1, c + 1).value), comments
