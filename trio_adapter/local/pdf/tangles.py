"""Finds the tables whose cells are not drawn row by row.

Columns of text also stand side by side, and are drawn one after the other. So it takes evidence
of a table: rules, figures, labels, many columns, or an order in which no text would be drawn.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, chain, groupby, pairwise
from statistics import median

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.gutters import Gutter, Pair, Rules, gutters_of, levels_of
from trio_adapter.local.pdf.model import Box, Line, Piece, around, box_of
from trio_adapter.local.pdf.tolerances import (
    FEWEST_ALIGNED,
    FEWEST_CLOSE_ROWS,
    FEWEST_ROWS,
    MOST_PROSE,
    MOST_STEPS_UP,
    PADDED_PITCH,
    SAME_BASELINE,
)

_INDEX_ENTRY = re.compile(r"[,.] \d+$")


class Finder:
    def __init__(self, lines: list[Line], rules: Rules) -> None:
        self._rules = rules
        self._pieces = [piece for line in lines for piece in line if piece.box.angle == rules.angle]
        self._turn = {piece: turn for turn, piece in enumerate(self._pieces)}
        self._line_of = {piece: line for line in lines for piece in line}
        levels = levels_of(self._pieces)
        self._level_of = {piece: level for level in levels for piece in level}
        self._gutters = list(gutters_of(levels))

    def tables(self) -> list[Box]:
        boxes: list[Box] = []
        for pairs in filter(None, chain.from_iterable(map(self._tables_along, self._gutters))):
            box = box_of(each for pair in pairs for piece in pair for each in self._line_of[piece])
            while met := [other for other in boxes if other.meets(box)]:
                boxes = [other for other in boxes if other not in met]
                box = around([box, *met])
            boxes.append(box)
        return boxes

    def _tables_along(self, gutter: Gutter) -> Iterator[list[Pair]]:
        pairs = gutter.nearest_pairs()
        for tangle in self._tangles(pairs):
            if self._has_rows(tangle):
                yield tangle
            elif sum(map(_is_aligned, tangle)) < FEWEST_ALIGNED * len(tangle):
                continue
            elif self._is_ruled(tangle, (gutter.start + gutter.end) / 2):
                yield tangle
            elif sum(map(self._has_prose, tangle)) > MOST_PROSE * len(tangle):
                continue
            elif self._is_scattered(tangle):
                yield self._as_cells(pairs)
            elif self._reads_as_a_table(tangle):
                yield self._as_cells(tangle)

    def _as_cells(self, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if _is_aligned(pair) and not self._has_prose(pair)]

    def _tangles(self, pairs: list[Pair]) -> Iterator[list[Pair]]:
        """The runs of pairs in which one is begun before those above it are done."""
        turns = [[self._turn[piece] for piece in pair] for pair in pairs]
        done = accumulate(map(max, turns), max)
        begun = list(accumulate(map(min, reversed(turns)), min))[::-1]
        cuts = [at for at, last in enumerate(done, 1) if at == len(pairs) or last < begun[at]]
        return (pairs[start:stop] for start, stop in pairwise([0, *cuts]) if stop - start > 1)

    def _is_ruled(self, pairs: list[Pair], x: float) -> bool:
        boxes = [pair.left.box for pair in pairs]
        return wraps.mostly([self._rules.part(upper, lower, x) for upper, lower in pairwise(boxes)])

    def _has_rows(self, pairs: list[Pair]) -> bool:
        """Spreadsheets draw their rows in one go, but for the cells that wrap, which come last."""

        def is_spanned(pair: Pair) -> bool:
            boxes = (box_of(self._line_of[piece]) for piece in pair)
            return any(all(box.gap_to(piece.box) < 0 for piece in pair) for box in boxes)

        return wraps.mostly(list(map(is_spanned, pairs)))

    def _is_scattered(self, pairs: list[Pair]) -> bool:
        sides = zip(*pairs, strict=True)
        steps = [self._turn[b] - self._turn[a] for side in sides for a, b in pairwise(side)]
        return sum(step < 0 for step in steps) > MOST_STEPS_UP * len(steps)

    def _reads_as_a_table(self, pairs: list[Pair]) -> bool:
        # In lines with empty cells, the neighbours may be of columns that are far apart.
        full = sorted(len(self._level_of[pair.left]) for pair in pairs)[-FEWEST_ROWS:][0]
        pairs = [pair for pair in pairs if len(self._level_of[pair.left]) >= full]
        if wraps.mostly([self._starts_a_row(pair.right) for pair in pairs]):
            return False
        has_labels = wraps.mostly([pair.left.text.endswith(":") for pair in pairs])
        has_figures = wraps.mostly([scripts.is_a_figure(pair.right.text) for pair in pairs])
        return has_labels or has_figures or self._has_many_columns(pairs)

    def _starts_a_row(self, piece: Piece) -> bool:
        """Of another table beside this one, where it is drawn in one go with a label of its own."""
        line = self._line_of[piece]
        return len(line) > 1 and not all(scripts.is_a_figure(each.text) for each in line[:2])

    def _has_many_columns(self, pairs: list[Pair]) -> bool:
        """Lists, addresses and the entries of an index also stand three abreast."""
        rows = [self._level_of[pair.left] for pair in pairs]
        sides = zip(*pairs, strict=True)
        if (
            not wraps.mostly([len(row) > 2 for row in rows])
            or not all(self._is_drawn_straight_down(side[0], side[-1]) for side in sides)
            or wraps.mostly([_is_an_entry(piece.text) for pair in pairs for piece in pair])
        ):
            return False
        if wraps.mostly([any(scripts.is_a_figure(p.text) for p in row[1:]) for row in rows]):
            return True
        lefts = [pair.left for pair in pairs]
        pitch = median((a.box.middle - b.box.middle) / a.box.height for a, b in pairwise(lefts))
        return len(pairs) >= (FEWEST_ROWS if pitch > PADDED_PITCH else FEWEST_CLOSE_ROWS)

    def _is_drawn_straight_down(self, first: Piece, last: Piece) -> bool:
        steps = pairwise(self._pieces[self._turn[first] : self._turn[last] + 1])
        return all(upper.box.middle > lower.box.top for upper, lower in steps)

    def _has_prose(self, pair: Pair) -> bool:
        return not self._prose.isdisjoint(pair)

    @cached_property
    def _prose(self) -> set[Piece]:
        """Not the first lines of paragraphs, as those may be cells."""
        prose: set[Piece] = set()
        steps = pairwise(self._pieces)
        for is_a_stack, group in groupby(steps, lambda step: wraps.stands_under(step[1], step[0])):
            stack = list(group)
            if is_a_stack and any(scripts.has_a_full_stop(lower.text) for _, lower in stack):
                prose.update(lower for upper, lower in stack if wraps.runs_on(upper, lower))
        return prose


def _is_aligned(pair: Pair) -> bool:
    """Cells share a baseline. The lines of two columns mostly just overlap."""
    return abs(pair.left.box.bottom - pair.right.box.bottom) < SAME_BASELINE * pair.left.size


def _is_an_entry(text: str) -> bool:
    return wraps.starts_a_list_item(text) or bool(_INDEX_ENTRY.search(text))
