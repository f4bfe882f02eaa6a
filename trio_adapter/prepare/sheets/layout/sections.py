"""Decides which blank rows end a table, and which only space it out."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from trio_adapter.prepare.sheets.layout.bands import bands
from trio_adapter.prepare.sheets.layout.kinds import (
    SAMPLE_ROWS,
    counts_up,
    has_amount,
    has_repeats,
    is_a_range,
    is_bold,
    kind_of,
    likeness,
)
from trio_adapter.prepare.sheets.model import Cell, Kind, Row

TALLEST_SPACER = 3  # rows

_VARYING = re.compile(r"^[^\s@]+(?=@)|\d+")


class _OpenTable:
    """One that the rows further down may still belong to."""

    def __init__(self, band: list[Row]) -> None:
        self.rows = list(band)
        self._full = _full_rows(band)
        self._left = min(row[0].column for row in self._full)
        self._right = max(row[-1].last_column for row in self._full)
        self._is_spaced = False

    def add(self, rows: list[Row]) -> None:
        self.rows += rows
        for row in _full_rows(rows):
            self._full.append(row)
            self._left = min(self._left, row[0].column)
            self._right = max(self._right, row[-1].last_column)
        self._is_spaced = True

    def holds(self, cell: Cell) -> bool:
        return self._left <= cell.column <= self._right

    def _last_rows(self) -> list[Row]:
        return self._full[max(1, len(self._full) - 2) :]

    def goes_on_in(self, band: list[Row]) -> bool:
        first, *below = _full_rows(band)[:SAMPLE_ROWS]
        header, above = self._full[0], self._last_rows()
        if len(self._full) == 1 and _labels_groups(header, first):
            return True
        # A header often has no name for the columns of labels.
        if not self.holds(first[-1]) and not (self.holds(first[1]) and has_amount(first)):
            return False
        if [cell.text for cell in first] == [cell.text for cell in header]:
            return False
        if all(kind_of(cell) is Kind.PLACEHOLDER for cell in first[1:]):
            return True
        if (score := likeness(first, above)) > 0:
            return not (is_bold(first) and is_bold(header) and counts_up(first))
        if score >= -1 and self._has_the_next_code(first):
            return True  # One of its figures may be a word, such as "soon".
        if score < 0:
            return not is_bold(first) and self._has_words_among_figures(above, score)
        has_figures_above = any(map(has_amount, self._full[:SAMPLE_ROWS]))
        if likeness(first, below) < 0 or (is_bold(first) and not has_amount(first)):
            # It is a header. One without a name for the first column may be the last one's units.
            return not has_figures_above and len(self._full) < 3 and first[0].column > self._left
        if has_amount(first) or (_has_a_number(first) and not _has_a_number(header)):
            return len(self._full) < 4 or has_figures_above or self._is_spaced
        # Among nothing but words, only the looks can tell, or a value that comes again.
        values = {(cell.column, cell.text) for row in self._full[1:SAMPLE_ROWS] for cell in row}
        if any((cell.column, cell.text) in values for cell in first):
            return True
        if self._is_written_alike(band[:SAMPLE_ROWS]):
            return True
        return is_bold(header) or self._is_spaced or len(self._full) == 1 or not below

    def _has_the_next_code(self, row: Row) -> bool:
        """Such as "A-2" below "A-1", in a row that does not look like a header."""
        if is_bold(row) or any(cell.last_column > cell.column for cell in row):
            return False
        patterns = _patterns_in(self._last_rows()) - _patterns_in(self._full[:1])
        return not patterns.isdisjoint(_patterns_in([row]))

    def _is_written_alike(self, rows: list[Row]) -> bool:
        """Whether each has several words just where the table's rows do, unlike its header."""
        header, *data = map(_phrases_in, self._full[:SAMPLE_ROWS])
        return (
            len(data) > 1 and header not in data and all(_phrases_in(row) in data for row in rows)
        )

    def _has_words_among_figures(self, usual: list[Row], score: int) -> bool:
        """As a list of settings has. A row that is no odder than those is then no header."""
        data = dropwhile(lambda row: not has_amount(row), self._full[-SAMPLE_ROWS:])
        return any(likeness(row, usual) <= score for row in data)

    def is_summed_up_in(self, band: list[Row]) -> bool:
        """A form leaves any number of rows blank above its total."""
        first = band[0]
        is_a_sum = len(first) > 1 and is_bold(first) and likeness(first, self._last_rows()) > 0
        return is_a_sum and len(_full_rows(band)) == 1


def sections(rows: list[Row]) -> Iterator[list[Row]]:
    """Each is a table with the titles that touch it, or rows of one cell that are in no table."""
    table: _OpenTable | None = None
    waiting: list[list[Row]] = []  # the labels of a group if the table goes on, or else notes
    for gap, band in bands(rows):
        has_full_rows = any(len(row) > 1 for row in band)
        if table and (gap <= TALLEST_SPACER or table.is_summed_up_in(band)):
            if table.goes_on_in(band) if has_full_rows else _is_a_total(band, table):
                table.add([row for each in [*waiting, band] for row in each])
                waiting = []
                continue
            if not has_full_rows:
                waiting.append(band)
                continue
        yield from [table.rows, *waiting] if table else []
        table, waiting = _OpenTable(band) if has_full_rows else None, []
        if not table:
            yield band
    yield from [table.rows, *waiting] if table else []


def _full_rows(rows: list[Row]) -> list[Row]:
    return [row for row in rows if len(row) > 1]


def _has_a_number(row: Row) -> bool:
    """Even one that could be a year, or a range."""
    return any(cell.kind is Kind.AMOUNT or is_a_range(cell) for cell in row)


def _patterns_in(rows: list[Row]) -> set[tuple[int, str]]:
    """By column, what codes and addresses have in common: "A-#", "#@example.org"."""
    words = (cell for row in rows for cell in row if kind_of(cell) is Kind.WORDS)
    patterns = ((cell.column, *_VARYING.subn("#", cell.text)) for cell in words)
    return {(column, pattern) for column, pattern, count in patterns if count}


def _phrases_in(row: Row) -> dict[int, bool]:
    """By column, whether it has more than one word."""
    return {cell.column: " " in cell.text.strip() for cell in row}


def _labels_groups(labels: Row, header: Row) -> bool:
    """Whether each of the labels heads several columns of a header that is set off from them."""
    is_inside = header[0].column < labels[0].column and labels[-1].column <= header[-1].column
    are_wide = all(cell.last_column > cell.column for cell in labels) or has_repeats(header)
    return is_inside and are_wide and not has_amount([*labels, *header])


def _is_a_total(band: list[Row], table: _OpenTable) -> bool:
    return all(cell.kind is Kind.AMOUNT and table.holds(cell) for [cell] in band)
