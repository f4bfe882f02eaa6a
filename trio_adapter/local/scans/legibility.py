"""Decides whether a line, and a whole sheet, is read well enough to give any text.

Where many words are doubted, some of the others are false too, and nothing tells which.
"""

from collections import Counter
from collections.abc import Iterable

from trio_adapter.local.scans import tolerances
from trio_adapter.local.scans.words import Word

OMISSION = "[\u2026]"  # It stands for doubted words, so that the rest does not seem whole.


def share_read(words: list[Word]) -> float:
    return _length(word for word in words if word.is_read) / _length(words) if words else 0


def sureness(words: list[Word]) -> float:
    return sum(word.certainty * word.length for word in words) / _length(words) if words else 0


def is_a_legible_line(words: list[Word]) -> bool:
    return share_read(words) >= tolerances.LEAST_OF_A_LINE


def is_a_legible_sheet(lines: list[list[Word]]) -> bool:
    everything = [word for line in lines for word in line]
    kept = [word for line in filter(is_a_legible_line, lines) for word in line]
    if not _is_like_text(text_of(kept)):
        return False
    # The figures of a Russian table are read, but say nothing without their labels.
    labels = [word for word in everything if not _is_a_number(word)]
    hesitant = [word for word in kept if word.certainty < tolerances.FULL_CERTAINTY]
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


def _is_a_number(word: Word) -> bool:
    return word.is_read and not any(map(str.isalpha, word.text))


def _length(words: Iterable[Word]) -> float:
    return sum(word.length for word in words)
