"""Hands Docling a CSV file that it would misread as a workbook, and a very large one as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.sheets.delimited.notes import notes_in
from trio_adapter.prepare.sheets.delimited.records import (
    SAMPLE_ROWS,
    Record,
    delimiter_of,
    records,
    sample,
    width_of,
)
from trio_adapter.prepare.sheets.layout.headers import header_depth
from trio_adapter.prepare.sheets.layout.names import names_of_columns
from trio_adapter.prepare.sheets.model import Block, Cell, Table, paragraph
from trio_adapter.prepare.sheets.writing import Page, workbook_of
from trio_adapter.prepare.text.decoding import as_utf8, is_text, text_of

# Docling's JSON takes up to 900 bytes for a cell, and LightRAG unpacks 512 MiB of it at most.
MOST_CELLS = 500_000
_LETTERS_LIKE_A_CELL = 150  # which take as much, in the JSON's two copies and in the Markdown

_STATED_DELIMITER = re.compile(r'(?i)\s*"?sep=(.)"?[,; \t]*(?:\r\n?|\n)')
# Some whole lines, or else whole words, or else whatever fits a cell.
_PASSAGE = re.compile(r"(?s).{1,30000}\Z|.{1,30000}[\r\n]|.{1,30000}[ ,;\t|]|.{30000}")
_DELIMITERS_OF_DOCLING = ",;\t|:"


def prepare_csv(draft: Draft) -> None:
    if not is_text(draft.content):
        return
    whole = text = text_of(draft.content).removeprefix("\ufeff")
    if stated := _STATED_DELIMITER.match(text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = delimiter_of(text)
    notes = notes_in(sample(text, delimiter))
    rows = _rows(text, delimiter, len(notes))
    if not rows:
        _replace(draft, map(paragraph, _passages(whole)))
        return
    _join_header(rows)
    is_utf8 = draft.content in (as_utf8(whole), whole.encode("utf-8-sig"))
    if not is_utf8 or "\0" in whole or not _is_plain(whole, rows):
        titles = [paragraph(_words_of(note)) for note in notes if width_of(note)]
        _replace(draft, [*titles, _padded(rows)])


def _replace(draft: Draft, blocks: Iterable[Block]) -> None:
    """A workbook is packed, so that the copy of a file at the size limit does not pass it."""
    draft.suffix, draft.content = "xlsx", workbook_of([Page("", blocks, comments=[])])


def _passages(text: str) -> Iterator[str]:
    return (found[0].replace("\r\n", "\n") for found in _PASSAGE.finditer(text))


def _rows(text: str, delimiter: str, start: int) -> list[Record] | None:
    """None if they are too much for a table. Docling pads each cell to its column's longest."""
    rows, widths = [], list[int]()
    for row in filter(width_of, islice(records(text, delimiter), start, None)):
        rows.append(row)
        widths = list(map(max, zip_longest(widths, map(len, row), fillvalue=0)))
        if len(rows) * (len(widths) + sum(widths) / _LETTERS_LIKE_A_CELL) > MOST_CELLS:
            return None
    return rows


def _join_header(rows: list[Record]) -> None:
    opening = [
        [Cell(number, column, text.strip()) for column, text in enumerate(row) if text.strip()]
        for number, row in enumerate(rows[:SAMPLE_ROWS])
    ]
    if (depth := header_depth(opening)) > 1:
        rows[:depth] = [names_of_columns(opening[:depth], range(max(map(len, rows[:depth]))))]


def _is_plain(text: str, rows: list[Record]) -> bool:
    """Whether the first line, by which Docling goes, leads it to these rows."""
    head = text[: text.find("\n") + 1 or None]
    if len(head) > 4096 or sum(each in head for each in _DELIMITERS_OF_DOCLING) != 1:
        return False
    try:
        dialect = csv.Sniffer().sniff(head, _DELIMITERS_OF_DOCLING)
        read = csv.reader(io.StringIO(text), dialect, doublequote=True, strict=True)
        return list(islice(filter(None, read), len(rows) + 1)) == rows
    except csv.Error:
        return False


def _words_of(note: Record) -> str:
    return " ".join(cell.strip() for cell in note if cell.strip())


def _padded(rows: list[Record]) -> Table:
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]
