"""What the blots of ink in a line's strip tell without the engine."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from trio_adapter.local.scans import tolerances
from trio_adapter.local.scans.engine import Pixels


class Letter(NamedTuple):
    """A blot that looks like one. Lengths are in heights of its strip."""

    left: float
    right: float
    has_a_mark: bool  # such as an accent


class _Blot(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    area: float


def without_neighbours(cut: Pixels, margin: int) -> Pixels:
    """The strip within a cut that has a margin above and below it.

    The tail of a "y" in the line above would be read as an accent. Unlike an accent, it comes in
    from beyond the margin.
    """
    ink = _ink_of(cut)
    _, blots = cv2.connectedComponents(ink)
    foreign = np.setdiff1d(blots[[0, -1]], [0, *blots[len(cut) // 2]])
    with_fringes = cv2.dilate(np.isin(blots, foreign).astype(np.uint8), np.ones((3, 3), np.uint8))
    paper = np.uint8(np.median(cut))
    return np.where(with_fringes, paper, cut)[margin : len(cut) - margin]


def letters_in(strip: Pixels) -> Iterator[Letter]:
    _, _, measures, _ = cv2.connectedComponentsWithStats(_ink_of(strip))
    unit = len(strip)
    scaled = measures[1:] / [unit, unit, unit, unit, unit**2]  # The first is the paper.
    blots = [_Blot(*each) for each in scaled.tolist()]
    marks = list(filter(_is_like_a_mark, blots))
    for blot in filter(_is_like_a_letter, blots):
        has_a_mark = any(_stands_at(mark, blot) for mark in marks)
        yield Letter(blot.left, blot.left + blot.width, has_a_mark)


def gaps_between(strip: Pixels, places: list[float]) -> list[float]:
    """The widest stretch of bare paper between each place and the next, in heights of the strip."""
    inked = np.flatnonzero(_ink_of(strip).any(axis=0)) / len(strip)
    gaps, middles = np.diff(inked), (inked[1:] + inked[:-1]) / 2
    ends = np.searchsorted(middles, places)
    return [float(gaps[start:stop].max(initial=0)) for start, stop in pairwise(ends)]


def _is_like_a_letter(blot: _Blot) -> bool:
    is_on_the_line = blot.top < 1 / 2 < blot.top + blot.height
    has_the_size = tolerances.LOWEST_LETTER <= blot.height < tolerances.HIGHEST_LETTER
    is_solid = blot.area > tolerances.FULLEST_LETTER * blot.width * blot.height
    return is_on_the_line and has_the_size and not is_solid


def _is_like_a_mark(blot: _Blot) -> bool:
    is_small = blot.height < tolerances.LOWEST_LETTER and blot.width < tolerances.USUAL_LETTER
    return is_small and blot.area >= tolerances.SMALLEST_MARK**2


def _stands_at(mark: _Blot, letter: _Blot) -> bool:
    """Over or under it."""
    x, y = mark.left + mark.width / 2, mark.top + mark.height / 2
    is_in_line = letter.left < x < letter.left + letter.width
    return is_in_line and not letter.top < y < letter.top + letter.height


def _ink_of(strip: Pixels) -> Pixels:
    """One for ink and zero for paper, also where the letters are light on dark."""
    _, dark = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    return (dark if dark.mean() <= 1 / 2 else 1 - dark).astype(np.uint8)
