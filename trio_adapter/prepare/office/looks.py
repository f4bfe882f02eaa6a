"""Keeps raised, lowered and struck text apart where Docling would make 105 of 10^5."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

_QUOTES = "\"'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
_OPENS = re.compile(rf"(?:[\s(\[]|(?<!\d)[$£€¥]|(?<!\S)[{_QUOTES}])\Z")
_CLOSES = re.compile(rf"\s|[.,;:!?%)\]{_QUOTES}]++(?!\w)")


class Look(NamedTuple):
    tag: str = ""  # "sup" or "sub"
    is_struck: bool = False


PLAIN = Look()
LEAST_PERCENT = 8  # of the font's size. Converters shift words by less, to align them.


def needs_a_space(before: str, after: str) -> bool:
    """Whether two texts that touch would be read as one word or number."""
    return bool(before and after) and not _OPENS.search(before[-2:]) and not _CLOSES.match(after)


def tag_for(offset: float, least: float) -> str:
    return "sup" if offset >= least else "sub" if offset <= -least else ""


def tags_by_offset(offsets: Sequence[float], least: float) -> list[str]:
    """For the pieces of one paragraph, all of which may be shifted alike."""
    baseline = min(offsets, key=abs, default=0)
    return [tag_for(offset - baseline, least) for offset in offsets]


def spelt_out(texts: Sequence[str], looks: Sequence[Look]) -> list[str]:
    """The pieces of one paragraph, with tags, and with a space beside what is struck out."""
    spelt = list(texts)
    filled = [number for number, text in enumerate(texts) if text]
    for look, stretch in groupby(filled, looks.__getitem__):
        words = [number for number in stretch if texts[number].strip()]
        if look.tag and words:
            first, last = words[0], words[-1]
            spelt[first] = re.sub(r"(?=\S)", f"<{look.tag}>", spelt[first], count=1)
            end = len(spelt[last].rstrip())
            spelt[last] = f"{spelt[last][:end]}</{look.tag}>{spelt[last][end:]}"
    for before, after in pairwise(filled):
        is_an_edge = {looks[before], looks[after]} == {PLAIN, Look(is_struck=True)}
        if is_an_edge and needs_a_space(texts[before], "".join(texts[after : after + 2])):
            spelt[after] = f" {spelt[after]}"
    return spelt
