"""Joins the rows of a header, since LightRAG repeats only the first."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from trio_adapter.prepare.sheets.model import MergedCell, Row


def names_of_columns(header: list[Row], columns: Iterable[int]) -> list[str]:
    levels: list[dict[int, str]] = [{}]
    for row in reversed(header):
        levels.insert(0, _labels_by_column(row, below=levels[0]))
    stacks = ([level[column] for level in levels if column in level] for column in columns)
    return [" ".join(label for label, _ in groupby(stack)) for stack in stacks]


def _labels_by_column(row: Row, below: dict[int, str]) -> dict[int, str]:
    """A label that was not merged still heads the columns up to the next, if their names repeat."""
    labels = {at: cell.text for cell in row for at in range(cell.column, cell.last_column + 1)}
    repeats = Counter(below.values())
    grouped = {column: name for column, name in sorted(below.items()) if repeats[name] > 1}
    loose = [cell for cell in row if cell.column in grouped and not isinstance(cell, MergedCell)]
    groups = _equal_groups(grouped)
    pairs = list(zip(loose, groups, strict=False))
    # With one label for each group, they may as well stand above the middle of their columns.
    if len(loose) == len(groups) and all(cell.column in group for cell, group in pairs):
        return {column: cell.text for cell, group in pairs for column in group} | labels
    for cell in loose:
        column = cell.column + 1
        while column in grouped and column not in labels:
            labels[column] = cell.text
            column += 1
    return labels


def _equal_groups(names: dict[int, str]) -> list[list[int]]:
    """The columns of each, if the same names come again and again in the same order."""
    columns, texts = list(names), list(names.values())
    size = len(set(texts))
    if size < 2 or texts != texts[:size] * (len(texts) // size):
        return []
    return [columns[start : start + size] for start in range(0, len(columns), size)]
