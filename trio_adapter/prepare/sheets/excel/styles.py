"""What each cell style says about how a value is shown."""

from datetime import date
from functools import cache
from typing import NamedTuple

from trio_adapter.prepare.office.markup import Element, as_integer, attribute, find
from trio_adapter.prepare.sheets.formats.showing import ISO_DATE, ISO_TIME, NumberFormat
from trio_adapter.prepare.sheets.runs import Look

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

# Some mean a month or a time in East Asia, which the character set of the first font gives away.
_MONTH, _JAPAN, _CHINA, _TAIWAN = "yyyy-mm", "128", "134", "136"
_CHINESE_TIMES = {34: "h:mm", 55: "h:mm", 35: "h:mm:ss", 56: "h:mm:ss"}
_REGIONAL = {
    _JAPAN: dict.fromkeys([34, 52, 55], _MONTH),
    _CHINA: dict.fromkeys([27, 36, 50, 52, 57], _MONTH) | _CHINESE_TIMES,
    _TAIWAN: _CHINESE_TIMES,
}


class Font(NamedTuple):
    look: Look = ""
    name: str | None = None


USUAL_FONT = Font()


class Style(NamedTuple):
    format: NumberFormat
    is_bold: bool = False
    is_general: bool = True
    font: Font = USUAL_FONT
    is_centred_across: bool = False  # the empty cells to its right, as if they were merged


PLAIN = Style(NumberFormat("General"))


def is_on(switch: Element | None) -> bool:
    """For an element such as `<b/>`, which `val` can turn off."""
    return switch is not None and switch.get("val") not in {"0", "false"}


def font_of(font: Element | None) -> Font:
    """A style and a piece of text each have their own word for its name."""
    name = attribute(find(font, "name"), "val") or attribute(find(font, "rFont"), "val")
    return Font(_look_of(font), name)


def _look_of(font: Element | None) -> Look:
    match attribute(find(font, "vertAlign"), "val"):
        case "superscript":
            return "sup"
        case "subscript":
            return "sub"
    return "struck" if is_on(find(font, "strike")) else ""


def styles_in(root: Element, day_zero: date) -> dict[str, Style]:
    """By the number with which a cell refers to each."""
    fonts = dict(enumerate(root.iterfind("{*}fonts/{*}font")))
    codes = _BUILT_IN | _REGIONAL.get(attribute(find(fonts.get(0), "charset"), "val") or "", {})
    for each in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[as_integer(each.get("numFmtId"))] = each.get("formatCode", "")
    format_of = cache(NumberFormat)
    styles = {}
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(as_integer(style.get("numFmtId")), "General")
        font = fonts.get(as_integer(style.get("fontId")))
        alignment = attribute(find(style, "alignment"), "horizontal")
        styles[str(number)] = Style(
            format_of(code, day_zero),
            is_bold=is_on(find(font, "b")),
            is_general=code.lower() == "general",
            font=font_of(font),
            is_centred_across=alignment == "centerContinuous",
        )
    return styles
