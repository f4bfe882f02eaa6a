"""Joins what stands side by side into rows, and leaves columns of prose apart."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.gutters import Rules
from trio_adapter.local.pdf.model import Block, Box, Piece, Role, around, box_of
from trio_adapter.local.pdf.tolerances import (
    MOST_LINES_OF_A_FIRST_CELL,
    MOST_LINES_OF_A_TALL_CELL,
    SAME_MIDDLE,
    WIDEST_GAP_IN_A_CELL,
)

Lane = list[Block]  # under each other, as the paragraphs in a cell or in a column


def joined(paragraphs: list[Block], shapes: list[Box]) -> Iterator[Block]:
    for lanes in _side_by_side(_with_tall_cells_whole(paragraphs, shapes)):
        # Two columns have several lines each. A row has a name or a figure of one line.
        if len(lanes) > 1 and any(len(lane) == 1 == len(lane[0].cells[0]) for lane in lanes):
            blocks = [block for lane in lanes for block in lane]
            page, _ = blocks[0].places[0]
            cells = [cell for block in blocks for cell in block.cells]
            yield Block(Role.ROW, [(page, around(block.box for block in blocks))], cells)
        else:
            yield from (block for lane in lanes for block in lane)


def _with_tall_cells_whole(paragraphs: list[Block], shapes: list[Box]) -> list[Block]:
    """A tall cell starts above its neighbours, if they stand at their row's middle or foot."""
    blocks: list[Block] = []
    at = 0
    while at < len(paragraphs):
        block = paragraphs[at]
        cell = _stack_from(at, paragraphs) if at and _starts_above(block, blocks[-1]) else []
        before = blocks[-MOST_LINES_OF_A_FIRST_CELL:]
        if cell[1:] and _is_aligned_with(cell, before) and _is_a_cell(cell, before[-1], shapes):
            place = block.places[0][0], around(each.box for each in cell)
            blocks.append(Block(Role.PARAGRAPH, [place], [_lines_of(cell)]))
            at += len(cell)
        else:
            blocks.append(block)
            at += 1
    return blocks


def _starts_above(block: Block, last: Block) -> bool:
    box, left = block.box, last.box
    is_higher = box.middle > left.middle and not box.is_level_with(left)
    return box.angle == left.angle and box.gap_to(left) >= 0 and is_higher


def _stack_from(start: int, blocks: list[Block]) -> Lane:
    stack = [blocks[start]]
    for block in blocks[start + 1 : start + MOST_LINES_OF_A_TALL_CELL + 1]:
        if not wraps.stands_under(block.cells[0][0], stack[-1].cells[0][-1]):
            break
        stack.append(block)
    return stack


def _is_aligned_with(stack: Lane, before: Lane) -> bool:
    box, reach = around(block.box for block in stack), SAME_MIDDLE * stack[0].cells[0][0].size
    neighbours = (around(block.box for block in before[at:]) for at in range(len(before)))
    return any(
        box.gap_to(other) >= 0
        and min(abs(box.middle - other.middle), abs(box.bottom - other.bottom)) < reach
        for other in neighbours
    )


def _is_a_cell(stack: Lane, neighbour: Block, shapes: list[Box]) -> bool:
    """A list or a note in the margin may stand so too, but has no rule and does not run on."""
    lines = _lines_of(stack)
    are_figures = wraps.mostly([scripts.is_a_figure(line.text) for line in lines])
    if are_figures or len(lines) > MOST_LINES_OF_A_TALL_CELL:
        return False
    if all(wraps.starts_small(line.text) for line in lines[1:]):
        return True
    box, size = box_of(lines), lines[0].size
    rules, centres = Rules(shapes, box.angle), (neighbour.box.centre[0], box.centre[0])
    above = replace(box, bottom=box.top, top=box.top + 2 * size)
    below = replace(box, bottom=box.bottom - 2 * size, top=box.bottom)
    edges = (above, lines[0].box), (lines[-1].box, below)
    is_ruled = any(all(rules.part(*edge, x) for x in centres) for edge in edges)
    return is_ruled and not rules.part(lines[0].box, lines[-1].box, box.centre[0])


def _lines_of(lane: Lane) -> list[Piece]:
    return [line for block in lane for line in block.cells[0]]


def _side_by_side(paragraphs: list[Block]) -> Iterator[list[Lane]]:
    lanes: list[Lane] = []
    for block, following in zip_longest(paragraphs, paragraphs[1:]):
        if not lanes:
            lanes = [[block]]
        elif len(lanes) == 1 and (start := _start_of_first_cell(lanes[0], block)) is not None:
            yield [lanes[0][:start]]
            lanes = [lanes[0][start:], [block]]
        elif len(lanes) == 1:
            lanes[0].append(block)
        elif _goes_on_in_last_cell(lanes, block, following):
            lanes[-1].append(block)
        elif not _is_beside_any(block, lanes[-3:]):
            yield lanes
            lanes = [[block]]
        elif lanes[-1][-1].box.gap_to(block.box) < 0:
            lanes[-1].append(block)
        elif any(lane[-1].box.is_over(block.box) for lane in lanes[1:][-3:]):
            # A further row begins, so the first lane is a label of several, or prose beside them.
            is_prose = len(_lines_of(lanes[0])) > MOST_LINES_OF_A_FIRST_CELL
            yield from [lanes[:1], lanes[1:]] if is_prose else [lanes]
            lanes = [[block]]
        else:
            lanes.append([block])
    yield lanes


def _start_of_first_cell(lane: Lane, second: Block) -> int | None:
    start = None
    for at in reversed(range(len(lane))[-MOST_LINES_OF_A_FIRST_CELL:]):
        block = lane[at]
        is_last = at == len(lane) - 1
        if block.box.gap_to(second.box) < 0 or not (is_last or _are_close(block, lane[at + 1])):
            break
        # Cells that are centred in their row may have no line at the same height.
        is_centred = start is None and around(b.box for b in lane[at:]).is_level_with(second.box)
        if is_centred or _is_beside(block, second):
            start = at
    return start


def _goes_on_in_last_cell(lanes: list[Lane], block: Block, following: Block | None) -> bool:
    """Unless it begins a row whose first cells are empty, or is a sum or a point of a list."""
    if block.box.gap_to(lanes[-2][-1].box) < 0 or not _are_close(lanes[-1][-1], block):
        return False
    if following and _is_beside(block, following) and not _is_beside_any(following, lanes[-3:-1]):
        return False
    text = block.cells[0][0].text
    return not scripts.is_a_figure(text) and not wraps.starts_a_list_item(f"{text} ")


def _is_beside_any(block: Block, lanes: list[Lane]) -> bool:
    ends = (each for lane in lanes for each in lane[:1] + lane[-MOST_LINES_OF_A_FIRST_CELL:])
    is_next_row = block.box.gap_to(lanes[0][0].box) < 0
    return not is_next_row and any(_is_beside(block, each) for each in ends)


def _is_beside(first: Block, second: Block) -> bool:
    return first.box.gap_to(second.box) >= 0 and first.box.is_level_with(second.box)


def _are_close(upper: Block, lower: Block) -> bool:
    gap = upper.box.bottom - lower.box.top
    return upper.box.is_over(lower.box) and gap < WIDEST_GAP_IN_A_CELL * upper.cells[0][-1].size
