"""Leaves out the text that a reader of the page does not see.

A letter that shows leaves ink on its ground. So where the rendered page is one shade in a letter's
place, the letter is hidden, be it covered, white on white, or in a layer that is off. Only what
is clipped away is known without rendering, and `overlaps` judges the letters in whose place
something else shows. If in doubt, the text stays.
"""

import re
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

from docling_core.types.doc.page import PdfCellRenderingMode

from trio_adapter.local.pdf import overlaps, scripts
from trio_adapter.local.pdf.drawing import Colour, Drawing
from trio_adapter.local.pdf.model import Box, Page
from trio_adapter.local.pdf.readability import says_nothing
from trio_adapter.local.pdf.runs import Run
from trio_adapter.local.pdf.tolerances import (
    CORE_HEIGHT,
    CORE_WIDTH,
    DARK,
    NARROWEST_CORE,
    SHORTEST_BLANK,
    SMALLEST_SCAN,
)
from trio_adapter.local.pdf.view import View, are_one_shade

_STENCIL = PdfCellRenderingMode.ONLY_CLIPPING.value  # What is drawn next may show through it.
_NO_INK = {PdfCellRenderingMode.INVISIBLE.value, _STENCIL}
_WORD = re.compile(r"[^:;=/()\[\]]+")


class Look(Enum):
    SEEN = auto()
    CUT_OFF = auto()  # by the edge of a cell or a frame
    BLANK = auto()
    BLACKED_OUT = auto()
    INKLESS = auto()


def leave_out_unseen(page: Page, runs: list[Run], drawing: Drawing) -> bool:
    """Edits the runs, and returns whether anything was left out."""
    runs = [run for run in runs if not run.is_a_field]
    sight, has_left_out = _Sight(page, runs, drawing), False
    for run in runs:
        doubts = sight.doubts_in(run)
        words = run.words(_WORD) if doubts else ()
        words = (word for word in words if sight.misses_any(run, doubts.intersection(word)))
        unseen = {at for word in words for at in sight.unseen_in(run, word)}
        if unseen:
            run.edits.update(dict.fromkeys(unseen | sight.signs_beside(run, unseen), ""))
            has_left_out = True
    return has_left_out


class _Sight:
    def __init__(self, page: Page, runs: list[Run], drawing: Drawing) -> None:
        self._page, self._runs, self._drawing = page, runs, drawing
        self._view: View | None = None
        self._overlaid: dict[Run, dict[int, Colour]] = {}
        if runs and drawing.may_hide([run.box.turned_to(0) for run in runs]):
            self._view = View(drawing)
            hidden = overlaps.hidden_letters(runs, drawing, self._view)
            self._overlaid = dict(zip(runs, hidden, strict=True))

    def doubts_in(self, run: Run) -> set[int]:
        """A quick look at the whole run, which spares most letters a look of their own."""
        letters = range(len(run.letters))
        if self._is_cut_off(run, 0) or self._is_cut_off(run, -1):
            return set(letters)
        if not self._view:
            return set()
        middle = len(letters) // 2
        if self._overlaid[run] or run.box.angle or run.glyphs[middle].rendering_mode in _NO_INK:
            return set(letters)
        typical = run.box_of(middle)
        core = replace(_core_of(typical), left=run.box.left, right=run.box.right)
        shortest = min(SHORTEST_BLANK * typical.height, CORE_WIDTH * core.width)
        if not (blanks := self._view.blanks_in(core, shortest)):
            return set()
        centres = [(glyph.r_x0 + glyph.r_x2) / 2 for glyph in run.glyphs]
        return {at for left, right in blanks for at in letters if left < centres[at] < right}

    def misses_any(self, run: Run, doubts: set[int]) -> bool:
        """A word of Chinese is a whole line, and most doubts are due to its punctuation."""
        letters = (at for at in doubts if run.letters[at].isalnum())
        return any(self._look_of(run, at) is not Look.SEEN for at in letters)

    def unseen_in(self, run: Run, word: range) -> list[int]:
        looks = {at: self._look_of(run, at) for at in word if run.letters[at].isalnum()}
        for kind in (Look.BLANK, Look.BLACKED_OUT):
            blank = [at for at, look in looks.items() if look is kind]
            if not any(self._would_show(run, at) for at in blank):
                looks |= dict.fromkeys(blank, Look.SEEN)
        if _is_all_hidden(list(looks.values())):
            return list(looks)
        # The rest of a word that an edge or the next cell cuts off stays, or it would be false.
        unseen = []
        for look, group in groupby(looks, looks.get):
            letters = list(group)
            are_words = len(letters) > 1 and scripts.is_unspaced(run.letters[letters[0]])
            if look in {Look.BLACKED_OUT, Look.INKLESS} or (look is not Look.SEEN and are_words):
                unseen += letters
        return unseen

    def signs_beside(self, run: Run, unseen: set[int]) -> set[int]:
        """Punctuation has too little ink to be judged alone, so it goes with its neighbours."""
        signs: set[int] = set()
        everything = range(len(run.letters))
        has_letters_left = len(unseen) < sum(map(str.isalnum, run.letters))
        for is_a_letter, group in groupby(everything, lambda at: run.letters[at].isalnum()):
            between = list(group)
            sides = (between[0] - 1 in unseen) + (between[-1] + 1 in unseen)
            if not is_a_letter and (sides == 2 or not has_letters_left):
                signs.update(between)
            elif not is_a_letter and sides:
                signs.update(at for at in between if self._look_of(run, at) is not Look.SEEN)
        return signs

    def _look_of(self, run: Run, at: int) -> Look:
        if self._is_cut_off(run, at):
            return Look.CUT_OFF
        mode = run.glyphs[at].rendering_mode
        is_from_ocr = self._may_be_from_ocr(run.box_of(at), is_inkless=mode in _NO_INK)
        if mode in _NO_INK and mode != _STENCIL and not is_from_ocr:
            return Look.INKLESS
        shade = self._shade_of(run, at)
        if self._view and not (shade or is_from_ocr):
            shade = self._overlaid[run].get(at)
        if shade and sum(shade) < 3 * DARK:
            return Look.BLACKED_OUT
        # OCR places its words only roughly, so some of them lie on bare paper.
        return Look.BLANK if shade and not is_from_ocr else Look.SEEN

    def _shade_of(self, run: Run, at: int) -> Colour | None:
        if not self._view:
            return None
        box = run.box_of(at)
        core = _core_of(box)
        if (lacking := NARROWEST_CORE * box.height - core.width) <= 0:
            return self._view.shade_of(core)
        # A narrow letter is looked at with the paper on either side, as a cover may end at it.
        wider = replace(core, left=core.left - lacking), replace(core, right=core.right + lacking)
        return next(filter(None, map(self._view.shade_of, wider)), None)

    def _is_cut_off(self, run: Run, at: int) -> bool:
        if not (glyph := run.glyphs[at]).has_clip_bbox:
            return False
        clip = Box(glyph.clip_x0, glyph.clip_y0, glyph.clip_x1, glyph.clip_y1)
        is_inside = clip.holds(glyph.r_x0, glyph.r_y0) and clip.holds(glyph.r_x2, glyph.r_y2)
        return not is_inside and not clip.meets(_core_of(run.box_of(at)).turned_to(0))

    def _would_show(self, run: Run, at: int) -> bool:
        """Whether the blank is not merely due to a missing font, or to a box that is off."""
        box = run.box_of(at)
        centre, shade = box.turned_to(0).centre, self._shade_of(run, at)
        if (glyph := self._drawing.glyph_at(*centre)) and glyph.has_a_shape:
            return True
        # A glyph without a shape lies flat on its baseline. Its colour still tells.
        glyph = self._drawing.glyph_at(*centre, reach=box.height / 2)
        return bool(glyph and shade and are_one_shade(glyph.colour, shade))

    def _may_be_from_ocr(self, box: Box, is_inkless: bool) -> bool:
        """OCR writes without ink on a picture or on outlines of letters, or under the scan."""
        box, smallest = box.turned_to(0), SMALLEST_SCAN * self._page.width * self._page.height
        if is_inkless:
            return any(map(box.meets, self._page.pictures)) or self._says_nothing_in_ink
        scans = filter(box.meets, self._drawing.possible_scans)
        return any(each.width * each.height > smallest for each in scans)

    @cached_property
    def _says_nothing_in_ink(self) -> bool:
        inked = (run for run in self._runs if run.glyphs[-1].rendering_mode not in _NO_INK)
        return says_nothing(self._page, [run.piece() for run in inked])


def _is_all_hidden(looks: list[Look]) -> bool:
    """The edge of a cover, or a rule behind the word, can pass for the ink of single letters."""
    seen = [look is Look.SEEN for look in looks]
    if not any(seen):
        return True
    has_a_seen_end = all(seen[:2]) or all(seen[-2:])
    return 2 * sum(seen) < len(seen) and not has_a_seen_end and Look.CUT_OFF not in looks


def _core_of(box: Box) -> Box:
    x, y = box.centre
    dx, dy = CORE_WIDTH * box.width / 2, CORE_HEIGHT * box.height / 2
    return Box(x - dx, y - dy, x + dx, y + dy, box.angle)
