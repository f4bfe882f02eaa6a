"""A slide's text is indexed whole, and in the order in which it is read."""

import pytest

from tests.prepare.office_files import (
    COMPARED,
    EQUATION,
    SLIDE,
    animated,
    comparison,
    deck,
    drawn_run,
    group,
    newer,
    slide_smartart,
    slide_table,
    text_box,
    with_a_merged_table,
    with_smartart,
)
from tests.prepare.packages import edited
from tests.prepare.slides import generated
from trio_adapter.causes.notices import Lack


def shown(both, package):
    indexed = both.index(package, "a.pptx")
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
def test_smartart_is_indexed_in_its_place_unless_hidden(both, hidden, points):
    package = deck(text_box("Below", top=5), slide_smartart(hidden), text_box("Above"))
    package = with_smartart(package, SLIDE, ["Master", ["Mate", "Cook"], "Pilot"])
    assert shown(both, package) == ["Above", *points, "Below"]


def test_a_box_with_an_equation_is_indexed_once(both):
    box = newer(text_box("Measure ", top=2, end=EQUATION), text_box("Fallback", top=2))
    above, line, below = shown(both, deck(text_box("Below", top=5), box, text_box("Above")))
    assert (above, line.replace("$", ""), below) == ("Above", "Measure Q=Av", "Below")


def test_each_title_of_a_comparison_stays_with_its_column(both):
    assert shown(both, comparison()) == "\n".join(COMPARED).split("\n")


def test_a_comparison_that_is_half_empty_gains_no_prompt(both):
    assert shown(both, comparison(["Crossing", "", "Cheap", "", "Dear"])) == [
        "Crossing",
        "Cheap",
        "Dear",
    ]


def test_notes_under_a_comparison_do_not_undo_it(both):
    notes = text_box("Ours", 0.5, 6.8, 4) + text_box("Theirs", 5.2, 6.8, 4)
    package = edited(comparison(), SLIDE, "(?=</p:spTree>)", notes)
    assert shown(both, package) == [*"\n".join(COMPARED).split("\n"), "Ours", "Theirs"]


def test_text_boxes_that_the_file_lists_by_column_are_read_so(both):
    package = grid((0.5, "A", "B"), (2, "a", "b"), (0.5, "C", "D"), (0.5, "c\ncc", "d\ndd"))
    assert shown(both, package) == ["A", "a", "B", "b", "C", "c", "cc", "D", "d", "dd"]


@pytest.mark.parametrize(
    "heights",
    [[0.5, 0.5], [0.5, 1, 1], [0.5, 0.5, 1], [0.5, 1, 1, 0.5, 1], [2, 0.5]],
    ids=str,
)
def test_boxes_that_form_a_table_are_read_by_rows(both, heights):
    rows = [(height, f"Label {n}", f"Value {n}") for n, height in enumerate(heights)]
    assert shown(both, grid(*rows)) == [text for _, *texts in rows for text in texts]


def test_titles_over_lists_keep_them_though_the_file_lists_the_titles_first(both):
    package = grid((0.5, "Pros", "Cons"), (2, "Fast\nLight", "Loud\nDear"), by_column=False)
    assert shown(both, package) == ["Pros", "Fast", "Light", "Cons", "Loud", "Dear"]


def test_labels_beside_lists_are_read_by_rows(both):
    package = grid((0.5, "Owner", "Ada"), (1, "Risks", "Fog\nIce"), by_column=False)
    assert shown(both, package) == ["Owner", "Ada", "Risks", "Fog", "Ice"]


def test_a_shape_is_left_out_only_if_wholly_off_the_slide(both):
    seen = [
        text_box("Overhangs", left=9.9, top=0),
        text_box("Turned in", left=3, top=7.6, turn=90),
        group(text_box("Scaled in", left=40, top=2), (0, 2, 5, 1), (0, 2, 50, 1)),
        group(text_box("Flipped in", left=11, top=3), (0, 3, 14, 1), (0, 3, 14, 1), 'flipH="1"'),
        text_box("No size", left=0, top=4, width=0, height=0),
    ]
    parked = [
        text_box("Right", left=10),
        text_box("Left", left=-3),
        text_box("Above", top=-1),
        text_box("Turned out", left=9, turn=90),
        slide_table("Below", top=8),
        group(text_box("Moved out"), (12, 1, 3, 1), (1, 1, 3, 1)),
    ]
    expected = ["Overhangs", "Scaled in", "Flipped in", "No size", "Turned in"]
    assert shown(both, deck(*seen, *parked)) == expected


def test_a_shape_that_is_animated_may_come_in(both):
    in_a_group = group(text_box("With its group", 12, 2), (12, 2, 3, 1), (12, 2, 3, 1))
    package = deck(text_box("Flies in", 12, label='id="6"'), in_a_group, text_box("Parked", 12))
    assert shown(both, animated(package, 6, 7)) == ["Flies in", "With its group"]


def test_a_placeholder_is_where_its_master_puts_it(both):
    package = edited(comparison(), "ppt/slideMasters/[^/]*xml", 'y="274638"', 'y="-2000000"')
    package = edited(package, "ppt/slideLayouts/[^/]*xml", 'y="1535113"', 'y="7000000"')
    assert shown(both, package) == ["Costs little", "Runs hourly", "Costs much"]


def test_raised_and_struck_text_stays_apart_in_boxes_and_cells(both):
    formula = drawn_run("H") + drawn_run("2", 'baseline="-25000"') + drawn_run("O")
    price = drawn_run("(") + drawn_run("30", 'strike="dblStrike"') + drawn_run("45)")
    aligned = drawn_run("Ne") + drawn_run("t", 'baseline="2000" strike="noStrike"')
    small = drawn_run("Fine print", 'baseline="30000"')
    package = deck(text_box(f"{aligned}\n{small}"), slide_table(formula, price, top=3))
    assert shown(both, package) == ["Net", "Fine print", "[H<sub>2</sub>O|(30 45)]"]


def test_an_equation_in_a_cell_is_told_as_skipped(both):
    indexed = both.index(deck(slide_table("Flow", EQUATION)), "a.pptx")
    assert indexed.warnings == [Lack.SOME_TEXT.value]


@pytest.mark.parametrize("seed", range(6))
def test_a_generated_deck_is_indexed_as_it_is_seen(both, seed):
    name, content, truth = generated.source_of(seed)
    assert generated.faults_in({"indexed": "\n".join(both.index(content, name).lines)}, truth) == []


def test_what_spans_a_whole_table_is_indexed_once(both):
    rows = [["Dues"], ["Port", "Fee"], ["North"], ["Oban", "4"], ["Net"], ["In May"]]
    package = with_a_merged_table(*rows)
    assert shown(both, package) == ["Dues", "[Port|Fee] [North|] [Oban|4]", "Net", "In May"]
    assert shown(both, edited(package, SLIDE, 'name="Table', 'hidden="1" name="Table')) == []
