"""Two cases, besides tables, in which text is not read in the order in which it is drawn."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Line, Piece
from trio_adapter.local.pdf.tolerances import FEWEST_ROWS, FULL, MOST_PROSE
from trio_adapter.local.pdf.wraps import Sign


class _Levels:
    """Finds a line by its height."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = sorted(lines, key=lambda line: line[0].box.middle)

    def line_of(self, piece: Piece) -> Line | None:
        """The nearest that is level with the piece and begins to its left, or else to its right."""
        box = piece.box
        at = bisect_left(self._lines, box.middle, key=lambda line: line[0].box.middle)
        level = [n for n in self._lines[max(at - 4, 0) : at + 4] if n[0].box.is_level_with(box)]
        level.sort(key=lambda line: line[0].box.left)
        before = [line for line in level if line[0].box.right <= box.left]
        return before[-1] if before else next(iter(level), None)


def fields_by_labels(lines: list[Line]) -> list[Line]:
    """The values in a form's fields come after all else on the page."""
    printed = [line for line in lines if not line[0].is_a_field]
    if len(printed) == len(lines):
        return lines
    labels, unlabelled = _Levels(printed), []
    for field in (piece for line in lines if line[0].is_a_field for piece in line):
        if label := labels.line_of(field):
            label.insert(sum(each.box.left < field.box.left for each in label), field)
        else:
            unlabelled.append([field])
    return printed + unlabelled


def prose_by_columns(lines: list[Line]) -> Iterator[Line]:
    """Columns of prose may be drawn line by line, across the gutter."""
    for width, group in groupby(lines, len):
        run = list(group)
        columns = list(zip(*run, strict=True)) if width > 1 and len(run) >= FEWEST_ROWS else []
        if columns and all(_is_prose(list(column)) for column in columns):
            yield from ([piece] for column in columns for piece in column)
        else:
            yield from run


def _is_prose(column: list[Piece]) -> bool:
    """Its lines are full, and its sentences take no notice of them."""
    if not scripts.has_a_full_stop(" ".join(piece.text for piece in column)):
        return False
    width = max(piece.box.width for piece in column)
    signs = [
        wraps.sign_between(line.text, following.text)
        if wraps.stands_under(following, line) and wraps.needs(line, following) > FULL * width
        else Sign.ENDS
        for line, following in pairwise(column)
    ]
    running_on = signs.count(Sign.RUNS_ON) + signs.count(Sign.SPLITS_A_WORD)
    seldom_ends = wraps.mostly([sign is not Sign.ENDS for sign in signs])
    return seldom_ends and running_on / len(signs) > MOST_PROSE
