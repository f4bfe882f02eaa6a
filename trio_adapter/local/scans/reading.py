"""Reads one sheet: finds its lines, learns which way up they are, and keeps what is legible."""

from dataclasses import dataclass, field

from PIL import Image

from trio_adapter.child.inside import give_back_memory
from trio_adapter.local.scans import columns, engine, legibility, sheets, strips, tolerances
from trio_adapter.local.scans.phrases import Phrase, aligned, parts_of, phrases_in
from trio_adapter.local.scans.strips import Strip
from trio_adapter.local.scans.words import Word, words_in


@dataclass
class Reading:
    phrases: list[Phrase] = field(default_factory=list)  # in the order in which they are read
    is_blank: bool = False
    has_a_figure: bool = False  # beside its text


def read(sheet: Image.Image, deadline: float) -> Reading:
    """The sheet is grey. Raises TimeoutError once `time.monotonic()` passes the deadline."""
    if sheets.is_of_one_shade(sheet):
        return Reading(is_blank=sheets.is_bare_paper(sheet))
    give_back_memory()  # The search takes much, and cannot reuse what other threads have freed.
    [found] = engine.in_parallel(strips.found_on, [sheet], deadline)
    if phrases := _Reader(sheet, deadline).phrases(found):
        return Reading(phrases, has_a_figure=_has_a_figure(sheet, found))
    has_lines = any(strip.has_a_direction for strip in found)
    return Reading(is_blank=not has_lines and sheets.is_bare_paper(sheet))


class _Reader:
    """It reads no strip twice."""

    def __init__(self, sheet: Image.Image, deadline: float) -> None:
        self._sheet, self._deadline = sheet, deadline
        self._known: dict[Strip, list[Word]] = {}

    def phrases(self, found: list[Strip]) -> list[Phrase]:
        angle = strips.main_angle(found)
        level, crosswise = strips.parted_by_direction(found, angle)
        angle = self._right_way_up(level, angle)
        if not legibility.is_a_legible_sheet(self._lines(level, angle)):
            return []
        phrases = aligned(columns.in_order(self._phrases(level, angle)))
        # A note up the margin has words. A column of single digits may be taken for a line too.
        for strip in crosswise:
            side = self._right_way_up([strip], angle + 90)
            phrases += [p for p in self._phrases([strip], side) if any(map(str.isalpha, p.text))]
        return phrases

    def _right_way_up(self, level: list[Strip], angle: float) -> float:
        trial = sorted(level, key=lambda strip: strip.length)[-tolerances.TRIAL_LINES :]

        def score(angle: float) -> float:
            return legibility.sureness([w for line in self._lines(trial, angle) for w in line])

        is_right = score(angle) >= tolerances.SURELY_UPRIGHT
        return angle if is_right else max(angle, angle + 180, key=score)

    def _phrases(self, level: list[Strip], angle: float) -> list[Phrase]:
        centre = self._sheet.width / 2, self._sheet.height / 2
        lines = [
            list(parts_of(strip.along(angle), believed, centre, angle))
            for strip, words in zip(level, self._lines(level, angle), strict=True)
            if (believed := legibility.believed(words))
        ]
        return list(phrases_in(lines))

    def _lines(self, level: list[Strip], angle: float) -> list[list[Word]]:
        turned = [strip.along(angle) for strip in level]
        new = [strip for strip in turned if strip not in self._known]
        lines = engine.in_parallel(self._words_in, new, self._deadline)
        self._known.update(zip(new, lines, strict=True))
        return legibility.without_stray_chinese([self._known[strip] for strip in turned])

    def _words_in(self, strip: Strip) -> list[Word]:
        pixels = strip.cut_from(self._sheet)
        return words_in(pixels, engine.read_line(pixels))


def _has_a_figure(sheet: Image.Image, found: list[Strip]) -> bool:
    rest = sheets.without(sheet, [strip.corners for strip in found])
    return sheets.ink_on(rest) >= tolerances.SMALLEST_FIGURE
