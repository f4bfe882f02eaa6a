"""Makes paragraphs of the wrapped lines on a page."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Block, Line, Page, Piece, Role, box_of
from trio_adapter.local.pdf.tolerances import (
    FEWEST_ROWS,
    FULL_IF_WORDS_RUN_ON,
    FULL_OTHERWISE,
    SAME_PITCH_IF_WORDS_RUN_ON,
    SAME_PITCH_OTHERWISE,
    USUAL_COLUMN,
    USUAL_PITCH,
)
from trio_adapter.local.pdf.wraps import Sign


class Column(NamedTuple):
    width: float
    pitch: float  # from one line to the next


def wrapped(lines: Iterable[Line], page: Page) -> list[Block]:
    """Every piece ends up in one paragraph, most cells of a table in one of their own."""
    return [
        Block(Role.PARAGRAPH, [(page.number, box_of(pieces))], [pieces])
        for stack in _stacks(lines)
        for pieces in (_paragraphs(stack, page) if stack[1:] else [stack])
    ]


def _stacks(lines: Iterable[Line]) -> Iterator[list[Piece]]:
    """Pieces that are drawn one after the other, and each under the last."""
    stack: list[Piece] = []
    for line in lines:
        for piece in line:
            # A row's first cell may end a wrapped cell, but no line that reaches over the row.
            reaches_over = stack and len(line) > 1 and stack[-1].box.gap_to(line[1].box) < 0
            if stack and (reaches_over or not wraps.stands_under(piece, stack[-1])):
                yield stack
                stack = []
            stack.append(piece)
    if stack:
        yield stack


def _paragraphs(stack: list[Piece], page: Page) -> Iterator[list[Piece]]:
    signs = [wraps.sign_between(first.text, second.text) for first, second in pairwise(stack)]
    shown = [_column_shown(stack, at, sign) for at, sign in enumerate(signs)]
    column = next(filter(None, shown), None)
    paragraph = [stack[0]]
    for at, piece in enumerate(stack[1:]):
        column = shown[at] or column
        if not shown[at] and not (
            signs[at] is Sign.UNCLEAR and _fits_the_column(paragraph, piece, column, page)
        ):
            yield paragraph
            paragraph = []
        paragraph.append(piece)
    yield paragraph


def _column_shown(stack: list[Piece], at: int, sign: Sign) -> Column | None:
    """Where a line has clearly wrapped, it shows the column by which others are judged."""
    line, following = stack[at : at + 2]
    if sign is not Sign.RUNS_ON and sign is not Sign.SPLITS_A_WORD:
        return None
    near = stack[max(at - 2, 0) : at + 3]
    pitches = [first.box.middle - second.box.middle for first, second in pairwise(near)]
    pitch = line.box.middle - following.box.middle
    width = max(each.box.width for each in stack[at : at + 2] + _same_edge(near, line))
    is_full = wraps.needs(line, following) >= FULL_IF_WORDS_RUN_ON * width
    is_close = pitch < SAME_PITCH_IF_WORDS_RUN_ON * sorted(pitches)[len(pitches) // 2]
    if sign is Sign.SPLITS_A_WORD or (is_full and is_close):
        return Column(width, pitch)
    return None


def _same_edge(near: list[Piece], line: Piece) -> list[Piece]:
    """Not those around a quotation, which is narrower on both sides."""
    same = [
        each
        for each in near
        if min(abs(each.box.left - line.box.left), abs(each.box.right - line.box.right)) < line.size
    ]
    # Justified lines show their own column, which may stand under a wider title.
    flush = [each for each in same if abs(each.box.width - line.box.width) < line.size / 2]
    return flush if len(flush) >= FEWEST_ROWS else same


def _fits_the_column(
    paragraph: list[Piece], piece: Piece, column: Column | None, page: Page
) -> bool:
    """For a line that starts with a capital or a digit, as a new paragraph would."""
    line = paragraph[-1]
    if scripts.ends_a_sentence(line.text):
        # An indent starts a paragraph, and the end of a hanging one starts a reference.
        shift = piece.box.left - line.box.left
        if not column or shift > line.size / 2 or (shift < -line.size / 2 and paragraph[1:]):
            return False
    usual = Column(USUAL_COLUMN * page.frame(line.box.angle).width, USUAL_PITCH * line.size)
    width, pitch = column or usual
    return (
        wraps.needs(line, piece) >= FULL_OTHERWISE * max(width, piece.box.width)
        and line.box.middle - piece.box.middle < SAME_PITCH_OTHERWISE * pitch
        and wraps.have_one_size(line, piece)
    )
