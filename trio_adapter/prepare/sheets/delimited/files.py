"""Hands Docling a CSV file that it would misread as a workbook, and a very large one as text."""

import csv
import io
import re
from itertools import islice

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.sheets.delimited.notes import notes_in
from trio_adapter.prepare.sheets.delimited.records import (
    Record,
    delimiter_of,
    records,
    sample,
    width_of,
)
from trio_adapter.prepare.sheets.model import Block, Table, paragraph
from trio_adapter.prepare.sheets.writing import Page, workbook_of
from trio_adapter.prepare.text.decoding import as_utf8, is_text, text_of
from trio_adapter.prepare.text.plain import as_plain_text

# Docling's JSON takes up to 900 bytes for a cell, and LightRAG unpacks 512 MiB of it at most.
MOST_CELLS = 500_000

_STATED_DELIMITER = re.compile(r'(?i)\s*"?sep=(.)"?[,; \t]*(?:\r\n?|\n)')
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
        as_plain_text(draft, text)
    elif draft.content not in (as_utf8(whole), whole.encode("utf-8-sig")) or not _is_plain(
        whole, rows
    ):
        blocks: list[Block] = [paragraph(_words_of(note)) for note in notes if width_of(note)]
        page = Page("", [*blocks, _padded(rows)], comments=[])
        draft.suffix, draft.content = "xlsx", workbook_of([page])


def _rows(text: str, delimiter: str, start: int) -> list[Record] | None:
    """None if they are too many for a table."""
    rows, width = [], 0
    for row in filter(width_of, islice(records(text, delimiter), start, None)):
        rows.append(row)
        width = max(width, len(row))
        if len(rows) * width > MOST_CELLS:
            return None
    return rows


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
