"""Decides whether a line, and a whole sheet, is read well enough to give any text.

Where many words are doubted, some of the others are false too, and nothing tells which.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from trio_adapter.local.scans import tolerances
from trio_adapter.local.scans.words import Word

OMISSION = "[\u2026]"  # It stands for doubted words, so that the rest does not seem whole.
# Cyrillic has letters of these shapes, so the engine reads Moscow as "MOCKBA".
_LOOK_ALIKES = frozenset("ABCEHKMOPTXYacekopxy")
_LONG_WORD = re.compile(r"[^\W\d]{3}")


def share_read(words: list[Word]) -> float:
    return _length(word for word in words if word.is_read) / _length(words) if words else 0


def sureness(words: list[Word]) -> float:
    return sum(word.certainty * word.length for word in words) / _length(words) if words else 0


def without_stray_chinese(lines: list[list[Word]]) -> list[list[Word]]:
    """The engine reads a star, a tick box or a rule as Chinese. Real Chinese comes in runs."""
    pairs = (pair for line in lines for pair in pairwise(line))
    if any(a.is_chinese and b.is_chinese and a.text != b.text for a, b in pairs):
        return lines
    return [[word.doubted() if word.is_chinese else word for word in line] for line in lines]


def is_a_legible_line(words: list[Word]) -> bool:
    return share_read(words) >= tolerances.LEAST_OF_A_LINE


def believed(words: list[Word]) -> list[Word]:
    """An illegible line or cell keeps its place, or those around it would close up."""
    if is_a_legible_line(words):
        return words
    is_a_speck = sum(len(word.text) for word in words) <= tolerances.LONGEST_SPECK
    return [] if is_a_speck else [word.doubted() for word in words]


def is_a_legible_sheet(lines: list[list[Word]]) -> bool:
    everything = [word for line in lines for word in line]
    kept = [word for line in filter(is_a_legible_line, lines) for word in line]
    if not _is_like_text(text_of(kept)) or _is_like_cyrillic(kept):
        return False
    # The figures of a Russian table are read, but say nothing without their labels.
    labels = [word for word in everything if not _fits_any_script(word)]
    hesitant = list(filter(_is_hesitant, kept))
    return (
        share_read(everything) >= tolerances.LEAST_OF_A_SHEET
        and (not labels or share_read(labels) >= tolerances.LEAST_OF_THE_LABELS)
        and len(hesitant) <= max(tolerances.MOST_HESITATION * len(kept), tolerances.FEW_WORDS)
    )


def text_of(words: list[Word]) -> str:
    text = ""
    for word in words:
        if word.is_read or not text.endswith(OMISSION):
            text += " " * word.follows_a_space + (word.text if word.is_read else OMISSION)
    return text.strip()


def _is_like_text(text: str) -> bool:
    counts = Counter(filter(str.isalnum, text))
    if counts.total() < tolerances.FEWEST_CHARACTERS:
        return False
    return max(counts.values()) <= tolerances.MOST_OF_ONE_CHARACTER * counts.total()


def _is_like_cyrillic(words: list[Word]) -> bool:
    """A receipt in capitals may have no letter that the engine misses."""
    long = {word.text for word in words if word.is_read and _LONG_WORD.search(word.text)}
    long |= {word.text for word in words if word.is_chinese}
    alike = sum(map(_looks_alike, long))
    return alike >= tolerances.FEWEST_LOOK_ALIKES and 2 * alike > len(long)


def _looks_alike(text: str) -> bool:
    return _LOOK_ALIKES.issuperset(each for each in text if each.isalpha())


def _fits_any_script(word: Word) -> bool:
    return word.is_read and _looks_alike(word.text)


def _is_hesitant(word: Word) -> bool:
    """The engine knows many kinds of box and bullet, and is never sure which one it sees."""
    is_a_sign = len(word.text) == 1 and not word.text.isalnum()
    return word.certainty < tolerances.FULL_CERTAINTY and not is_a_sign


def _length(words: Iterable[Word]) -> float:
    return sum(word.length for word in words)
