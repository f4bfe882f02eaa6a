"""The text of a shared string, of one that stands in its cell, or of a comment."""

import re
from typing import TypeAlias

from trio_adapter.prepare.office.markup import Element, find
from trio_adapter.prepare.office.symbols import characters_of
from trio_adapter.prepare.sheets.excel.styles import USUAL_FONT, Font, font_of
from trio_adapter.prepare.sheets.runs import Run, joined

# Plain text, or its pieces. A piece without a font of its own has that of its cell.
Stored: TypeAlias = str | list[tuple[str, Font | None]]

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read_string(string: Element) -> Stored:
    """Phonetic guides are left out."""
    if len(string) == 1 and len(string[0]) == 0:
        return str(string[0].text or "")
    pieces = [
        (run.findtext("{*}t") or "", None if (font := find(run, "rPr")) is None else font_of(font))
        for run in string.iterfind("{*}r")
    ]
    plain = str(string.findtext("{*}t") or "")
    return [(plain, None), *pieces] if pieces else plain


def as_shown(stored: Stored, of_cell: Font = USUAL_FONT) -> str:
    if isinstance(stored, str):
        stored = _in_font(stored, of_cell)
    else:
        pieces = ((text, font or of_cell) for text, font in stored)
        stored = joined(Run(_in_font(text, font), font.look) for text, font in pieces)
    if "_x" not in stored:
        return stored
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), stored).replace("\r\n", "\n")


def _in_font(text: str, font: Font) -> str:
    characters = characters_of(font.name)
    return text.translate(characters) if characters else text


def as_docling_reads(stored: Stored) -> str:
    return stored if isinstance(stored, str) else "".join(text for text, _ in stored)
