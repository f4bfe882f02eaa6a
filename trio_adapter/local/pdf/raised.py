"""Marks raised digits, since ten to the fifth is not 105, and a footnote is no part of a year."""

import re
from itertools import takewhile

from trio_adapter.local.pdf.model import Box
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.scripts import LOWERED_AGAIN, ORDINAL, RAISED
from trio_adapter.local.pdf.tolerances import (
    LEAST_RISE,
    LONGEST_PUNCTUATION,
    NARROWEST_SPACE,
    SAME_SIZE,
)

_SIGNS = "-+\u2212\u2013"
_START = re.compile(rf"[{_SIGNS}](?=\d)|\d|(?<=\d){ORDINAL}|^{ORDINAL}$")
# As in 10^-3, in notes 1,4-6, or in 21^st.
_NUMBERS = re.compile(rf"[{_SIGNS}]?\d+([{_SIGNS},]\d+)*|{ORDINAL}")
_BASE = re.compile(r"[^\W_]|[%)\]]")  # Other punctuation may have a box of its own height.


def mark(runs: list[Run]) -> None:
    """The parser ends a run where the font changes, so the base may be in the run before."""
    for before, run in zip([None, *runs], runs, strict=False):
        done = 0
        for start in _START.finditer(run.letters if run.is_exact else ""):
            at = start.start()
            if at >= done and (base := _base_of(at, run, before)):
                done = _mark_from(at, run, base)


def _base_of(at: int, run: Run, before: Run | None) -> Box | None:
    """The letter on whose line a raised sign would stand."""
    if at:
        last, glyph = run.glyphs[at - 1], run.glyphs[at]
        if not run.box.angle and last.r_y0 == glyph.r_y0:  # as for nearly every digit
            return None
        before, end = run, at
    elif before and before.is_exact and before.box.angle == run.box.angle:
        end = len(before.letters)
    else:
        return None
    left = before.box_of(end - 1)
    if abs(run.box_of(at).left - left.right) > 2 * NARROWEST_SPACE * left.height:
        return None
    nearest = reversed(range(end)[-LONGEST_PUNCTUATION - 1 :])
    return next((before.box_of(n) for n in nearest if _BASE.match(before.letters[n])), None)


def _mark_from(start: int, run: Run, base: Box) -> int:
    """Returns where the raised digits end."""
    high = takewhile(lambda at: _is_raised(run.box_of(at), base), range(start, len(run.letters)))
    shown = [at for at in high if at not in run.edits]
    numbers = _NUMBERS.match("".join(run.letters[at] for at in shown))
    if not numbers:
        return start
    first, last = shown[0], shown[numbers.end() - 1]
    run.edits[first] = RAISED + run.letters[first]
    run.edits[last] = run.edits.get(last, run.letters[last]) + LOWERED_AGAIN
    return last + 1


def _is_raised(box: Box, base: Box) -> bool:
    rise = box.bottom - base.bottom
    return LEAST_RISE * base.height < rise < base.height and box.height < SAME_SIZE * base.height
