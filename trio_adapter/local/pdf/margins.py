"""Takes running headers and footers out of the text, and keeps one of each.

A line at the page's edge that recurs with other numbers, such as an invoice's, is set apart too.
It then cuts no sentence, but every one of its kind is kept.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from trio_adapter.local.pdf.model import Block, Box, Line, Page, Role, box_of
from trio_adapter.local.pdf.tolerances import (
    EDGE,
    FEWEST_PAGES,
    FURTHEST_NUMBER,
    MOST_MARGIN_LINES,
    NARROWEST_MARGIN_GAP,
    SAME_PLACE,
    SAME_PLACE_IN_A_SCAN,
    SMALLEST_TITLE,
)

_PAGE = (
    r"p\.|page|seite|blatt|p[aá]gina|pág|sid[ae]|sivu|strona|strana|sayfa|halaman|trang"
    r"|\u0441\u0442\u0440(?:аница)?|σελίδα|صفحة|עמוד|पृष्ठ|หน้า|페이지"
)
_PAGE_PHRASE = re.compile(
    rf"(?<!\w)(?:{_PAGE})[.:]? ?\d+|第 ?\d+ ?[页頁]|\d+ ?ページ", re.IGNORECASE
)
_APART = "[-|\u2013\u2014\u2022\u00b7]"
_LONE_NUMBER = re.compile(
    rf"(?:^(?:{_APART} ?)?| {_APART} )(?P<number>\d{{1,6}}|[ivx]{{1,6}})"
    rf"(?=(?: ?/ ?\d+| of \d+)?(?:(?: ?{_APART})?$| {_APART} ))"
)


class _Drawn(NamedTuple):
    turn: int
    line: Line
    box: Box


@dataclass(eq=False)
class _EdgeLine:
    page: Page
    line: Line
    box: Box
    is_at_top: bool
    words: str  # without its page number
    offset: int | None  # of a lone number from the page's own, which stays the same

    @property
    def kind(self) -> tuple[bool, str]:
        return self.is_at_top, re.sub(r"\d+", "0", self.words)

    @property
    def distance(self) -> float:
        frame = self.page.frame(self.box.angle)
        return frame.top - self.box.middle if self.is_at_top else self.box.middle - frame.bottom

    @property
    def is_a_title(self) -> bool:
        others = (line[0] for line in self.page.lines if line is not self.line)
        text = max(others, key=lambda piece: len(piece.text), default=None)
        return text is None or self.line[0].size > SMALLEST_TITLE * text.size

    def is_placed_like(self, other: "_EdgeLine") -> bool:
        reach = SAME_PLACE_IN_A_SCAN if self.page.is_scanned else SAME_PLACE
        return self.is_at_top == other.is_at_top and abs(self.distance - other.distance) < reach


_Group = list[_EdgeLine]  # with no gap between them, so that they may be one paragraph


def set_apart(pages: list[Page]) -> None:
    edges = [edge for page in pages for edge in _edges(page)]
    kinds, by_page = defaultdict(list), defaultdict(list)
    for line in (line for edge in edges for group in edge for line in group):
        kinds[line.kind].append(line)
        by_page[line.page.number].append(line)
    all_series = [series for lines in kinds.values() for series in _series(lines)]
    recurring = {line for series in all_series for line in series}
    runs = [run for series in all_series for run in _runs(series, by_page)]
    repeated = {line for run in runs for line in _repeated(run, len(pages))}
    starts = {line: run[0] for run in runs for line in run}
    kept: dict[_EdgeLine, Block] = {}  # for each run, by its start
    for edge in edges:
        is_running = True  # What lies further in than a line that differs belongs to that line.
        for group in takewhile(recurring.issuperset, edge):
            is_running &= repeated.issuperset(group)
            for line in group:
                _take_out(line, starts[line], kept if is_running else {})
    for page in pages:
        page.footers.reverse()


def _runs(series: list[_EdgeLine], by_page: dict[int, list[_EdgeLine]]) -> list[list[_EdgeLine]]:
    """A run ends where another line takes its place, as "Failed" does that of "Passed".

    The headers of left and right pages do so too, but strictly in turn, and are no titles.
    """
    is_on_one_side = len({line.page.number % 2 for line in series}) == 1
    if is_on_one_side and not all(line.is_a_title for line in series):
        return [series]
    runs = [[series[0]]]
    for last, line in pairwise(series):
        between = range(last.page.number + 1, line.page.number)
        if any(line.is_placed_like(other) for number in between for other in by_page[number]):
            runs.append([])
        runs[-1].append(line)
    return runs


def _repeated(run: list[_EdgeLine], page_count: int) -> list[_EdgeLine]:
    if len({line.words for line in run}) > 1:
        return []
    enough = min(FEWEST_PAGES, page_count // 2 + 1)
    offsets = Counter(line.offset for line in run)  # a preface has numbers of its own
    return [line for line in run if offsets[line.offset] >= enough]


def _take_out(edge: _EdgeLine, start: _EdgeLine, kept: dict[_EdgeLine, Block]) -> None:
    page, cells = edge.page, [[piece] for piece in edge.line]
    edge.line.clear()
    if start in kept:
        page.repeats.append((kept[start], edge.box))
    else:
        block = kept[start] = Block(Role.MARGIN, [(page.number, edge.box)], cells)
        (page.headers if edge.is_at_top else page.footers).append(block)


def _series(lines: list[_EdgeLine]) -> Iterator[list[_EdgeLine]]:
    """Those at one height on pages that follow each other. Left and right pages may differ."""
    all_series: list[list[_EdgeLine]] = []
    open_series: list[list[_EdgeLine]] = []
    for line in lines:
        open_series = [s for s in open_series if line.page.number - s[-1].page.number <= 2]
        for series in open_series:
            last = series[-1]
            if last.page is not line.page and last.is_placed_like(line):
                series.append(line)
                break
        else:
            open_series.append([line])
            all_series.append(open_series[-1])
    return (series for series in all_series if len(series) > 1)


def _edges(page: Page) -> Iterator[list[_Group]]:
    """The lines that are parted from the text, outermost first."""
    if not page.lines:
        return
    angle = max(page.lines, key=lambda line: len(line[0].text))[0].box.angle
    level = [
        _Drawn(turn, line, box_of(line))
        for turn, line in enumerate(page.lines)
        if line[0].box.angle == angle
    ]
    level.sort(key=lambda each: each.box.middle)
    frame = page.frame(angle)
    for is_at_top, inwards in [(True, level[::-1]), (False, level)]:
        lines: list[_EdgeLine] = []
        groups: list[_Group] = []
        for at, (turn, line, box) in enumerate(inwards[:MOST_MARGIN_LINES], 1):
            if any(turn in heading for heading, _ in page.headings):
                break
            lines.append(_EdgeLine(page, line, box, is_at_top, *_wording(line, page)))
            if lines[-1].distance > EDGE * frame.height or _are_rows(inwards[at - 1 : at + 2]):
                break
            if at == len(inwards) or _are_parted(*inwards[at - 1 : at + 1]):
                groups.append(lines)
                lines = []
        yield groups


def _are_rows(lines: list[_Drawn]) -> bool:
    """A table's header, repeated on each page, belongs to its rows."""
    return len(lines) > 1 and all(
        len(upper.line) == len(lower.line) > 1
        and all(a.box.gap_to(b.box) < 0 for a, b in zip(upper.line, lower.line, strict=True))
        for upper, lower in pairwise(lines)
    )


def _are_parted(outer: _Drawn, inner: _Drawn) -> bool:
    """By a gap, or by being drawn at another time."""
    gap = max(outer.box.bottom, inner.box.bottom) - min(outer.box.top, inner.box.top)
    is_in_turn = abs(outer.turn - inner.turn) == 1
    return gap > (NARROWEST_MARGIN_GAP * outer.line[0].size if is_in_turn else 0)


def _wording(line: Line, page: Page) -> tuple[str, int | None]:
    texts, offset = [], None
    for piece in line:
        text = _PAGE_PHRASE.sub("", piece.text)
        if offset is None and (lone := _LONE_NUMBER.search(text)):
            ahead = int(lone["number"]) - page.number if lone["number"].isdigit() else 0
            if ahead <= FURTHEST_NUMBER:
                text, offset = text[: lone.start()] + text[lone.end() :], ahead
        texts.append(text)
    return " ".join(" ".join(texts).split()), offset
