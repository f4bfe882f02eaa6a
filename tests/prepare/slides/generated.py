"""Decks with shapes that are hidden, parked beside the slide, or animated."""

from tests.prepare.office_files import animated, deck, drawn_run, group, slide_table, text_box
from tests.prepare.phrases import Author, faults_in

__all__ = ["faults_in", "source_of"]

_LOOKS = {
    "plain": ["", 'baseline="0"', 'strike="noStrike"'],
    "bold": ['b="1"', 'i="1"'],
    "raised": ['baseline="30000"', 'baseline="55000"'],
    "lowered": ['baseline="-25000"'],
    "struck": ['strike="sngStrike"', 'strike="dblStrike"'],
}
# Where a shape that is 3 inches wide may begin, and whether some of it is then on the slide.
_LEFT_EDGES = {1: True, 5: True, -2.5: True, 9.5: True, -3: False, 10: False, 25: False}


def source_of(seed):
    author, shapes, moving, truth = Author(seed), [], [], []

    def write_run(text, look):
        return drawn_run(text, author.choice(_LOOKS[look]))

    for number in range(10):
        runs, seen = author.sentence(write_run)
        left, top, label = author.choice(list(_LEFT_EDGES)), number * 0.7, f'id="{number + 20}"'
        kind = author.choice(["box", "table", "group", "hidden", "animated"]) if number else "first"
        if kind == "table":
            shapes.append(slide_table(runs, left=left, top=top))
        elif kind == "group":
            shapes.append(group(text_box(runs, 40, 40, 6, 1), (left, top, 3, 0.5), (40, 40, 6, 1)))
        elif kind == "hidden":
            shapes.append(text_box(runs, left, top, label=f'{label} hidden="1"'))
        else:
            shapes.append(text_box(runs, 1 if kind == "first" else left, top, label=label))
        if kind == "animated":
            moving.append(number + 20)
        if kind in {"first", "animated"} or (kind != "hidden" and _LEFT_EDGES[left]):
            truth.append(seen)
    author.shuffle(shapes)
    return "a.pptx", animated(deck(*shapes), *moving), truth
