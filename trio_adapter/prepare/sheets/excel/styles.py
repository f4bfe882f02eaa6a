"""The number format and the weight of each cell style."""

from datetime import date
from functools import cache
from typing import NamedTuple

from trio_adapter.prepare.office.markup import Element, as_integer, find
from trio_adapter.prepare.sheets.formats.showing import ISO_DATE, ISO_TIME, NumberFormat

# The formats that a file refers to by number alone. Those whose order of day, month and year
# depends on the reader's country are given in ISO's.
_BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    **dict.fromkeys([5, 6], "$#,##0;($#,##0)"),
    **dict.fromkeys([7, 8], "$#,##0.00;($#,##0.00)"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys([14, *range(27, 32), *range(34, 37), *range(50, 59)], ISO_DATE),
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    **dict.fromkeys([20, 32], "h:mm"),
    **dict.fromkeys([21, 33], "h:mm:ss"),
    22: f"{ISO_DATE} {ISO_TIME}",
    **dict.fromkeys([37, 38], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40], "#,##0.00;(#,##0.00)"),
    41: "#,##0;(#,##0);-",
    42: "$ #,##0;$ (#,##0);$ -",
    43: "#,##0.00;(#,##0.00);-",
    44: "$ #,##0.00;$ (#,##0.00);$ -",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}


class Style(NamedTuple):
    format: NumberFormat
    is_bold: bool = False
    is_general: bool = True


PLAIN = Style(NumberFormat("General"))


def is_on(switch: Element | None) -> bool:
    """For an element such as `<b/>`, which `val` can turn off."""
    return switch is not None and switch.get("val") not in {"0", "false"}


def styles_in(root: Element, day_zero: date) -> dict[str, Style]:
    """By the number with which a cell refers to each."""
    codes = _BUILT_IN | {
        as_integer(each.get("numFmtId")): each.get("formatCode", "")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    bold = {n for n, font in enumerate(root.iterfind("{*}fonts/{*}font")) if is_on(find(font, "b"))}
    format_of = cache(NumberFormat)
    styles = {}
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(as_integer(style.get("numFmtId")), "General")
        is_bold = as_integer(style.get("fontId")) in bold
        styles[str(number)] = Style(format_of(code, day_zero), is_bold, code.lower() == "general")
    return styles
