"""Puts a drop cap at the start of its paragraph."""

import re
from collections.abc import Iterator
from dataclasses import replace

from trio_adapter.local.pdf import wraps
from trio_adapter.local.pdf.model import Piece
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.tolerances import FURTHEST_INITIAL, SMALLEST_INITIAL

_INITIAL = re.compile("[\"'\u2018\u201c\u201e\u00ab\u00bf\u00a1]?[^\\W\\d_]")
_WORD = re.compile(r"[^\W\d_]+")
# How an English word can start. What follows the A of "After" or the I of "In" does not fit.
_ENGLISH_START = re.compile(
    r"([^aeiou]|[bcfgps]l|[bcdfgptw]r|[cgprstw]h|s[ckmnptw]|s[cpt]r|s[ch]h|[st]hr|spl|sq|[dt]w|kn)?"
    r"[aeiouy]"
)
# The rest of these does fit, and yet is no word.
_COMMON_WORDS = {"about", "above", "among", "another", "any", "anyone", "are", "america", "imagine"}


def split_off(runs: list[Run]) -> Iterator[Run]:
    """The parser makes one line of an initial and its text, if they are in the same font."""
    for run in runs:
        initial = _INITIAL.match(run.letters) if run.is_exact else None
        at = initial.end() if initial and initial[0].isupper() else 0
        if 0 < at < len(run.letters) and _is_far_larger(run, at):
            yield run.part(range(at))
            yield run.part(range(at, len(run.letters)))
        else:
            yield run


def joined(cells: list[Piece]) -> list[Piece]:
    taken = set()
    for initial in cells:
        if _INITIAL.fullmatch(initial.text) and initial.text.isupper():
            beside = [cell for cell in cells if _stands_beside(cell, initial)]
            first = max(beside, key=lambda cell: cell.box.top, default=None)
            if first and _goes_on_from(first.text, initial.text[-1]):
                space = " " if _is_a_word(initial.text[-1], first.text, cells) else ""
                first.text = initial.text + space + first.text
                for cell in beside:  # or they would look indented, or too short to have wrapped
                    cell.box = replace(cell.box, left=initial.box.left)
                taken.add(initial)
    return [cell for cell in cells if cell not in taken]


def _is_far_larger(run: Run, at: int) -> bool:
    return run.box_of(at - 1).height > SMALLEST_INITIAL * run.box_of(at).height


def _stands_beside(cell: Piece, initial: Piece) -> bool:
    box, large = cell.box, initial.box
    # Where the text's box is too low for its size, so is the initial's.
    top = large.bottom + large.height * cell.size / (box.height or cell.size or 1)
    is_near = large.bottom < box.middle < top and box.left > large.centre[0]
    return (
        is_near
        and box.angle == large.angle
        and box.left - large.right < FURTHEST_INITIAL * cell.size
        and large.height > SMALLEST_INITIAL * box.height
        and wraps.is_prose(cell.text)
    )


def _goes_on_from(text: str, letter: str) -> bool:
    """The entries under a letter of a glossary start with that letter themselves."""
    word = text.split()[0]
    is_an_entry = word[0].upper() == letter or (word.istitle() and letter not in "AI")
    return (word[0].isalpha() or word[0] in "'\u2019") and not is_an_entry


def _is_a_word(letter: str, text: str, cells: list[Piece]) -> bool:
    """An initial that can be a word stays one, unless the text after it plainly cannot."""
    if not (start := _WORD.match(text)):
        return False
    letter, rest = letter.lower(), start[0].lower()
    words = [word for cell in cells for word in _WORD.findall(cell.text.lower())]
    if letter not in "ai" and words.count(letter) < 2:  # The initial itself is one of them.
        return False
    if words.count(rest) > 1 or start[0].istitle():
        return len(rest) > 1
    if letter + rest in words or letter + rest in _COMMON_WORDS:
        return False
    return letter in "ai" and (not rest.isascii() or bool(_ENGLISH_START.match(rest)))
