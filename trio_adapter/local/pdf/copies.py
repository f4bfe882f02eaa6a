"""A shadow, and bold that a font lacks, are the same text again, a little to the side."""

import re
from dataclasses import replace

from trio_adapter.local.pdf.model import Box
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.tolerances import FURTHEST_COPY

_REPEATED = re.compile(r"(.)\1+")
_WORD = re.compile(r"\S+")


def drop(runs: list[Run]) -> None:
    for run in runs:
        _drop_within(run)
    # By height, so that each is compared with those on its own line only.
    ordered = sorted(runs, key=lambda run: (run.box.angle, run.box.middle))
    for at, run in enumerate(ordered):
        for other in map(ordered.__getitem__, range(at + 1, len(ordered))):
            if not run.box.is_level_with(other.box):
                break
            if run.box.gap_to(other.box) < 0:
                _drop_overlap(*sorted([run, other], key=lambda each: each.box.left))
                _drop_scattered(*sorted([run, other], key=lambda each: len(each.letters)))


def _drop_within(run: Run) -> None:
    """For text that is drawn again glyph by glyph."""
    for repeated in _REPEATED.finditer(run.letters if run.is_exact else ""):
        for at in range(repeated.start() + 1, repeated.end()):
            first, second = run.glyphs[at - 1], run.glyphs[at]
            is_beside = not run.box.angle and second.r_x0 > (first.r_x0 + first.r_x1) / 2
            is_a_ligature = first is second
            if not (is_beside or is_a_ligature) and _is_a_copy(run.box_of(at), run.box_of(at - 1)):
                run.edits[at] = ""
            elif at - 1 not in run.edits:  # Then none of them is a copy, as in a line of dots.
                break


def _drop_overlap(left: Run, right: Run) -> None:
    """For a word or a line that is drawn again. Either run may go on beyond the other."""
    for start in (at for at, letter in enumerate(left.letters) if letter == right.letters[0]):
        shared = left.letters[start : start + len(right.letters)]
        is_left_out = left.edits.get(start) == ""
        if is_left_out or not right.letters.startswith(shared):
            continue
        if _is_a_copy(right.box_of(0), left.box_of(start), len(shared)):
            _hand_over(right, range(len(shared)), left, start)
            if len(shared) < len(right.letters):
                right.box = replace(right.box, left=right.box_of(len(shared)).left)
            return


def _hand_over(copy: Run, letters: range, kept: Run, start: int) -> None:
    """A letter that is covered in one of the two is still seen in the other."""
    for place, at in enumerate(letters, start):
        if at not in copy.edits:
            kept.edits.pop(place, None)
        copy.edits[at] = ""


def _drop_scattered(short: Run, long: Run) -> None:
    """For some words of a line that are drawn again, of which the parser makes one run."""

    def is_in_the_long(word: range) -> bool:
        places = re.finditer(re.escape(short.letters[word.start : word.stop]), long.letters)
        shown = (
            each.start() for each in places if long.edits.keys().isdisjoint(range(*each.span()))
        )
        return any(_is_a_copy(short.box_of(word.start), long.box_of(at), len(word)) for at in shown)

    can_tell = short.is_exact and long.is_exact and " " in short.text
    if can_tell and all(map(is_in_the_long, short.words(_WORD))):
        short.edits.update(dict.fromkeys(range(len(short.letters)), ""))


def _is_a_copy(box: Box, first: Box, letters: int = 1) -> bool:
    """By the first of so many letters."""
    reach = FURTHEST_COPY * box.height
    # The second l of "ll" is as near as that, but does not cover the first.
    sideways = min(reach, letters * box.width / 2)
    return abs(box.left - first.left) < sideways and abs(box.bottom - first.bottom) <= reach
