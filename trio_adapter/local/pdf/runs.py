"""The parser's lines with the glyphs that each is made of, so that single letters can be edited."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count
from operator import attrgetter

from trio_adapter.local.patches import Cell
from trio_adapter.local.pdf.model import Box, Piece, around, between, turned
from trio_adapter.local.pdf.scripts import (
    LOWERED_AGAIN,
    RAISED,
    columns_of,
    runs_backwards,
    with_marks_attached,
)
from trio_adapter.local.pdf.tolerances import ANGLE_STEP, FLATTEST_SHAPE, LETTERS_IN_A_SIZE

# The parser takes the step up to a raised digit, and down again, for a space.
_BESIDE_RAISED = re.compile(rf" (?={RAISED})|(?<={LOWERED_AGAIN}) (?=[.,;:)](?!\d))")
_LIGATURES = range(0xFB00, 0xFB07)
# The parser gives a null for a glyph that it has no letter for.
_PLAIN = dict.fromkeys([0, 0xFFFE, 0xFFFF], "\ufffd") | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in _LIGATURES
}


@dataclass(slots=True, eq=False)
class Run:
    """Letters are counted without the spaces, most of which the parser has put in."""

    text: str
    letters: str
    glyphs: Sequence[Cell]  # one for each letter
    is_exact: bool  # and so in the order of its glyphs, which the parser changes for some scripts
    box: Box
    is_a_field: bool
    edits: dict[int, str] = field(default_factory=dict)  # what stands in place of a letter

    def box_of(self, letter: int) -> Box:
        return _box_of(self.glyphs[letter], self.box.angle)

    def words(self, pattern: re.Pattern[str]) -> Iterator[range]:
        """The letters of each match. The pattern must match no space."""
        start = 0
        for token in self.text.split():
            for match in pattern.finditer(token):
                yield range(start + match.start(), start + match.end())
            start += len(token)

    def part(self, letters: range) -> "Run":
        """Of a run that has no edits yet."""
        places = [letter.start() for letter in re.finditer(r"\S", self.text)]
        text = self.text[places[letters[0]] : places[letters[-1]] + 1]
        own = slice(letters.start, letters.stop)
        box = around([self.box_of(letters[0]), self.box_of(letters[-1])])
        return Run(text, self.letters[own], self.glyphs[own], self.is_exact, box, self.is_a_field)

    def piece(self) -> Piece:
        text = self.text
        if self.edits:
            numbers = count()
            text = re.sub(r"\S", lambda letter: self.edits.get(next(numbers), letter[0]), text)
            text = _BESIDE_RAISED.sub("", " ".join(text.split()))
        size = max(self.box.height, LETTERS_IN_A_SIZE * self.box.width / columns_of(self.text))
        plain = text if text.isascii() else with_marks_attached(text)
        return Piece(plain, self.box, size, self.is_a_field)


def runs_of(lines: Iterable[Cell], glyphs: Sequence[Cell]) -> Iterator[Run]:
    """The parser makes each line of glyphs that follow each other, but does not say of which."""
    letters, owners = _letters_of(glyphs)
    start = 0
    for line in lines:
        text = line.text.translate(_PLAIN).strip()
        if not (own := "".join(text.split())):
            continue
        box = _box_of(line, _angle_of(line))
        if not letters.startswith(own, start):  # It has changed the order.
            onwards = chain(range(start, len(letters)), range(start))
            inside = (at for at in onwards if letters[at] in own and _is_in(owners[at], box))
            start = next(inside, start)
        drawn = letters[start : start + len(own)]
        if drawn == own:
            its_glyphs = owners[start : start + len(own)]
        else:
            places = _places_of(text.split(), drawn)
            its_glyphs = [line if at is None else owners[start + at] for at in places]
        yield Run(text, own, its_glyphs, own in (drawn, drawn[::-1]), box, line.widget)
        start += len(drawn)


def _letters_of(glyphs: Sequence[Cell]) -> tuple[str, list[Cell]]:
    """Without spaces, and with the glyph of each. A ligature is the glyph of several."""
    texts = list(map(attrgetter("text"), glyphs))
    plain = {text: "".join(text.translate(_PLAIN).split()) for text in set(texts)}
    letters = list(map(plain.__getitem__, texts))
    if max(map(len, plain.values()), default=0) <= 1:
        return "".join(letters), list(compress(glyphs, letters))
    return "".join(letters), [g for g, its in zip(glyphs, letters, strict=True) for _ in its]


def _places_of(words: list[str], drawn: str) -> list[int | None]:
    """Where each letter is drawn. The parser turns round what is written from the right."""
    places: list[list[int | None]] = [[] for _ in words]

    def take(letters: str) -> range | None:
        nonlocal drawn
        if (at := drawn.find(letters)) < 0:
            return None
        drawn = drawn.replace(letters, " " * len(letters), 1)
        return range(at, at + len(letters))

    # From the last of equals in such a line, and the longest first, as it may hold a shorter one.
    step = -1 if runs_backwards(drawn) else 1
    for number, word in sorted(list(enumerate(words))[::step], key=lambda each: -len(each[1])):
        if found := take(word) or (take(word[::-1]) or range(0))[::-1]:
            places[number] += found
        else:
            places[number] += (min(take(letter) or [], default=None) for letter in word)
    return list(chain.from_iterable(places))


def _is_in(glyph: Cell, box: Box) -> bool:
    return box.holds(*_box_of(glyph, box.angle).centre)


def _angle_of(cell: Cell) -> int:
    x, y = cell.r_x0, cell.r_y0
    along = cell.r_x1 - x, cell.r_y1 - y
    # A mark has no width, so its upright side tells its direction.
    dx, dy = along if math.hypot(*along) > FLATTEST_SHAPE else (cell.r_y3 - y, x - cell.r_x3)
    return round(math.degrees(math.atan2(dy, dx)) / ANGLE_STEP) * ANGLE_STEP % 360


def _box_of(cell: Cell, angle: int) -> Box:
    x0, y0, x2, y2 = cell.r_x0, cell.r_y0, cell.r_x2, cell.r_y2
    if angle:
        (x0, y0), (x2, y2) = turned(x0, y0, angle), turned(x2, y2, angle)
    return between(x0, y0, x2, y2, angle)
