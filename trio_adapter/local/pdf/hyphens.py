"""Joins wrapped lines. The document's own spelling says whether a hyphen at the end goes."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from trio_adapter.local.pdf import scripts
from trio_adapter.local.pdf.tolerances import (
    FEWEST_SPLITS,
    SHORTEST_PART,
    SHORTEST_WORD,
    TIMES_CHANCE,
)

_SOFT_HYPHEN, _HYPHENS, _DASHES = "\u00ad", "-\u2010", "\u2013\u2014"
_PUNCTUATION = "\"'()[]{}<>.,;:!?*\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
_COMPOUND = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_CUT_ADDRESS = re.compile(r"(://|www\.).*[./_=?&]$")
_REST_OF_ADDRESS = re.compile(r"(?!www\.|\w+://)[a-z\d][\w-]*(/|\.\w)")
_CONJUNCTIONS = {"and", "or", "und", "oder"}  # as in "pre- and post-war"


class _Split(NamedTuple):
    """What stands on both sides of a hyphen at a line's end, in lower case."""

    stem: str
    tail: str
    is_plain: bool  # and so no code, address, double name or part of a longer compound


class Spelling:
    def __init__(self, lines: Iterable[str]) -> None:
        tokens: set[str] = set()
        splits: list[_Split] = []
        last, line_ends, words, compounds = "", 0, 0, 0
        for line in lines:
            in_line = line.lower().replace("\u2010", "-").split()
            words += len(in_line)
            line_ends += len(in_line) > 1
            compounds += len(_COMPOUND.findall(line)) if "-" in line else 0
            if (split := _split_between(last, line)) and split.is_plain:
                splits.append(split)
            tokens.update(in_line[1:] if split else in_line)
            last = line
        self._words = {token.strip(_PUNCTUATION) for token in tokens}
        # Lines also end at the hyphens of compounds, about as often as words have one.
        self._hyphenates = self._are_a_habit(splits, line_ends * compounds / max(words, 1))

    def joined(self, lines: list[str]) -> str:
        ended = (self._ended(line, following) for line, following in pairwise(lines))
        return "".join(ended) + lines[-1]

    def _are_a_habit(self, splits: list[_Split], by_chance: float) -> bool:
        whole = sum(stem + tail in self._words for stem, tail, _ in splits)
        hyphenated = sum(f"{stem}-{tail}" in self._words for stem, tail, _ in splits)
        are_too_many = len(splits) > TIMES_CHANCE * by_chance and whole >= hyphenated
        words = {stem + tail for stem, tail, _ in splits}
        telling = sum(len(word) >= SHORTEST_WORD or word in self._words for word in words)
        return telling >= FEWEST_SPLITS and (are_too_many or 2 * whole > len(splits))

    def _ended(self, line: str, following: str) -> str:
        """The line, with what stands between it and the next."""
        end, split = line[-1], _split_between(line, following)
        if end == _SOFT_HYPHEN or (split and self._is_one_word(*split)):
            return line[:-1]
        if split and split.tail in _CONJUNCTIONS:
            return f"{line} "
        is_attached = end in _HYPHENS + _DASHES and line[-2:-1].strip()
        is_an_address = _REST_OF_ADDRESS.match(following) and _CUT_ADDRESS.search(line.split()[-1])
        is_unspaced = scripts.is_unspaced(end) or scripts.is_unspaced(following[0])
        return line if is_attached or is_an_address or is_unspaced else f"{line} "

    def _is_one_word(self, stem: str, tail: str, is_plain: bool) -> bool:
        if f"{stem}-{tail}" in self._words:
            return False
        has_two_words = stem in self._words and (
            tail in self._words or min(len(stem), len(tail)) >= SHORTEST_PART
        )
        is_a_compound = not is_plain or has_two_words or tail in _CONJUNCTIONS
        return stem + tail in self._words or (self._hyphenates and not is_a_compound)


def _split_between(line: str, following: str) -> _Split | None:
    if not (line[-2:-1].isalpha() and line[-1] in _HYPHENS and following[0].isalpha()):
        return None
    stem = line[:-1].split()[-1].lstrip(_PUNCTUATION)
    tail = following.split()[0].rstrip(_PUNCTUATION)
    letters = re.sub("['\u2019]", "", stem + tail)
    is_plain = letters.isalpha() and letters[1:].islower()
    return _Split(stem.lower(), tail.lower(), is_plain)
