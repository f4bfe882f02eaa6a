"""What the letters of a text say about it, in any script."""

import re
import unicodedata
from itertools import filterfalse

# These stand around raised digits until the text is written. They are no letters, unlike a tag's.
RAISED, LOWERED_AGAIN = "\ufffe", "\uffff"
ORDINAL = "(?:st|nd|rd|th)"  # Word raises these unasked, and they mean the same on the line.

# Chinese and Japanese, with their punctuation. Korean has spaces between its words.
_UNSPACED = re.compile(
    "[\u2e80-\u30ff\u31f0-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]"
)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SENTENCE_END = re.compile(
    "[.!?:\u2026\u3002\uff01\uff1f\uff1a\u061f\u06d4\u0964][\"')\\]\u2019\u201d\u00bb\u300d\uff09]*"
    f"({RAISED}.*{LOWERED_AGAIN})?$"
)


def with_tags(text: str) -> str:
    text = re.sub(f"{RAISED}({ORDINAL}){LOWERED_AGAIN}", r"\1", text)
    return text.replace(RAISED, "<sup>").replace(LOWERED_AGAIN, "</sup>")


def columns_of(text: str) -> int:
    """Its length, in letters as wide as Latin ones."""
    return len(text) if text.isascii() else len(text) + len(_UNSPACED.findall(text))


def is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.match(character))


def is_a_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def with_marks_attached(text: str) -> str:
    """In Indic scripts and Thai, the parser takes the step to a raised mark for a space."""
    return re.sub(" (?=([\u0900-\u109f]))", lambda space: "" if is_a_mark(space[1]) else " ", text)


def letters_in(text: str) -> int:
    marks = 0 if text.isascii() else sum(map(is_a_mark, filterfalse(str.isalpha, text)))
    return sum(map(str.isalpha, text)) + marks


def right_to_left_letters_in(text: str) -> int:
    return 0 if text.isascii() else len(_RIGHT_TO_LEFT.findall(text))


def runs_backwards(text: str) -> bool:
    backwards = right_to_left_letters_in(text)
    return backwards > 0 and 2 * backwards >= letters_in(text)


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def has_a_full_stop(text: str) -> bool:
    return bool(re.search("[.!?\u061f\u06d4\u0964](?!\\S)|\u3002", text))


def is_a_figure(text: str) -> bool:
    """Such as 12.50, 40 kg or 2025-03-09."""
    return sum(map(str.isdigit, text)) >= max(letters_in(text), 1)
