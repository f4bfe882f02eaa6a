"""A sheet as its reader sees it, whichever program saved it. Rows and columns count from 1."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, TypeAlias


class Kind(Enum):
    WORDS = auto()
    AMOUNT = auto()
    PERIOD = auto()  # a date, a year or a range, which may head a column as well as fill one
    PLACEHOLDER = auto()  # such as "n/a", which stands among words and amounts alike


@dataclass(slots=True)
class Cell:
    row: int
    column: int
    text: str
    kind: Kind = Kind.WORDS
    is_bold: bool = False

    @property
    def last_row(self) -> int:
        return self.row

    @property
    def last_column(self) -> int:
        return self.column


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@dataclass(slots=True)
class MergedCell(Cell):
    height: int = 1
    width: int = 1

    @property
    def last_row(self) -> int:
        return self.row + self.height - 1

    @property
    def last_column(self) -> int:
        return self.column + self.width - 1


Row: TypeAlias = list[Cell]  # those that show something, from left to right. It is never empty.
Table: TypeAlias = list[list[str]]  # a rectangle, header first. A paragraph is one of one cell.


class Picture(NamedTuple):
    part: str  # of the package that was read


Block: TypeAlias = Table | Picture


class Placed(NamedTuple):
    row: int
    column: int
    block: Block


class Comment(NamedTuple):
    row: int
    column: int
    author: str
    text: str


@dataclass
class Sheet:
    name: str
    rows: list[Row] = field(default_factory=list)
    merges: list[Area] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)  # by hand, not by a filter or an outline
    hidden_columns: set[int] = field(default_factory=set)
    drawn: list[Placed] = field(default_factory=list)  # pictures, charts and text boxes
    comments: list[Comment] = field(default_factory=list)
    is_misread: bool = False  # by Docling, were it given the file as it is


class Book(NamedTuple):
    sheets: list[Sheet]  # that are not hidden
    has_hidden_sheets: bool  # that hold something


def paragraph(text: str) -> Table:
    return [[text]]
