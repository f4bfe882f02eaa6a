"""Makes words of the characters in a strip, and tells which of them can be believed.

The engine's certainty is not enough. It passes over letters that it does not know, and is then
quite sure of the rest. So ink that no character accounts for counts as a letter that was not read.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from trio_adapter.local.scans import ink, spaces, tolerances
from trio_adapter.local.scans.engine import Character, Pixels

_UNREAD = "\ufffd"
_DOTTED = "ij!?;"
_VIETNAMESE = "\u01a0\u01a1\u01af\u01b0"  # O and U with a horn
_LETTER_OR_DIGIT = re.compile(r"\d[OoIl]|[OoIl]\d")  # as in "386.9o"


class Word(NamedTuple):
    text: str
    certainty: float
    start: float  # along its strip, in heights of the strip
    end: float
    follows_a_space: bool

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def is_read(self) -> bool:
        is_ambiguous = _LETTER_OR_DIGIT.search(self.text)
        least = tolerances.FULL_CERTAINTY if is_ambiguous else tolerances.LEAST_CERTAINTY
        return self.certainty >= least

    @property
    def is_chinese(self) -> bool:
        """Or Japanese."""
        return self.text.isalpha() and unicodedata.east_asian_width(self.text[0]) == "W"

    def doubted(self) -> "Word":
        return self._replace(certainty=0)


class _Run(NamedTuple):
    characters: list[Character]
    follows_a_space: bool


def words_in(strip: Pixels, characters: list[Character]) -> list[Word]:
    """In Chinese and Japanese, each character counts as one."""
    letters = list(ink.letters_in(strip))
    everything = sorted([*characters, *_unread(letters, characters)], key=lambda each: each.place)
    runs = _runs(spaces.before_each(strip, everything))
    steps = [step for run in runs for step in _steps(run.characters)]
    usual_step = median(steps or [tolerances.USUAL_LETTER])
    return [_word(run, _lacks_a_letter(run.characters, letters, usual_step)) for run in runs]


def _runs(printed: list[tuple[Character, bool]]) -> list[_Run]:
    runs: list[_Run] = []
    for character, follows_a_space in printed:
        if follows_a_space or character.is_wide or runs[-1].characters[-1].is_wide:
            runs.append(_Run([], follows_a_space))
        runs[-1].characters.append(character)
    return runs


def _word(run: _Run, lacks_a_letter: bool) -> Word:
    first, last = run.characters[0], run.characters[-1]
    text = "".join(character.text for character in run.characters)
    certainty = 0 if lacks_a_letter else min(map(_certainty_of, run.characters))
    start, end = first.place - _half(first), last.place + _half(last)
    return Word(text, certainty, start, end, run.follows_a_space)


def _unread(letters: list[ink.Letter], characters: list[Character]) -> Iterator[Character]:
    printed = [character for character in characters if not character.text.isspace()]
    for letter in letters:
        if not any(_accounts_for(character, letter) for character in printed):
            # Joined letters are one blot, which counts for its whole width.
            places = np.arange(letter.left, letter.right, tolerances.USUAL_LETTER)
            yield from (Character(_UNREAD, 0, float(place)) for place in places)


def _accounts_for(character: Character, letter: ink.Letter) -> bool:
    """Vietnamese loses single vowels, whose neighbours are within the usual reach."""
    is_plain = character.text.isascii() and character.text not in _DOTTED
    is_another = letter.has_a_mark and is_plain
    reach = tolerances.SHORT_REACH if is_another else tolerances.LETTER_REACH
    return letter.left - reach <= character.place <= letter.right + reach


def _lacks_a_letter(word: list[Character], letters: list[ink.Letter], usual_step: float) -> bool:
    """It has room for one more, and more blots than characters. Broken type has only the blots."""
    if max(_steps(word), default=0) < tolerances.STEP_OVER_A_LETTER * usual_step:
        return False
    start, end = word[0].place, word[-1].place
    widths = [right - left for left, right, _ in letters if start < right and left < end]
    return sum(width >= tolerances.NARROWEST_VOWEL for width in widths) > len(word)


def _steps(word: list[Character]) -> list[float]:
    return [following.place - character.place for character, following in pairwise(word)]


def _certainty_of(character: Character) -> float:
    if character.text in _VIETNAMESE:  # The engine knows them only without their marks of tone.
        return 0
    # The engine wavers between the two kinds of "i" in Turkish, however clean the page.
    if character.text in "i\u0131" and character.certainty >= tolerances.LEAST_CERTAINTY:
        return 1
    # One kind of quote or dash for another makes no word false.
    return 1 if unicodedata.category(character.text[0]).startswith("P") else character.certainty


def _half(character: Character) -> float:
    return tolerances.USUAL_LETTER if character.is_wide else tolerances.USUAL_LETTER / 2
