"""Decides where a space stands. The engine misses a few, and adds some to Chinese."""

from itertools import pairwise
from statistics import median

from trio_adapter.local.scans import ink, tolerances
from trio_adapter.local.scans.engine import Character, Pixels


def before_each(strip: Pixels, characters: list[Character]) -> list[tuple[Character, bool]]:
    """Each character that is no space, and whether one stands before it."""
    printed = [character for character in characters if not character.text.isspace()]
    said = [
        last.text.isspace()
        for last, character in pairwise([Character(" ", 1, 0), *characters])
        if not character.text.isspace()
    ]
    gaps = [0, *ink.gaps_between(strip, [character.place for character in printed])]
    usual = median([gaps[at] for at in range(1, len(said)) if said[at]] or [1.0])
    narrowest = max(tolerances.LIKE_A_SPACE * usual, tolerances.NARROWEST_SPACE)

    def is_spaced(at: int) -> bool:
        # Places are not exact, so a gap may be that of a space next door.
        looks_so = gaps[at] >= narrowest and not any(said[max(at - 1, 1) : at + 2])
        return at == 0 or _are_apart(printed[at - 1], printed[at], said[at], looks_so)

    return [(character, is_spaced(at)) for at, character in enumerate(printed)]


def _are_apart(last: Character, character: Character, said: bool, looks_so: bool) -> bool:
    distance = character.place - last.place
    is_far = distance > tolerances.WIDEST_LETTER
    if last.is_wide or character.is_wide:
        return said and is_far
    if said or distance > 2 * tolerances.WIDEST_LETTER:
        return True
    # A title may be spaced out, but no number. Yet the digits of "11" look as if they were apart.
    both = last.text + character.text
    if both.isdigit():
        return is_far
    is_beside_a_number = both.isalnum() and not both.isalpha()
    starts_a_sentence = last.text == "." and character.text.isupper()
    return looks_so and (is_beside_a_number or starts_a_sentence)
