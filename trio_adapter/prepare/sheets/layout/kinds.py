"""What a cell holds, which is the best sign of where a table's header and labels are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from trio_adapter.prepare.sheets.model import Cell, Kind, Row

SAMPLE_ROWS = 20

_MARKS = re.compile(r"<sup>.*?</sup>|\[[^]]{1,12}]")  # of footnotes
_PERIOD = re.compile(r"(19|20)\d\d([-/–](\d\d){1,2}([-/]\d\d)?| ?[QMH]\d\d?)?\*?")  # noqa: RUF001
_RANGE = re.compile(r"\d\d? ?[-–] ?\d\d?|\d\d\+")  # noqa: RUF001
_FIGURE = re.compile(r"(?!\W+000\W*$)\W*\d[\d\W]*")  # but not the unit £'000
_PLACEHOLDER = re.compile(r"\W*|[xX]|n[./]?a\.?|N[./]?A\.?|#[A-Z/0]+[!?]?")


def kind_of(cell: Cell) -> Kind:
    """Numbers are often stored as text, and a year is stored like any other number."""
    if cell.kind is Kind.PERIOD:
        return cell.kind
    text = _MARKS.sub("", cell.text[:100]).strip()
    if _PERIOD.fullmatch(text) or is_a_range(cell):
        return Kind.PERIOD
    if cell.kind is Kind.AMOUNT or _FIGURE.fullmatch(text):
        return Kind.AMOUNT
    return Kind.PLACEHOLDER if _PLACEHOLDER.fullmatch(text) else Kind.WORDS


def is_a_range(cell: Cell) -> bool:
    """Such as the ages "15-64" or "65+"."""
    return cell.kind is Kind.WORDS and bool(_RANGE.fullmatch(cell.text.strip()))


def has_amount(cells: Iterable[Cell]) -> bool:
    return any(kind_of(cell) is Kind.AMOUNT for cell in cells)


def is_bold(row: Row) -> bool:
    return all(cell.is_bold for cell in row)


def is_a_prompt(cell: Cell) -> bool:
    """Such as "Name:" in a form."""
    return cell.text.rstrip().endswith((":", "\N{FULLWIDTH COLON}")) and kind_of(cell) is Kind.WORDS


def has_repeats(row: Row) -> bool:
    """As a header has below labels that each head several of its columns."""
    return len({cell.text for cell in row}) < len(row)


def usual_kinds(rows: list[Row]) -> dict[int, Kind]:
    """By column."""
    counts: dict[int, Counter[Kind]] = defaultdict(Counter)
    for row in rows:
        for cell in row:
            if (kind := kind_of(cell)) is not Kind.PLACEHOLDER:
                counts[cell.column][kind] += 1
    return {column: count.most_common(1)[0][0] for column, count in counts.items()}


def likeness(row: Row, others: list[Row]) -> int:
    """Above 0 if the row has figures where the others do, and below 0 if it has names for them."""
    usual, score = usual_kinds(others), 0
    for cell in row:
        kind, expected = kind_of(cell), usual.get(cell.column, Kind.WORDS)
        if expected is not Kind.WORDS and kind is not Kind.PLACEHOLDER:
            # Among amounts, one may look like a year by chance, or be a range.
            is_a_figure = cell.text.isdigit() or is_a_range(cell)
            is_chance = kind is Kind.PERIOD and is_a_figure and not cell.is_bold
            if kind in {expected, Kind.AMOUNT}:
                score += 1
            elif not is_chance or _counts_on(row):
                score -= 1
    return score


def _counts_on(row: Row) -> bool:
    """Whether it has years or ranges that follow each other as those of a header do."""
    ranges = [list(map(int, re.findall(r"\d+", c.text))) for c in row[1:] if is_a_range(c)]
    if len(ranges) > 1 and ranges[1][0] - ranges[0][-1] in {0, 1}:
        return True
    years = [int(c.text) for c in row if c.text.isdecimal() and kind_of(c) is Kind.PERIOD]
    return len(years) > 1 and abs(years[1] - years[0]) in {0, 1, 2, 5, 10}


def counts_up(row: Row) -> bool:
    """As sizes or weeks do above their columns."""
    numbers = [int(cell.text) for cell in row[1:] if cell.text.isdecimal() and len(cell.text) < 9]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    return len(numbers) == len(row) - 1 > 2 and len(steps) == 1 and min(steps) > 0
