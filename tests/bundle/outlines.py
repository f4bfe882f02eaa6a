"""Random outlines of documents. What each says is known before any file is made of it."""

import random
from itertools import count
from typing import NamedTuple

# By kind, as runs of "text" or "text|style". W and N stand for a new word and a new number.
PHRASES = {
    "word": ["W"],
    "number": ["N"],
    "bold": ["W|bold"],
    "italic": ["N|italic"],
    "link": ["W|link"],
    "code": ["W|code"],
    "in brackets": ["(", "W|bold", ")"],
    "in quotes": ['"', "W|italic", '",'],
    "price": ["$", "N|bold"],
    "share": ["N|bold", "%"],
    "possessive": ["W|bold", "'s"],
    "last word": ["W|link", "."],
    "cut word": ["W", "W|bold", "ing"],
    "cut number": ["N", "2|bold", ",500"],
    "raised": ["N", "-3|raised"],
    "lowered": ["W", "2|lowered", "O"],
    "corrected": ["N|struck", "N"],
    "two lines of words": ["W|bold", "\n", "W"],
    "two lines of numbers": ["N", "\n", "N|italic"],
    "two lines, the second a fraction": ["N|bold", "\n", ".N"],
    "two pages": ["W", "\f", "W|bold"],
}
_PLACES = {"heading": "heading", "paragraph": "line", "list": "line", "table": "cell"}


class Run(NamedTuple):
    text: str
    style: str = ""


class Phrase(NamedTuple):
    """White space stands on either side of it, and no other phrase has its words."""

    kind: str
    runs: list[Run]

    @property
    def text(self):
        return "".join(run.text for run in self.runs)


class Block(NamedTuple):
    """A paragraph is a list of phrases. A list's item and a table's cell are lists of those."""

    kind: str  # heading, paragraph, hidden, comment, list or table
    content: list
    level: int = 0  # of a heading. 0 is the title.


class Joint(NamedTuple):
    """Where one run of text that a reader sees ends, and the next begins."""

    before: Run
    gap: str  # nothing, a space, or the end of a line or paragraph
    after: Run
    kind: str  # of the phrase that it lies in, if any
    places: set[str]  # of the two runs: heading, line or cell


def joints_of(outline):
    """In reading order. An empty run stands before the first word, and after the last."""

    def paragraphs(content):
        is_one = isinstance(content[0], Phrase)
        return [content] if is_one else [each for part in content for each in paragraphs(part)]

    before, earlier_place = Run(""), "line"
    for block in outline:
        place = _PLACES.get(block.kind)
        for paragraph in paragraphs(block.content) if place else []:
            for number, phrase in enumerate(paragraph):
                gap, kind = " " if number else "\n", ""
                for run in phrase.runs:
                    if run.text.isspace():
                        gap = "\n"
                        continue
                    yield Joint(before, gap, run, kind, {earlier_place, place})
                    before, earlier_place, gap, kind = run, place, "", phrase.kind
    yield Joint(before, "\n", Run(""), "", {earlier_place})


def paths_of(outline):
    """Each heading, preceded by all that it stands under."""
    above = []
    for block in outline:
        if block.kind == "heading":
            above = [*(each for each in above if each.level < block.level), block]
            yield [" ".join(phrase.text for phrase in each.content) for each in above]


class Author:
    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._numbers = count(101)

    def outline(self):
        makers = [self._heading] * 4 + [self._text] * 4 + [self._list, self._table, self._unseen]
        blocks = [self._chance.choice(makers)() for _ in range(self._chance.randint(3, 12))]
        return [*blocks, self._text()]

    def phrase(self, kind):
        runs = []
        for run in PHRASES[kind]:
            text, _, style = run.partition("|")
            number = str(next(self._numbers))
            word = "w" + "".join("bcdfghklmn"[int(digit)] for digit in number)
            runs.append(Run(text.replace("N", number).replace("W", word), style))
        return Phrase(kind, runs)

    def _some(self, make, most):
        return [make() for _ in range(self._chance.randint(1, most))]

    def _paragraph(self, most=4):
        kinds = self._chance.choice([["word", "number"], list(PHRASES), list(PHRASES)])
        return self._some(lambda: self.phrase(self._chance.choice(kinds)), most)

    def _paragraphs(self):
        return self._some(lambda: self._paragraph(most=2), self._chance.choice([1, 2]))

    def _heading(self):
        return Block("heading", self._paragraph(most=2), self._chance.choice([0, 1, 1, 2, 2, 3, 5]))

    def _text(self):
        return Block("paragraph", self._paragraph())

    def _unseen(self):
        return Block(self._chance.choice(["hidden", "comment"]), [self.phrase("word")])

    def _list(self):
        return Block("list", self._some(self._paragraphs, 3))

    def _table(self):
        """Its first row is its header."""
        rows = self._chance.randint(2, 3)
        return Block("table", [[self._paragraphs(), self._paragraphs()] for _ in range(rows)])
