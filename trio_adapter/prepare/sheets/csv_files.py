"""Finds a CSV file's delimiter and its header. Docling goes by the first line for both."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from docling_core.types.doc import DocItemLabel, DoclingDocument

from trio_adapter.local import limits
from trio_adapter.units import MIB

SAMPLE_ROWS = 200
MOST_NOTES = 30

Row = list[str]

_STATED_DELIMITER = re.compile(r'(?i)\s*"?sep=(.)"?[ \t]*(?:\r\n?|\n)')
_DECIMAL_COMMA = re.compile(r"(?<=[;\t])-?[\d.]+,\d+(?![\d,])")
_FIGURE = re.compile(r"\W*\d[\d\W]*")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:\W\d\d)?")  # a year or a month may head a column


def read(content: bytes, convert: Callable[[bytes], DoclingDocument]) -> DoclingDocument:
    """The rows above the header become paragraphs before the table."""
    text = content.decode("utf-8-sig")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    if stated := _STATED_DELIMITER.match(text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = _delimiter(text)
    notes = _notes(_sample(text, delimiter))

    table = io.StringIO()
    writer, width = csv.writer(table), 0
    rows = filter(_width, islice(_rows(text, delimiter, strict=True), len(notes), None))
    for count, row in enumerate(rows, 1):
        width = max(width, len(row))
        limits.check_table(count, width)
        writer.writerow(row)
    document = convert(f"sep=,\n{table.getvalue()}".encode())
    for note in filter(_width, notes):
        words = " ".join(cell.strip() for cell in note if cell.strip())
        document.insert_text(document.tables[0], DocItemLabel.TEXT, words, after=False)
    return document


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    is_spaced = 2 * text.count(f"{delimiter} ") > text.count(delimiter)
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced, strict=strict)


def _sample(text: str, delimiter: str) -> list[Row]:
    return list(islice(_rows(text[:MIB], delimiter), SAMPLE_ROWS))


def _delimiter(text: str) -> str:
    """In a tie, the one that is rarest in ordinary text."""
    opening = _DECIMAL_COMMA.sub("", text[:MIB])
    fits = {each: _fit([len(row) for row in _sample(opening, each) if row]) for each in "\t;|,"}
    best = max(fits, key=fits.__getitem__)
    if fits[best] > (0, 0):
        return best
    lengths = {len(row) for row in _sample(text, ":") if row}  # times of day have colons too
    return ":" if len(lengths) == 1 else ","


def _fit(lengths: list[int]) -> tuple[int, int]:
    """How many rows are split, and how many of them alike. None are in a file of one column."""
    split = [length for length in lengths if length > 1]
    if not split or not _is_a_table(lengths, lengths.index(split[0])):
        return 0, 0
    return len(split), max(Counter(split).values())


def _is_a_table(widths: list[int], start: int) -> bool:
    """Whether most rows from there on have several cells. Below notes, one row is too few."""
    filled = [width for width in widths[start:] if width]
    split = sum(width > 1 for width in filled)
    return 2 * split > len(filled) and (split > 1 or start == 0)


def _width(row: Row) -> int:
    """Without the empty cells with which a spreadsheet pads it."""
    return max((number for number, cell in enumerate(row, 1) if cell.strip()), default=0)


def _notes(rows: list[Row]) -> list[Row]:
    widths = Counter(width for row in rows if (width := _width(row)) > 1)
    usual = max(widths, key=lambda width: width * widths[width], default=0)
    start = next((n for n, row in enumerate(rows[:MOST_NOTES]) if _width(row) >= usual), 0)
    notes = rows[:start]
    if not any(map(_width, notes)) or not _is_a_table(list(map(_width, rows)), start):
        return []
    # Any one of these is also true of some table whose header is merely short of a few names.
    signs = [
        all(_width(note) <= usual / 2 for note in notes),
        not _width(notes[-1]),
        # In a table of nothing but words, a row without figures is nothing special.
        not _has_figure(rows[start]) and (_width(notes[-1]) < 2 or any(map(_has_figure, rows))),
    ]
    return notes if sum(signs) >= 2 else []


def _has_figure(row: Row) -> bool:
    return any(_FIGURE.fullmatch(cell) and not _PERIOD.fullmatch(cell.strip()) for cell in row)
