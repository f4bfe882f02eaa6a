"""The text of a cell. The file stores it as it was last shown, beside the value."""

import re
from collections.abc import Iterator

from trio_adapter.prepare.office.markup import Element, attribute, name_of
from trio_adapter.prepare.sheets.formats.general import general, with_stored_value
from trio_adapter.prepare.sheets.model import Kind
from trio_adapter.prepare.sheets.opendocument.styles import Styles
from trio_adapter.prepare.sheets.runs import Run, joined

_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_BARE_NUMBER = re.compile(r"-?\d+(\.\d+)?(E[+-]\d+)?")


def lines_of(owner: Element, styles: Styles, style: str | None = None) -> list[str]:
    paragraphs = owner.iterchildren("{*}p", "{*}h", "{*}list")
    has_symbols = bool(styles.symbols([style]))
    lines = (
        joined(_runs(each, styles, [style])) if len(each) or has_symbols else each.text or ""
        for each in paragraphs
    )
    return [line.strip() for line in lines if line.strip()]


def _runs(element: Element, styles: Styles, around: list[str | None]) -> Iterator[Run]:
    name = name_of(element)
    if name == "span":
        around = [attribute(element, "style-name"), *around]
    look, symbols = styles.look(around), styles.symbols(around)
    if name not in {"annotation", "frame"}:
        yield Run(_SPACES.get(name) or (element.text or "").translate(symbols), look)
        for child in element:
            yield from _runs(child, styles, around)
            tail = child.tail or (" " if name_of(child) == "list-item" else "")
            yield Run(tail.translate(symbols), look)


def shown(text: str, cell: dict[str, str], style: str | None, styles: Styles) -> tuple[str, Kind]:
    """`cell` has its attributes. A program that writes a file may leave the text out."""
    match cell.get("value-type"):
        case "float" | "percentage" | "currency" if "value" in cell:
            has_format = bool(styles.get(style, "data-style-name"))
            return _number(text, float(cell["value"]), has_format), Kind.AMOUNT
        case "date" if "date-value" in cell and (not text or styles.follows_locale(style)):
            return cell["date-value"].removesuffix("T00:00:00").replace("T", " "), Kind.PERIOD
        case "date":
            return text, Kind.PERIOD
        case "time":
            return text or cell.get("time-value", ""), Kind.AMOUNT
    stored = cell.get("string-value") or cell.get("boolean-value", "").upper()
    if not (text or stored or "value-type" in cell) and "formula" in cell:
        return "=" + cell["formula"].partition("=")[2], Kind.AMOUNT
    return text or stored, Kind.WORDS


def _number(text: str, value: float, has_format: bool) -> str:
    if not has_format and (not text or _BARE_NUMBER.fullmatch(text)):
        is_a_code = text.isdigit() and float(text) == value
        return text if is_a_code else general(value)
    digits = "".join(filter(str.isdecimal, text))
    stored = "".join(filter(str.isdecimal, general(value).partition("E")[0]))
    is_rounded = stored.strip("0") not in digits
    return with_stored_value(text, digits, value) if digits and is_rounded else text
