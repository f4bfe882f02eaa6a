"""Whether a space belongs between two pieces of text that Docling gives with none between them."""

import re
from unicodedata import category, east_asian_width

from trio_adapter.bundle.recovery.document import Node, tag_of

# Languages differ on which of these open, so that is told from their place.
_DOUBLE_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb'
_QUOTES = _DOUBLE_QUOTES + "'\u2018\u2019\u2039\u203a"
_STOPS = ".,;:!?%\u2030\u2026\u3001\u3002\uff01\uff05\uff0c\uff1a\uff1b\uff1f"
_DOUBLE_QUOTE = re.compile(f"[{_DOUBLE_QUOTES}]")
# The sign in "12 €" ends an amount. These three stand before theirs, as in "in 2020 $450".
_AMOUNT_AND_SIGN = re.compile(r"[\d>](\s+[^$£¥]|.)$")  # ">" ends a raised digit
_ENDING = 16  # characters
_POSSESSIVE = re.compile(r"['\u2019]s\b")


class Spacing:
    """It must be given the pieces of one line or cell, in their order."""

    def __init__(self) -> None:
        self._before: Node | None = None
        self._ending = ""  # of all that came so far
        self._is_in_quotes = False

    def part(self) -> None:
        """For when something is known to stand before the next piece."""
        self._before = None

    def continues(self, piece: Node, text: str, did_touch: bool) -> bool:
        """`did_touch` says that nothing, not even the end of a line, can have stood before it."""
        continues = bool(self._before and self._closes_up(self._before, piece, text, did_touch))
        self._before = piece
        self._ending = (self._ending + ("" if continues else " ") + text)[-_ENDING:]
        for quote in _DOUBLE_QUOTE.finditer(text):
            may_be_inches = text[quote.start() - 1 : quote.start()].isdigit()
            self._is_in_quotes = not self._is_in_quotes and not may_be_inches
        return continues

    def _closes_up(self, before: Node, piece: Node, text: str, did_touch: bool) -> bool:
        if self._ending[-1].isspace() or text[0].isspace():
            return False
        if _is_set_off(before) or _is_set_off(piece) or text.startswith(("<sup>", "<sub>")):
            return True
        # What replaces struck-out text does not continue it.
        if did_touch and is_struck(before) == is_struck(piece):
            return True
        opens_a_quotation = text[0] in _DOUBLE_QUOTES and not self._is_in_quotes
        closes = _starts_with_a_closing(text) and not opens_a_quotation
        return _ends_in_an_opening(self._ending) or closes


def is_struck(piece: Node) -> bool:
    return bool((piece.item.get("formatting") or {}).get("strikethrough"))


def _is_set_off(piece: Node) -> bool:
    """It is written between marks, which keep it out of its neighbours' words."""
    return piece.label == "formula" or bool(tag_of(piece.item))


def _ends_in_an_opening(text: str) -> bool:
    earlier, last = text[-2], text[-1]
    if last in _QUOTES:
        return earlier.isspace() or category(earlier) == "Ps" or _is_wide(earlier)
    return category(last) == "Ps" or (category(last) == "Sc" and not _AMOUNT_AND_SIGN.search(text))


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
