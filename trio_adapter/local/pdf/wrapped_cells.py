"""Keeps a wrapped cell with its row where a table comes line by line, as it does from OCR."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.gutters import Rules
from trio_adapter.local.pdf.model import Line, Piece, as_one_cell, box_of
from trio_adapter.local.pdf.tolerances import (
    FULL,
    MOST_LINES_OF_A_FIRST_CELL,
    SAME_PITCH_IF_WORDS_RUN_ON,
    WIDEST_CELL_PITCH,
    WIDEST_ROW_GAP,
    WRAPPED_PITCH,
)

_Column = list[Piece]  # the lines of one cell


def joined(lines: list[Line], rules: Rules) -> Iterator[Line]:
    for run in _runs(lines):
        width = max(map(len, run))
        if width == 1 or sum(len(line) == width for line in run) < 2:
            yield from run
            continue
        for group in _groups(run, width, rules):
            cells = _cells_of(group) if group[1:] else None
            yield from [list(map(as_one_cell, cells))] if cells else group


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    """Lines that follow each other down the page, and of which none spans another's columns."""
    run: list[Line] = []
    widest: Line = []
    for at, line in enumerate(lines):
        if run and not (
            _is_next(run[-1], line)
            and _fits(line, widest)
            and _fits(run[-1], line)
            and not (len(line) < len(widest) and _has_neighbours_to_come(lines, at))
        ):
            yield run
            run, widest = [], []
        run.append(line)
        widest = max(line, widest, key=len)
    if run:
        yield run


def _has_neighbours_to_come(lines: list[Line], at: int) -> bool:
    """Then the table is drawn cell by cell, and the line may well start the next row."""
    further = [line[0].box.middle for line in lines[at : at + 2 * MOST_LINES_OF_A_FIRST_CELL]]
    return any(y <= next_y < lines[at - 1][0].box.middle for y, next_y in pairwise(further))


def _is_next(upper: Line, lower: Line) -> bool:
    is_parallel = upper[0].box.angle == lower[0].box.angle
    return is_parallel and 0 < _pitch(upper, lower) < WIDEST_ROW_GAP * upper[0].size


def _is_close(upper: Line, lower: Line) -> bool:
    return _pitch(upper, lower) < WIDEST_CELL_PITCH * max(upper[0].size, lower[0].size)


def _fits(line: Line, row: Line) -> bool:
    return len(line) >= len(row) or all(len(_in_line_with(piece, [row])) < 2 for piece in line)


def _in_line_with(piece: Piece, lines: list[Line]) -> list[Piece]:
    return [each for line in lines for each in line if each.box.gap_to(piece.box) < 0]


def _pitch(upper: Line, lower: Line) -> float:
    return box_of(upper).middle - box_of(lower).middle


def _groups(run: list[Line], width: int, rules: Rules) -> Iterator[list[Line]]:
    """Rows are parted by rules, or by more space than a cell's lines, or else by their words."""
    steps = list(pairwise(run))
    ruled = [rules.part(a[0].box, b[0].box, b[0].box.centre[0]) for a, b in steps]
    rows = sum(len(lower) == width for _, lower in steps)
    is_ruled = 2 * sum(ruled) > max(rows, 2) or sum(ruled) == rows
    pitches = [_pitch(*step) for step in steps]
    row_pitch = median(sorted(pitches)[-rows:])
    group = [run[0]]
    for at, (upper, lower) in enumerate(steps):
        is_partial = len(lower) < width
        is_nearer_to_next = min(pitches[at : at + 2]) < WRAPPED_PITCH * pitches[at]
        may_run_on = not is_nearer_to_next if is_partial else max(map(len, group)) < width
        is_nearer_than_rows = pitches[at] < WRAPPED_PITCH * row_pitch
        wraps_on = is_nearer_than_rows or (may_run_on and _runs_on(upper, lower))
        is_close = not ruled[at] and _is_close(upper, lower)
        if is_close and (is_ruled or (wraps_on and _are_full(group, lower, run))):
            group.append(lower)
        else:
            yield group
            group = [lower]
    yield group


def _are_full(group: list[Line], lower: Line, run: list[Line]) -> bool:
    """Whether the lines above those of `lower` had no room for another word."""
    for piece in lower:
        if above := _in_line_with(piece, group):
            column = max(each.box.width for each in _in_line_with(piece, run))
            if wraps.needs(above[-1], piece) < FULL * column:
                return False
    return True


def _runs_on(upper: Line, lower: Line) -> bool:
    steps = [(above, piece) for piece in lower for above in _in_line_with(piece, [upper])]
    return bool(steps) and all(wraps.wraps_in_a_cell(*step) for step in steps)


def _cells_of(group: list[Line]) -> list[_Column] | None:
    """None unless the lines make one row, in which something other than the last cell wraps."""
    fullest = max(group, key=len)
    cells: list[_Column] = []
    for piece in (piece for line in group for piece in line):
        over = [cell for cell in cells if box_of(cell).gap_to(piece.box) < 0]
        if len(over) > 1:
            return None
        if over:
            over[0].append(piece)
        else:
            cells.append([piece])
    is_backwards = fullest[0].box.left > fullest[-1].box.left
    cells.sort(key=lambda cell: cell[0].box.left, reverse=is_backwards)
    steps = [step for cell in cells for step in pairwise(cell)]
    if not _can_be_wraps(steps):
        return None
    has_one_full_line = sum(len(line) == len(cells) for line in group) <= 1
    is_one_row = has_one_full_line or all(wraps.runs_on(*step) for step in steps)
    return cells if is_one_row and any(cell[1:] for cell in cells[:-1]) else None


def _can_be_wraps(steps: list[tuple[Piece, Piece]]) -> bool:
    """The lines of cells stand at one pitch, and a figure under a figure is another row's."""
    pitches = [_pitch([line], [following]) for line, following in steps]
    if not pitches or max(pitches) > SAME_PITCH_IF_WORDS_RUN_ON * min(pitches):
        return False
    return not any(all(scripts.is_a_figure(piece.text) for piece in step) for step in steps)
