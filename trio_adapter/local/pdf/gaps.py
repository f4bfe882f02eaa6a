"""Parts the cells that the parser has made one line of, as it bridges gaps of several letters."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Box
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.tolerances import (
    NARROWEST_GUTTER,
    NARROWEST_PADDING,
    SAME_EDGE,
    WIDEST_ROW_GAP,
)


def parted(runs: list[Run]) -> Iterator[Run]:
    """Only where the rows nearby show a column, since justified text has wide spaces too."""
    runs = runs[:1] + [line for before, run in pairwise(runs) for line in _lines_in(run, before)]
    further_cells = [b.box for a, b in pairwise(runs) if _is_a_cell_after(b.box, a.box)]
    for run in runs:
        parts = _parts_of(run) if further_cells else [run]
        if all(any(_share_an_edge(part.box, box) for box in further_cells) for part in parts[1:]):
            yield from parts
        else:
            yield run


def _lines_in(run: Run, before: Run) -> list[Run]:
    """The parser also goes on from the last line of a wrapped cell up to the first of the next."""
    if not run.is_exact or not (run.box.meets(before.box) and before.box.is_over(run.box_of(0))):
        return [run]

    def steps_up(at: int) -> bool:
        box, last = run.box_of(at), run.box_of(at - 1)
        is_apart = box.left - max(last.right, before.box.right) > NARROWEST_PADDING * box.height
        return is_apart and box.is_level_with(before.box) and not box.is_level_with(last)

    return _cut(run, list(filter(steps_up, accumulate(map(len, run.text.split()[:-1])))))


def _is_a_cell_after(box: Box, other: Box) -> bool:
    return box.left - other.right > NARROWEST_GUTTER * box.height and box.is_level_with(other)


def _parts_of(run: Run) -> list[Run]:
    if not run.is_exact or run.box.angle:
        return [run]
    words, glyphs, widest = run.text.split(), run.glyphs, NARROWEST_GUTTER * run.box.height
    starts = accumulate(map(len, words[:-1]))
    cuts = [at for at in starts if glyphs[at].r_x0 - glyphs[at - 1].r_x1 > widest]
    is_numbered = wraps.starts_a_list_item(run.text) or scripts.is_a_figure(words[0])
    if is_numbered and len(words[0]) in cuts:
        cuts.remove(len(words[0]))
    return _cut(run, cuts)


def _cut(run: Run, cuts: list[int]) -> list[Run]:
    if not cuts:
        return [run]
    return [run.part(range(*ends)) for ends in pairwise([0, *cuts, len(run.letters)])]


def _share_an_edge(box: Box, other: Box) -> bool:
    is_near = box.height / 2 < abs(box.middle - other.middle) < WIDEST_ROW_GAP * box.height
    return is_near and min(abs(box.left - other.left), abs(box.right - other.right)) < SAME_EDGE
