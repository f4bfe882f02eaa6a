"""Whether a space belongs between two pieces of text that Docling gives with none between them."""

import re
from unicodedata import category, east_asian_width

from trio_adapter.bundle.recovery.document import Node, tag_of

LOOK_BACK = 2  # characters of the earlier text that can matter
_QUOTES = "\"'\u2018\u2019\u201c\u201d\u00ab\u00bb\u2039\u203a"  # Languages differ on which open.
_STOPS = ".,;:!?%\u2030\u2026\u3001\u3002\uff01\uff05\uff0c\uff1a\uff1b\uff1f"
_POSSESSIVE = re.compile(r"['\u2019]s\b")


def belong_together(before: Node, ending: str, piece: Node, text: str, did_touch: bool) -> bool:
    """`did_touch` says that nothing, not even the end of a line, can have stood between them."""
    if ending[-1].isspace() or text[0].isspace():
        return False
    if _is_set_off(before) or _is_set_off(piece):
        return True
    # What replaces struck-out text does not continue it.
    if did_touch and is_struck(before) == is_struck(piece):
        return True
    return _ends_in_an_opening(ending) or _starts_with_a_closing(text)


def is_struck(piece: Node) -> bool:
    return bool((piece.item.get("formatting") or {}).get("strikethrough"))


def _is_set_off(piece: Node) -> bool:
    """It is written between marks, which keep it out of its neighbours' words."""
    return piece.label == "formula" or bool(tag_of(piece.item))


def _ends_in_an_opening(text: str) -> bool:
    earlier, last = text[-LOOK_BACK:-1] or " ", text[-1]
    if last in _QUOTES:
        return earlier.isspace() or category(earlier) == "Ps" or _is_wide(earlier)
    return category(last) == "Ps" or (category(last) == "Sc" and not earlier.isdigit())


def _starts_with_a_closing(text: str) -> bool:
    """Not if a word follows the marks at once: ".12" after "450" would make one number."""
    if _POSSESSIVE.match(text):
        return True
    for position, mark in enumerate(text):
        if mark not in _STOPS and mark not in _QUOTES and category(mark) != "Pe":
            # Chinese and Japanese put no space after their punctuation.
            needs_no_space = _is_wide(text[position - 1]) and not mark.isdigit()
            return position > 0 and (not mark.isalnum() or needs_no_space)
    return True


def _is_wide(mark: str) -> bool:
    return east_asian_width(mark) in {"W", "F"}
