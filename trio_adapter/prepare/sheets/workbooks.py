"""Replaces a workbook that Docling would misread with one that it reads right."""

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.office.package import Package, edit_package
from trio_adapter.prepare.sheets import limits
from trio_adapter.prepare.sheets.excel.workbook import read_workbook
from trio_adapter.prepare.sheets.layout.blocks import blocks_of
from trio_adapter.prepare.sheets.layout.visible import drop_hidden
from trio_adapter.prepare.sheets.model import Picture, Sheet
from trio_adapter.prepare.sheets.opendocument.workbook import is_spreadsheet, read_spreadsheet
from trio_adapter.prepare.sheets.writing import Page, workbook_of


def prepare_workbook(draft: Draft) -> None:
    edit_package(draft, _replace)


def _replace(package: Package) -> None:
    book = read_spreadsheet(package) if is_spreadsheet(package) else read_workbook(package)
    if not book:
        return
    draft = package.draft
    pages = [_page_of(sheet, draft) for sheet in book.sheets]
    if book.has_hidden_sheets:
        draft.lacks.append(Lack.HIDDEN_SHEETS)
    if (
        package.is_changed
        or book.has_hidden_sheets
        or any(sheet.is_misread for sheet in book.sheets)
    ):
        draft.suffix, draft.content = "xlsx", workbook_of(pages, package)
        package.is_changed = False  # The old package is not to be written back.


def _page_of(sheet: Sheet, draft: Draft) -> Page:
    if drop_hidden(sheet):
        draft.lacks.append(Lack.HIDDEN_CELLS)
    blocks = blocks_of(sheet)
    sheet.rows.clear()
    for block in blocks if draft.is_for_local else []:
        if not isinstance(block, Picture):
            limits.check_cells(len(block) * len(block[0]))
    return Page(sheet.name, blocks, sheet.comments)
