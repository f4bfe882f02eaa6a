"""Generated pages, judged only by what was written on them and by what a reader can see of it."""

import random
import re
import textwrap
from functools import partial

import pytest

from tests.local.pdf.canvases import HIDING, SHOWING, drawn, editing, line_of
from trio_adapter.causes.notices import Lack, Notice

WORDS = ["ferry", "tide", "Oban", "84,500", "illicit", "quay", "1911", "O'Neil", "KX-4410", "jetty"]
THINGS = ["rope", "tar", "paint", "chain", "buoy", "fender", "winch", "lamp", "hatch", "pump"]


def lines_with_hidden_words(draw):
    """Every third page hides nothing."""
    hides = draw.randrange(3)
    ways = [*SHOWING.items(), *(HIDING.items() if hides else [])]
    return [
        [(*draw.choice(ways), " ".join(draw.choices(WORDS, k=draw.randint(1, 2)))) for _ in "123"]
        for _ in range(8)
    ]


def draw_lines(lines, number, canvas):
    for n, parts in enumerate(lines):
        opening = (SHOWING["plain"], f"Line{number}x{n}")
        line_of(canvas, 500 - 40 * n, opening, *((way, words) for _, way, words in parts))


@pytest.mark.parametrize(
    ("rotation", "inherits"), [(0, False), (90, True), (180, False), (270, False)]
)
def test_all_that_is_seen_is_indexed_and_nothing_else(local, rotation, inherits):
    draw = random.Random(rotation)
    pages = [lines_with_hidden_words(draw) for _ in range(12)]
    content = drawn(*(partial(draw_lines, lines, n) for n, lines in enumerate(pages)))
    with editing(content) as (pdf, saved):
        for page in pdf.pages:
            del page.Rotate
            holder = page.Parent if inherits else page
            holder.Rotate, holder.CropBox = rotation, [30, 50, 590, 760]
    indexed = local.index(saved.getvalue(), "a.pdf")
    found = re.split(r"Line\d+x\d+", re.sub(r"{{.*?}}", "", indexed.text))[1:]
    for parts, text in zip((parts for lines in pages for parts in lines), found, strict=True):
        seen = " ".join(words for name, _, words in parts if name in SHOWING)
        assert text.split() == seen.split(), [name for name, _, _ in parts]
    hiding = [any(part[0] in HIDING for line in lines for part in line) for lines in pages]
    numbers = tuple(number for number, hides in enumerate(hiding, 1) if hides)
    assert indexed.warnings == [Notice(Lack.UNSEEN_TEXT, numbers).sentence]


ORDERS = {
    "cell by cell": lambda row, column, line, draw: (row, column),
    "line by line": lambda row, column, line, draw: (row, line, column),
    "column by column": lambda row, column, line, draw: (column, row),
    "labels, then from the bottom up": lambda row, column, *_: (1, -row) if column else (0, row),
    "from the bottom up": lambda row, column, line, draw: (-row, column),
    "shuffled": lambda row, column, line, draw: random.Random(f"{draw}{row} {column}").random(),
}


def table_of(draw, names):
    """Each cell is its lines. The first names its row."""

    def cell(is_a_figure):
        if is_a_figure:
            return [draw.choice([f"{draw.randrange(9999) / 100:.2f}"] * 9 + [""])]
        words = draw.choices(THINGS, k=draw.choice([1, 1, 2, 5, 8]))
        return textwrap.wrap(" ".join(words).capitalize(), 18)

    kinds = draw.sample([True, draw.random() < 0.5, False], draw.randint(2, 3))
    return [[[next(names)], *map(cell, kinds)] for _ in range(draw.randint(6, 12))]


def draw_table(table, order, is_ruled, seed, canvas):
    canvas.drawString(
        72, 720, "The stores were counted in May, and these are the figures for them."
    )
    places, y = [], 680
    for row, cells in enumerate(table):
        for column, lines in enumerate(cells):
            for line, text in enumerate(lines):
                place = 72 + 125 * column, y - 13 * line, text
                places.append((order(row, column, line, seed), line, place))
        y -= 13 * max(map(len, cells)) + (2 if is_ruled else 9)
        if is_ruled:
            canvas.line(66, y + 11, 560, y + 11)
    for _, _, place in sorted(places, key=lambda each: each[0]):
        canvas.drawString(*place)
    canvas.drawString(
        72, y - 30, "Nothing else was found in the sheds, nor in the loft above them."
    )


def tables_in(order, is_ruled, seeds):
    names = (f"Item{n}x" for n in range(10**6))
    tables = [table_of(random.Random(seed), names) for seed in seeds]
    pages = (partial(draw_table, t, ORDERS[order], is_ruled, n) for n, t in enumerate(tables))
    rows = [" ".join(line for cell in row for line in cell if line) for t in tables for row in t]
    return drawn(*pages), rows


@pytest.mark.parametrize("is_ruled", [True, False])
@pytest.mark.parametrize("order", ORDERS)
def test_a_row_keeps_its_own_values_in_whatever_order_they_are_drawn(local, order, is_ruled):
    content, rows = tables_in(order, is_ruled, range(12))
    assert [line for line in local.index(content, "a.pdf").lines if "Item" in line] == rows
