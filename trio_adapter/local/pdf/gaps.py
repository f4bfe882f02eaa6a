"""Parts the cells that the parser has made one line of, as it bridges gaps of several letters."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, pairwise

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Box
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.tolerances import (
    LEAST_STEP,
    NARROWEST_GUTTER,
    NARROWEST_SPACE,
    SAME_EDGE,
    WIDEST_ROW_GAP,
)

_FIGURE_AND_WORD = re.compile(r"\d[^\W\d_\u2e80-\U0003ffff]{2}")  # not in Chinese or Japanese


def parted(runs: list[Run]) -> Iterator[Run]:
    """Only where the rows nearby show a column, since justified text has wide spaces too."""
    runs = [part for run in runs for part in _cut(run, _plain_cuts(run))]
    further_cells = [b.box for a, b in pairwise(runs) if _is_a_cell_after(b.box, a.box)]
    for run in runs:
        parts = _parts_of(run) if further_cells else [run]
        if all(any(_share_an_edge(part.box, box) for box in further_cells) for part in parts[1:]):
            yield from parts
        else:
            yield run


def _plain_cuts(run: Run) -> list[int]:
    """Those that need no other row as evidence."""
    if not run.is_exact or run.box.angle:
        return []
    glyphs, starts = run.glyphs, accumulate(map(len, run.text.split()[:-1]))
    higher = (at for at in starts if glyphs[at].r_y0 > glyphs[at - 1].r_y0)
    glued = run.words(_FIGURE_AND_WORD) if _FIGURE_AND_WORD.search(run.text) else ()
    cuts = [at for at in higher if _starts_a_taller_cell(run, at)]
    return sorted(cuts + [word[1] for word in glued if _is_padded(run, word[1])])


def _starts_a_taller_cell(run: Run, at: int) -> bool:
    """Its first line stands higher than its neighbour's last. So does a fraction after a sign."""
    box, last = run.box_of(at), run.box_of(at - 1)
    least = LEAST_STEP * max(box.height, last.height)
    are_words = run.letters[at].isalnum() and unicodedata.category(run.letters[at - 1]) != "Sm"
    return are_words and min(box.left - last.right, box.bottom - last.bottom) > least


def _is_padded(run: Run, at: int) -> bool:
    """A spreadsheet sets figures to the right and words to the left, with less than a space."""
    digit, first, second = map(run.box_of, range(at - 1, at + 2))
    return digit.gap_to(first) - first.gap_to(second) > NARROWEST_SPACE * run.box.height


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
