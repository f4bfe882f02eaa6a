"""Cells whose formula has no stored value."""

from contextlib import suppress

from lxml import etree
from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError

from trio_adapter.prepare.office.markup import beside
from trio_adapter.prepare.office.package import Package

NO_VALUE = rb"(?:[/:]f>|\bsi=[^<>]*/>)\s*(?:<(?:\w+:)?v ?(?:/>|></(?:\w+:)?v>)\s*)?</(?:\w+:)?c>"


def show_uncached_formulas(package: Package, part: str) -> None:
    """A program that writes a workbook seldom calculates it. The formula is all that there is."""
    root, is_edited = package.parse(part), False
    shared: dict[str, Translator] = {}
    for formula in root.findall(".//{*}c/{*}f"):
        cell, text = formula.getparent(), f"={formula.text or ''}"
        if formula.get("t") == "shared" and formula.text and cell.get("r"):
            with suppress(TokenizerError):  # at syntax that is newer than openpyxl
                shared[formula.get("si")] = Translator(text, cell.get("r"))
        value = cell.findtext("{*}v")
        if value or (value == "" and cell.get("t") == "str"):  # an empty string is a result too
            continue
        if not formula.text and formula.get("si") in shared:
            with suppress(TranslatorError):  # at a reference that would leave the sheet
                text = shared[formula.get("si")].translate_formula(cell.get("r"))
        del cell[:]
        cell.set("t", "str")
        etree.SubElement(cell, beside(cell, "v")).text = text
        is_edited = True
    if is_edited:
        package.store(part, root)
