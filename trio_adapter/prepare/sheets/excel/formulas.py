"""Cells whose formula has no stored value.

A program that writes a workbook seldom calculates it. The formula is then all that there is.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from trio_adapter.prepare.office.markup import Element


class Formulas:
    """Those of one sheet. Of the cells that share a formula, only the first spells it out."""

    def __init__(self) -> None:
        self._shared: dict[str, tuple[str, str]] = {}  # each with its cell

    def note(self, formula: Element, cell: str | None) -> None:
        if formula.text and cell and formula.get("t") == "shared":
            self._shared[formula.get("si")] = f"={formula.text}", cell

    def text_of(self, formula: Element, cell: str | None) -> str:
        if not formula.text and cell and (first := self._shared.get(formula.get("si"))):
            from openpyxl.formula.tokenizer import TokenizerError  # It takes long to import.
            from openpyxl.formula.translate import TranslatorError

            # The syntax may be newer than openpyxl, or a reference may leave the sheet.
            with suppress(TokenizerError, TranslatorError):
                return str(_translator(*first).translate_formula(cell))
        return f"={formula.text or ''}"


@lru_cache(maxsize=256)
def _translator(formula: str, cell: str) -> Any:
    from openpyxl.formula.translate import Translator

    return Translator(formula, cell)
