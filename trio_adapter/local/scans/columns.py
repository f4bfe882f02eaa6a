"""Puts a sheet's phrases in the order in which a typesetter would have drawn them.

That is row by row, but for prose in columns, which is cut at the gutter first.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from trio_adapter.local.scans import tolerances
from trio_adapter.local.scans.phrases import Phrase

_FULL_STOP = re.compile("[.!?](?!\\S)|\u3002")

Band = list[Phrase]  # all that lies between two heights, from the top


def in_order(phrases: list[Phrase]) -> list[Phrase]:
    phrases = sorted(phrases, key=lambda phrase: -phrase.middle)
    choices = [(band, x) for x in _gutters(phrases) for band in _bands_parted_at(x, phrases)]
    if not choices:
        return [phrase for row in _rows(phrases) for phrase in sorted(row, key=lambda p: p.left)]
    band, gutter = max(choices, key=lambda choice: len(choice[0]))
    first = phrases.index(band[0])
    parts = [phrases[:first], *_sides(band, gutter), phrases[first + len(band) :]]
    return [phrase for part in parts for phrase in in_order(part)]


def _gutters(phrases: list[Phrase]) -> set[float]:
    """Where one may be: just before a long line."""
    return {
        round(phrase.left - tolerances.NARROWEST_GUTTER / 2 * phrase.size)
        for phrase in phrases
        if _is_long(phrase)
    }


def _bands_parted_at(gutter: float, phrases: list[Phrase]) -> Iterator[Band]:
    """Without a title above the columns or a table below them, though these spare the gutter."""
    for crosses, run in groupby(phrases, lambda phrase: phrase.left < gutter < phrase.right):
        if not crosses:
            sections = list(_sections(list(run)))
            prose = [at for at, each in enumerate(sections) if _are_columns(*_sides(each, gutter))]
            if prose:
                yield [phrase for each in sections[prose[0] : prose[-1] + 1] for phrase in each]


def _sections(band: Band) -> Iterator[Band]:
    section = band[:1]
    for last, phrase in pairwise(band):
        if last.middle - phrase.middle > tolerances.WIDEST_PITCH * min(last.size, phrase.size):
            yield section
            section = []
        section.append(phrase)
    yield section


def _sides(band: Band, gutter: float) -> tuple[Band, Band]:
    return [p for p in band if p.left < gutter], [p for p in band if p.left >= gutter]


def _are_columns(left: Band, right: Band) -> bool:
    has_sentences = any(_FULL_STOP.search(phrase.text) for phrase in left + right)
    return has_sentences and _is_prose(left) and _is_prose(right)


def _is_prose(side: Band) -> bool:
    long = list(filter(_is_long, side))
    running_on = [phrase for phrase in side if _may_run_on(phrase.text[0])]
    return len(long) >= max(tolerances.FEWEST_LINES, len(side) / 2) and len(
        running_on
    ) >= tolerances.LEAST_RUNNING_ON * len(side)


def _is_long(phrase: Phrase) -> bool:
    has_words = 2 * sum(map(str.isalpha, phrase.text)) > len(phrase.text)
    return has_words and phrase.right - phrase.left >= tolerances.SHORTEST_PROSE * phrase.size


def _may_run_on(first: str) -> bool:
    """A small letter, or one of a script that has no capitals."""
    return unicodedata.category(first) in {"Ll", "Lo"}


def _rows(band: Band) -> Iterator[Band]:
    row: Band = []
    for phrase in band:
        if row and row[-1].middle - phrase.middle > min(row[-1].size, phrase.size) / 2:
            yield row
            row = []
        row.append(phrase)
    yield row
