"""Puts together the parser's cells, which also end at a mark or where the direction changes."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from trio_adapter.local.pdf import scripts
from trio_adapter.local.pdf.model import Line, Piece, around, box_of
from trio_adapter.local.pdf.tolerances import LEAST_SHIFT, NARROWEST_SPACE, SAME_EDGE, WIDEST_SPACE


def lines_of(cells: list[Piece]) -> list[Line]:
    lines = [_pieces(_in_reading_order(line)) for line in _level_runs(cells)]
    # Justification can stretch spaces to the width of a gutter. The edges tell such a line.
    for pairs in (pairwise(lines), pairwise(reversed(lines))):
        for known, line in pairs:
            if len(known) == 1 < len(line) and _is_justified_like(line, known[0]):
                line[:] = [_merged(line)]
    return lines


def _level_runs(cells: list[Piece]) -> Iterator[Line]:
    line: Line = []
    for cell in cells:
        if line and _is_a_mark_on(cell, line[-1]):
            last = line[-1]
            last.text += cell.text
            if cell.box.width:
                last.box = around([last.box, cell.box])
            continue
        if line and not _goes_on(line, cell):
            yield line
            line = []
        line.append(cell)
    if line:
        yield line


def _is_a_mark_on(cell: Piece, last: Piece) -> bool:
    if not scripts.is_a_mark(cell.text[0]):
        return False
    reach = 2 * max(cell.size, last.size)
    return cell.box.gap_to(last.box) < reach and abs(cell.box.middle - last.box.middle) < reach


def _goes_on(line: Line, cell: Piece) -> bool:
    last = line[-1]
    is_drawn_over = cell.box.gap_to(last.box) < -max(cell.size, last.size)
    # A raised or lowered cell is level with the line, but need not be with its neighbour.
    return not is_drawn_over and any(cell.box.is_level_with(each.box) for each in line[:-3:-1])


def _in_reading_order(line: Line) -> Line:
    if len(line) == 1:
        return line
    line.sort(key=lambda cell: cell.box.left + cell.box.right)
    text = "".join(cell.text for cell in line)
    if not scripts.right_to_left_letters_in(text):
        return line
    is_backwards = scripts.runs_backwards(text)

    def runs_against(cell: Piece) -> bool:
        if scripts.right_to_left_letters_in(cell.text):
            return not is_backwards
        return is_backwards and any(map(str.isalnum, cell.text))

    # A phrase in the other direction keeps its own order. The cells of a row do not.
    return [
        cell
        for phrase in _phrases(line[::-1] if is_backwards else line)
        for against, run in groupby(phrase, runs_against)
        for cell in (reversed(list(run)) if against else run)
    ]


def _phrases(line: Line) -> Iterator[Line]:
    phrase = [line[0]]
    box, size = line[0].box, line[0].size
    for cell in line[1:]:
        if box.gap_to(cell.box) > WIDEST_SPACE * max(size, cell.size):
            yield phrase
            phrase = []
        box = around([box, cell.box]) if phrase else cell.box
        size = cell.size
        phrase.append(cell)
    yield phrase


def _pieces(line: Line) -> Line:
    return line if len(line) == 1 else [_merged(phrase) for phrase in _phrases(line)]


def _merged(cells: Line) -> Piece:
    if len(cells) == 1:
        return cells[0]
    text = cells[0].text + "".join(_between(*pair) + pair[1].text for pair in pairwise(cells))
    longest = max(cells, key=lambda cell: len(cell.text))
    return Piece(text, box_of(cells), longest.size, is_a_field=cells[0].is_a_field)


def _between(first: Piece, second: Piece) -> str:
    size = max(first.size, second.size)
    if second.text.startswith(scripts.RAISED):
        return ""
    if first.box.gap_to(second.box) > NARROWEST_SPACE * size:
        return " "
    # Two numbers are not one, and an index or a note's letter is no part of a word.
    ends = first.text[-1] + second.text[0]
    is_shifted = abs(first.box.bottom - second.box.bottom) > LEAST_SHIFT * size
    return " " if ends.isdigit() or (ends.isalnum() and is_shifted) else ""


def _is_justified_like(line: Line, known: Piece) -> bool:
    box = box_of(line)
    shifts = box.left - known.box.left, box.right - known.box.right
    has_its_edges = max(map(abs, shifts)) < SAME_EDGE
    is_next = abs(box.middle - known.box.middle) < 2 * known.size
    return has_its_edges and is_next and not all(scripts.is_a_figure(p.text) for p in line[1:])
