"""What a cell holds, which is the best sign of where a table's header and labels are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from trio_adapter.prepare.sheets.model import Cell, Kind, Row

SAMPLE_ROWS = 20

_MARKS = re.compile(r"<sup>.*?</sup>|\[[^]]{1,12}]")  # of footnotes
_PERIOD = re.compile(r"(19|20)\d\d([-/–](\d\d){1,2}([-/]\d\d)?| ?[QMH]\d\d?)?\*?")  # noqa: RUF001
_FIGURE = re.compile(r"(?!\W+000\W*$)\W*\d[\d\W]*")  # but not the unit £'000
_PLACEHOLDER = re.compile(r"\W*|[xX]|n[./]?a\.?|N[./]?A\.?|#[A-Z/0]+[!?]?")


def kind_of(cell: Cell) -> Kind:
    """Numbers are often stored as text, and a year is stored like any other number."""
    if cell.kind is Kind.PERIOD:
        return cell.kind
    text = _MARKS.sub("", cell.text[:100]).strip()
    if _PERIOD.fullmatch(text):
        return Kind.PERIOD
    if cell.kind is Kind.AMOUNT or _FIGURE.fullmatch(text):
        return Kind.AMOUNT
    return Kind.PLACEHOLDER if _PLACEHOLDER.fullmatch(text) else Kind.WORDS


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
            # Among amounts, one may look like a year by chance.
            is_chance = kind is Kind.PERIOD and cell.text.isdigit() and not cell.is_bold
            if kind in {expected, Kind.AMOUNT}:
                score += 1
            elif not is_chance or _counts_on(row):
                score -= 1
    return score


def _counts_on(row: Row) -> bool:
    """Whether it has years that follow each other as those of a header do."""
    years = [int(c.text) for c in row if c.text.isdecimal() and kind_of(c) is Kind.PERIOD]
    return len(years) > 1 and abs(years[1] - years[0]) in {0, 1, 2, 5, 10}
