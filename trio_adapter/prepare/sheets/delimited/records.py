"""Cuts a CSV file into fields, and finds the delimiter with which to do so."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from trio_adapter.units import MIB

SAMPLE_ROWS = 200

Record: TypeAlias = list[str]

_DECIMAL_COMMA = re.compile(r"(?<=[;\t])-?[\d.]+,\d+(?![\d,])")
_COLON_IN_A_VALUE = re.compile(r"\d:\d|:[\s/\\]|:$")  # a time, a sentence, an address


def records(text: str, delimiter: str) -> Iterator[Record]:
    """A quote that does not close its field is part of the text.

    The `csv` module would either refuse such a file or run the rows below into one field.
    """
    is_spaced = 2 * text.count(f"{delimiter} ") > text.count(delimiter)
    mark = re.escape(delimiter)
    field = re.compile(
        ("[ ]*+" if is_spaced else "")
        + rf'(?:"((?:[^"]++|"")*+)"|((?:"[^"\r\n]*+")?[^{mark}\r\n]*+))({mark}|\r\n?|\n|\Z)'
    )
    record = []
    for quoted, bare, end in map(re.Match.groups, field.finditer(text)):
        record.append(bare if quoted is None else quoted.replace('""', '"'))
        if end != delimiter:
            yield record if record != [""] else []
            record = []


def sample(text: str, delimiter: str) -> list[Record]:
    return list(islice(records(text[:MIB], delimiter), SAMPLE_ROWS))


def delimiter_of(text: str) -> str:
    """In a tie, the one that is rarest in ordinary text."""
    opening = _DECIMAL_COMMA.sub("", text[:MIB])
    fits = {each: _fit([len(row) for row in sample(opening, each) if row]) for each in "\t;|,"}
    best = max(fits, key=fits.__getitem__)
    if fits[best] > (0, 0):
        return best
    lengths = {len(row) for row in sample(text, ":") if row}
    return ":" if len(lengths) == 1 and not _COLON_IN_A_VALUE.search(opening) else ","


def _fit(lengths: list[int]) -> tuple[int, int]:
    """How many rows are split, and how many of them alike. None are in a file of one column."""
    split = [length for length in lengths if length > 1]
    if not split or not is_a_table(lengths, lengths.index(split[0])):
        return 0, 0
    return len(split), max(Counter(split).values())


def is_a_table(widths: list[int], start: int) -> bool:
    """Whether most rows from there on have several cells. Below notes, one row is too few."""
    filled = [width for width in widths[start:] if width]
    split = sum(width > 1 for width in filled)
    return 2 * split > len(filled) and (split > 1 or start == 0)


def width_of(row: Record) -> int:
    """Without the empty cells with which a spreadsheet pads it."""
    return max((number for number, cell in enumerate(row, 1) if cell.strip()), default=0)
