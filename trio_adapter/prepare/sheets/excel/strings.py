"""The text of a shared string, of one that stands in its cell, or of a comment."""

import re

from trio_adapter.prepare.office.markup import Element, find
from trio_adapter.prepare.sheets.excel.styles import is_on
from trio_adapter.prepare.sheets.runs import Look, Run, joined

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read_string(string: Element) -> tuple[str, bool]:
    """And whether Docling reads it otherwise. Phonetic guides are left out."""
    if len(string) == 1 and len(string[0]) == 0:
        stored = shown = string[0].text or ""
    else:
        runs = [Run(run.findtext("{*}t") or "", _look(run)) for run in string.iterfind("{*}r")]
        runs.insert(0, Run(string.findtext("{*}t") or ""))
        stored, shown = "".join(run.text for run in runs), joined(runs)
    shown = unescaped(shown)
    return shown, shown != stored


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text).replace("\r\n", "\n")


def _look(run: Element) -> Look:
    position = find(run, "rPr/vertAlign")
    match None if position is None else position.get("val"):
        case "superscript":
            return "sup"
        case "subscript":
            return "sub"
    return "struck" if is_on(find(run, "rPr/strike")) else ""
