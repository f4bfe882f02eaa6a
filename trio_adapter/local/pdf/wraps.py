"""Tells whether a line ended only because the next word did not fit.

The lines of a list, an address or a program also stand under each other. So it takes a line that
is full, and words that run on.
"""

import re
from enum import Enum, auto

from trio_adapter.local.pdf import scripts
from trio_adapter.local.pdf.model import Piece
from trio_adapter.local.pdf.tolerances import (
    FULL,
    SAME_SIZE,
    SHORTEST_CASELESS_PROSE,
    SHORTEST_PROSE,
    WIDEST_CELL_PITCH,
    WIDEST_PITCH,
)

_LIST_MARKER = re.compile(
    r"[\u2022\u2023\u2043\u00b7\u30fb\u2460-\u2473\u25a0-\u27bf\ue000-\uf8ff\ufffd]"
    r"|([-*+\u2013o]|\[\w{1,12}\]|\(?(\d{1,3}|[a-z]|[ivx]{1,4})\)|(\d{1,3}|[a-z]|[ivx]{1,4})\.)\s"
    r"|\d{1,3}\u3001|\uff08\w{1,2}\uff09"
)
_LEADER = re.compile(r"([._\u00b7\u2026] ?){4}\s*\w*$")  # as in a table of contents, or a form
_CODE = re.compile(r"[{}]$|\w\([^(]*\)[;:]?$|^\S+ [-+:]?= |^(#|//|/\*|\$ |>>> |<\w)")
_LABEL = re.compile(r"[^\s:]+( [^\s:]+)?: ")
_GRADE = re.compile(r"([A-DO]{1,3}|\d)-")
_DEBIT = re.compile(r"(^[\d.,]+|\d[.,]\d\d)-$")
_SPLIT_WORD = re.compile("\\w[-\u2010\u00ad]$")


class Sign(Enum):
    """What the words on both sides of a line's end say."""

    ENDS = auto()
    UNCLEAR = auto()
    RUNS_ON = auto()
    SPLITS_A_WORD = auto()


def sign_between(line: str, following: str) -> Sign:
    if starts_a_list_item(following) or _LEADER.search(line[-24:]) or _are_alike(line, following):
        return Sign.ENDS
    if _SPLIT_WORD.search(line[-2:]):
        return Sign.ENDS if _ends_in_a_minus(line, following) else Sign.SPLITS_A_WORD
    if not is_prose(line) or _CODE.search(line):
        return Sign.ENDS
    if scripts.ends_a_sentence(line) or _LABEL.match(following):
        return Sign.UNCLEAR
    opening = following.lstrip("([\"'\u201c\u2018\u201e\u00ab")[:1]
    if opening.islower() or line.endswith(","):
        return Sign.RUNS_ON
    if opening.isalpha() and not opening.isupper():
        long = [scripts.columns_of(each) >= SHORTEST_CASELESS_PROSE for each in (line, following)]
        if long[0] and (long[1] or scripts.ends_a_sentence(following)):
            return Sign.RUNS_ON
    return Sign.UNCLEAR


def runs_on(line: Piece, following: Piece) -> bool:
    """Whether both the words and the widths say that the line has wrapped."""
    return (
        stands_under(following, line)
        and sign_between(line.text, following.text) in {Sign.RUNS_ON, Sign.SPLITS_A_WORD}
        and needs(line, following) >= FULL * following.box.width
    )


def wraps_in_a_cell(line: Piece, following: Piece) -> bool:
    """A cell's lines are too short to be known as prose, but they stand close."""
    is_close = line.box.middle - following.box.middle < WIDEST_CELL_PITCH * line.box.height
    is_under = is_close and line.box.is_over(following.box)
    return is_under and (starts_small(following.text) or runs_on(line, following))


def starts_small(text: str) -> bool:
    return text[0].islower() and not starts_a_list_item(text)


def mostly(facts: list[bool]) -> bool:
    return 2 * sum(facts) > len(facts)


def starts_a_list_item(text: str) -> bool:
    return bool(_LIST_MARKER.match(text))


def is_prose(text: str) -> bool:
    return scripts.columns_of(text) >= SHORTEST_PROSE and 2 * scripts.letters_in(text) > len(text)


def stands_under(piece: Piece, above: Piece) -> bool:
    pitch = above.box.middle - piece.box.middle
    return pitch < WIDEST_PITCH * min(piece.size, above.size) and above.box.is_over(piece.box)


def have_one_size(first: Piece, second: Piece) -> bool:
    return max(first.size, second.size) < SAME_SIZE * min(first.size, second.size)


def needs(line: Piece, following: Piece) -> float:
    """The width of the line, had the next word been put on it."""
    text = following.text
    word = 2 if scripts.is_unspaced(text[0]) else len(text.partition(" ")[0]) + 1
    return line.box.width + word * following.box.width / scripts.columns_of(text)


def _ends_in_a_minus(line: str, following: str) -> bool:
    """That of a grade, of a blood group, or of an amount as ledgers print it."""
    is_a_grade = following[0].isupper() and _GRADE.fullmatch(line.split()[-1])
    return bool(is_a_grade or (_DEBIT.search(line[-24:]) and not following[0].islower()))


def _are_alike(line: str, following: str) -> bool:
    """The entries of a form, a price list or a log start or end in the same way."""
    if (_LABEL.match(line) and _LABEL.match(following)) or (line[-1] + following[-1]).isdigit():
        return True
    first, second = line.partition(" ")[0], following.partition(" ")[0]
    return (
        not first.isalpha()
        and not first.isdigit()
        and re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)
    )
