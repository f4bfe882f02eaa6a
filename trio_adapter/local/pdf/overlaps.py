"""Finds the hidden letters in whose place something else shows.

A label on a black box, a correction typed over a white one, or a map under a layer that is off,
all pass for the ink of the hidden text. So the page is rendered with and without such text, and a
letter that changes nothing is hidden. Texts that lie on each other are added in turn.
"""

from collections.abc import Iterator
from typing import NamedTuple

from trio_adapter.local.pdf import objects
from trio_adapter.local.pdf.drawing import Colour, Drawing, Letter
from trio_adapter.local.pdf.model import Box, turned
from trio_adapter.local.pdf.objects import Drawn, thickness_of
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.tolerances import (
    LARGEST_LABEL,
    MOST_OBJECTS,
    MOST_TEXTS_IN_A_PILE,
    SAME_ORIGIN,
)
from trio_adapter.local.pdf.view import View


class _Judged(NamedTuple):
    letter: Letter
    ground: Colour | None  # that shows in its place, if it is hidden


def hidden_letters(runs: list[Run], drawing: Drawing, whole: View) -> list[dict[int, Colour]]:
    """For each run, with the colour that shows in their place."""
    judged = sorted(_judge(drawing, whole), key=lambda each: each.letter.turn)
    hidden = [each.letter.ink for each in judged if each.ground]
    return [
        dict(_claim(run, judged)) if any(map(run.box.turned_to(0).meets, hidden)) else {}
        for run in runs
    ]


def _judge(drawing: Drawing, whole: View) -> Iterator[_Judged]:
    depths = _depths_in_piles(drawing) if len(drawing.texts) <= MOST_OBJECTS else {}
    letters = list(drawing.letters_of(depths))
    with_them = whole
    for depth in sorted(set(depths.values()), reverse=True):
        with drawing.without(turn for turn in depths if depths[turn] >= depth):
            without = View(drawing)
        for letter in letters:
            if depths[letter.turn] == depth:
                yield _Judged(letter, with_them.ground_if_same(without, letter.ink))
        with_them = without


def _depths_in_piles(drawing: Drawing) -> dict[int, int]:
    """For the texts in doubt, by their turn in drawing: how many others lie under each."""
    texts = drawing.texts
    depths = {
        turn: 0
        for turn, text in enumerate(texts)
        if text.is_in_a_layer or drawing.is_under_an_annotation(text)
    }
    for later, earlier in sorted(_overlaps(texts)):
        depth = min(depths.setdefault(earlier, 0) + 1, MOST_TEXTS_IN_A_PILE - 1)
        depths[later] = max(depths.get(later, 0), depth)
    # Text without ink may stand for a picture of itself, as it does after OCR.
    return {turn: depth for turn, depth in depths.items() if not objects.has_no_ink(texts[turn])}


def _overlaps(texts: list[Drawn]) -> Iterator[tuple[int, int]]:
    """Each pair is the later turn, and the earlier."""
    upwards = sorted(range(len(texts)), key=lambda turn: texts[turn].box.bottom)
    for at, turn in enumerate(upwards):
        for other in upwards[at + 1 :]:
            if texts[other].box.bottom >= texts[turn].box.top:
                break
            if _make_a_pile(texts[turn].box, texts[other].box):
                yield max(turn, other), min(turn, other)


def _make_a_pile(first: Box, second: Box) -> bool:
    if not objects.lie_on_each_other(first, second):
        return False
    thinner, thicker = sorted(map(thickness_of, [first, second]))
    return thicker < LARGEST_LABEL * thinner


def _claim(run: Run, judged: list[_Judged]) -> Iterator[tuple[int, Colour]]:
    """Runs and letters both come in the order of drawing, which pairs equals at the same place."""
    box = run.box.turned_to(0)
    near = [each for each in judged if each.letter.ink.meets(box)]
    for at, text in enumerate(run.letters):
        equals = (each for each in near if each.letter.text == text)
        if own := next((each for each in equals if _starts(run.box_of(at), each.letter)), None):
            near.remove(own)
            judged.remove(own)
            if own.ground:
                yield at, own.ground


def _starts(glyph: Box, letter: Letter) -> bool:
    x, y = turned(*letter.origin, glyph.angle)
    return abs(x - glyph.left) < SAME_ORIGIN and abs(y - glyph.middle) < glyph.height
