"""A phrase is text with no wide gap in it: a line of a paragraph, or a table's cell."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from trio_adapter.local.scans import legibility, tolerances
from trio_adapter.local.scans.strips import Strip
from trio_adapter.local.scans.words import Word


class Phrase(NamedTuple):
    """In pixels from the sheet's centre and upwards, with the sheet turned so that it is level."""

    text: str
    left: float
    right: float
    middle: float
    size: float  # roughly that of its font
    angle: int  # of the text on the sheet, but for the skew: 0, 90, 180 or 270


def parts_of(
    strip: Strip, words: list[Word], centre: tuple[float, float], angle: float
) -> Iterator[Phrase]:
    """The line, cut at every gap that could be a gutter. `angle` is that of the whole sheet."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    for group in _between_gaps(words):
        start, end = group[0].start * strip.height, group[-1].end * strip.height
        x, y = strip.point_at((start + end) / 2)
        right, up = x - centre[0], centre[1] - y
        along, middle = right * cos + up * sin, up * cos - right * sin
        half, size = (end - start) / 2, tolerances.FONT_SIZE * strip.height
        text, turn = legibility.text_of(group), round(angle / 90) % 4 * 90
        yield Phrase(text, along - half, along + half, middle, size, turn)


def phrases_in(lines: list[list[Phrase]]) -> Iterator[Phrase]:
    """Joins the parts of each line again, unless a gap is too wide or its neighbours share it."""
    starts = [parts[0] for parts in lines]
    for phrase, *rest in lines:
        for part in rest:
            is_far = part.left - phrase.right > tolerances.WIDEST_SPACE * part.size
            if is_far or _starts_a_column(part, starts):
                yield phrase
                phrase = part
            else:
                text, middle = f"{phrase.text} {part.text}", (phrase.middle + part.middle) / 2
                phrase = phrase._replace(text=text, right=part.right, middle=middle)
        yield phrase


def aligned(phrases: list[Phrase]) -> list[Phrase]:
    """Edges that differ by less than the engine's error become one, as a typesetter's are."""
    result: list[Phrase] = []
    for phrase in phrases:
        near, reach = result[-tolerances.NEIGHBOURS :], tolerances.EDGE_ERROR * phrase.size
        left = next((p.left for p in near if abs(p.left - phrase.left) < reach), phrase.left)
        right = next((p.right for p in near if abs(p.right - phrase.right) < reach), phrase.right)
        result.append(phrase._replace(left=left, right=right) if left < right else phrase)
    return result


def _starts_a_column(part: Phrase, starts: list[Phrase]) -> bool:
    in_line = sum(
        abs(start.left - part.left) < tolerances.EDGE_ERROR * part.size
        and abs(start.middle - part.middle) < tolerances.NEAR_LINES * part.size
        for start in starts
    )
    return in_line >= tolerances.FEWEST_LINES


def _between_gaps(words: list[Word]) -> Iterator[list[Word]]:
    group = words[:1]
    for last, word in pairwise(words):
        if word.start - last.end > tolerances.NARROWEST_GUTTER * tolerances.FONT_SIZE:
            yield group
            group = []
        group.append(word)
    yield group
