"""A slide's text is indexed whole, and in the order in which it is read."""

import pytest

from tests.prepare.office_files import (
    COMPARED,
    EQUATION,
    SLIDE,
    comparison,
    deck,
    newer,
    slide_smartart,
    text_box,
    with_smartart,
)
from tests.prepare.packages import edited


def shown(local, package):
    indexed = local.index(package, "a.pptx")
    assert indexed.warnings == []
    return [line.lstrip("# ") for line in indexed.lines]


def grid(*rows, by_column=True):
    """Text boxes in two columns. A row is its height and its two texts."""
    boxes, top = [], 1
    for height, *texts in rows:
        boxes += [text_box(text, 1 + 4 * n, top, 3, height) for n, text in enumerate(texts)]
        top += height + 0.1
    return deck(*boxes[::2], *boxes[1::2]) if by_column else deck(*boxes)


@pytest.mark.parametrize(("hidden", "points"), [(0, ["Master", "Mate", "Cook", "Pilot"]), (1, [])])
def test_smartart_is_indexed_in_its_place_unless_hidden(local, hidden, points):
    package = deck(text_box("Below", top=5), slide_smartart(hidden), text_box("Above"))
    package = with_smartart(package, SLIDE, ["Master", ["Mate", "Cook"], "Pilot"])
    assert shown(local, package) == ["Above", *points, "Below"]


def test_a_box_with_an_equation_is_indexed_once(local):
    box = newer(text_box("Measure ", top=2, end=EQUATION), text_box("Fallback", top=2))
    above, line, below = shown(local, deck(text_box("Below", top=5), box, text_box("Above")))
    assert (above, line.replace("$", ""), below) == ("Above", "Measure Q=Av", "Below")


def test_each_title_of_a_comparison_stays_with_its_column(local):
    assert shown(local, comparison()) == "\n".join(COMPARED).split("\n")


def test_a_comparison_that_is_half_empty_gains_no_prompt(local):
    assert shown(local, comparison(["Crossing", "", "Cheap", "", "Dear"])) == [
        "Crossing",
        "Cheap",
        "Dear",
    ]


def test_notes_under_a_comparison_do_not_undo_it(local):
    notes = text_box("Ours", 0.5, 6.8, 4) + text_box("Theirs", 5.2, 6.8, 4)
    package = edited(comparison(), SLIDE, "(?=</p:spTree>)", notes)
    assert shown(local, package) == [*"\n".join(COMPARED).split("\n"), "Ours", "Theirs"]


def test_text_boxes_that_the_file_lists_by_column_are_read_so(local):
    package = grid((0.5, "A", "B"), (2, "a", "b"), (0.5, "C", "D"), (0.5, "c\ncc", "d\ndd"))
    assert shown(local, package) == ["A", "a", "B", "b", "C", "c", "cc", "D", "d", "dd"]


@pytest.mark.parametrize(
    "heights",
    [[0.5, 0.5], [0.5, 1, 1], [0.5, 0.5, 1], [0.5, 1, 1, 0.5, 1], [2, 0.5]],
    ids=str,
)
def test_boxes_that_form_a_table_are_read_by_rows(local, heights):
    rows = [(height, f"Label {n}", f"Value {n}") for n, height in enumerate(heights)]
    assert shown(local, grid(*rows)) == [text for _, *texts in rows for text in texts]


def test_titles_over_lists_keep_them_though_the_file_lists_the_titles_first(local):
    package = grid((0.5, "Pros", "Cons"), (2, "Fast\nLight", "Loud\nDear"), by_column=False)
    assert shown(local, package) == ["Pros", "Fast", "Light", "Cons", "Loud", "Dear"]


def test_labels_beside_lists_are_read_by_rows(local):
    package = grid((0.5, "Owner", "Ada"), (1, "Risks", "Fog\nIce"), by_column=False)
    assert shown(local, package) == ["Owner", "Ada", "Risks", "Fog", "Ice"]
