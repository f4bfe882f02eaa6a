"""Finds what stands side by side on a page, by position alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from trio_adapter.local.pdf.model import Box, Piece
from trio_adapter.local.pdf.tolerances import WIDEST_ROW_GAP


class Pair(NamedTuple):
    left: Piece
    right: Piece


@dataclass
class Gutter:
    """A strip of paper with neighbours on both sides of it, from the top down."""

    start: float
    end: float
    pairs: list[Pair]

    def nearest_pairs(self) -> list[Pair]:
        """Beside an empty cell, the neighbour is of a column further off."""
        start = median(pair.left.box.left for pair in self.pairs)
        end = median(pair.right.box.right for pair in self.pairs)
        return [
            each for each in self.pairs if each.left.box.right > start and each.right.box.left < end
        ]


class Rules:
    """The level lines on a page, among them the edges of its boxes."""

    def __init__(self, shapes: Sequence[Box], angle: int) -> None:
        self.angle = angle
        boxes = (shape.turned_to(angle) for shape in shapes)
        self._edges = sorted(
            (y, box.left, box.right) for box in boxes for y in (box.bottom, box.top)
        )

    def part(self, upper: Box, lower: Box, x: float) -> bool:
        start = bisect_left(self._edges, (lower.middle,))
        stop = bisect_right(self._edges, (upper.middle,))
        return any(left < x < right for _, left, right in self._edges[start:stop])


def levels_of(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """From the top down, and each from left to right."""
    levels: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda each: -each.box.middle):
        if levels and piece.box.is_level_with(levels[-1][0].box):
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return [sorted(level, key=lambda each: each.box.left) for level in levels]


def gutters_of(levels: list[list[Piece]]) -> Iterator[Gutter]:
    """Each goes down until text crosses it, or until nothing stands on both sides for long."""
    gutters: list[Gutter] = []
    for level in levels:
        going_on = []
        ends = [piece.box.right for piece in level]
        pairs = {at: Pair(*level[at - 1 : at + 1]) for at in range(1, len(level))}
        for gutter in gutters:
            at = bisect_left(ends, gutter.end)  # the first piece that reaches past the gutter
            start = max(gutter.start, ends[at - 1]) if at else gutter.start
            end = min(gutter.end, level[at].box.left) if at < len(level) else gutter.end
            last = gutter.pairs[-1].left
            if start >= end or last.box.bottom - level[0].box.top > WIDEST_ROW_GAP * last.size:
                yield gutter
                continue
            gutter.start, gutter.end = start, end
            if at in pairs:
                gutter.pairs.append(pairs.pop(at))
            going_on.append(gutter)
        new = (Gutter(pair.left.box.right, pair.right.box.left, [pair]) for pair in pairs.values())
        gutters = going_on + [gutter for gutter in new if gutter.start < gutter.end]
    yield from gutters
