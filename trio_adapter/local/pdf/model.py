"""What the steps of reading a PDF hand to each other."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from docling_core.types.doc import ImageRef

from trio_adapter.causes.notices import Lack


@dataclass(slots=True)
class Box:
    """In points, with the page turned so that the box's text runs from left to right."""

    left: float
    bottom: float
    right: float
    top: float
    angle: int = 0  # of that text on the page, in degrees

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.middle

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def meets(self, other: "Box") -> bool:
        return self.bottom < other.top and other.bottom < self.top and self.gap_to(other) < 0

    def gap_to(self, other: "Box") -> float:
        """Sideways. It is negative if one reaches over or under the other."""
        return max(self.left, other.left) - min(self.right, other.right)

    def is_level_with(self, other: "Box") -> bool:
        """The parser gives no baseline, and a box may fit the ink or the whole font."""
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return self.angle == other.angle and shared >= min(self.height, other.height) / 2

    def is_over(self, other: "Box") -> bool:
        is_in_line = self.angle == other.angle and self.gap_to(other) < 0
        return is_in_line and self.middle > other.middle and not self.is_level_with(other)

    def turned_to(self, angle: int) -> "Box":
        if angle == self.angle:
            return self
        corners = [(x, y) for x in (self.left, self.right) for y in (self.bottom, self.top)]
        xs, ys = zip(*(turned(x, y, angle - self.angle) for x, y in corners), strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys), angle)


def between(x0: float, y0: float, x1: float, y1: float, angle: int = 0) -> Box:
    left, right = (x0, x1) if x0 < x1 else (x1, x0)
    return Box(left, y0, right, y1, angle) if y0 < y1 else Box(left, y1, right, y0, angle)


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, y * cos - x * sin


def around(boxes: Iterable[Box]) -> Box:
    first, *rest = boxes
    if not rest:
        return first
    left, bottom, right, top = first.left, first.bottom, first.right, first.top
    for box in rest:
        left, bottom = min(left, box.left), min(bottom, box.bottom)
        right, top = max(right, box.right), max(top, box.top)
    return Box(left, bottom, right, top, first.angle)


@dataclass(slots=True, eq=False)
class Piece:
    """Text on one baseline with no wide gap in it: a line of a paragraph, or a table's cell."""

    text: str  # with line breaks, if it is a cell that wraps
    box: Box
    size: float  # roughly that of its font
    is_a_field: bool = False  # the value in a form's field

    @property
    def lines(self) -> list[str]:
        return [line for line in self.text.split("\n") if line.strip()]


Line = list[Piece]  # level with each other, and drawn one after the other


def box_of(pieces: Iterable[Piece]) -> Box:
    return around(piece.box for piece in pieces)


def as_one_cell(lines: list[Piece]) -> Piece:
    return Piece("\n".join(line.text for line in lines), box_of(lines), lines[0].size)


class Role(Enum):
    PARAGRAPH = auto()
    ROW = auto()
    HEADING = auto()
    BOOKMARK = auto()  # a heading that the page does not print
    MARGIN = auto()
    PICTURE = auto()


@dataclass(slots=True, eq=False)
class Block:
    """What becomes an item of the document."""

    role: Role
    places: list[tuple[int, Box]]  # a box on each page or in each column that it takes up
    cells: list[list[Piece]] = field(default_factory=list)  # the wrapped lines of each
    level: int = 0  # of a heading

    @property
    def box(self) -> Box:
        return self.places[-1][1]


@dataclass(slots=True)
class Page:
    number: int
    width: float = 0
    height: float = 0
    pictures: list[Box] = field(default_factory=list)
    blacked_out: set[int] = field(default_factory=set)  # those of them with a box drawn on top
    bitmaps: list[ImageRef | None] = field(default_factory=list)  # of the pictures, once decoded
    is_scanned: bool = False
    rules: list[Box] = field(default_factory=list)  # around each line or shape that is drawn
    lacks: set[Lack] = field(default_factory=set)
    lines: list[Line] = field(default_factory=list)  # one that is taken out stays, empty
    # These are taken out of the lines, or put between them.
    headers: list[Block] = field(default_factory=list)
    footers: list[Block] = field(default_factory=list)
    repeats: list[tuple[Block, Box]] = field(default_factory=list)  # of an earlier page's margins
    headings: list[tuple[range, Block]] = field(default_factory=list)  # and the lines they replace

    def frame(self, angle: int) -> Box:
        return Box(0, 0, self.width, self.height).turned_to(angle)
