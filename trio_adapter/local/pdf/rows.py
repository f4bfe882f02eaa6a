"""Joins what stands side by side into rows, and leaves columns of prose apart."""

from collections.abc import Iterator
from itertools import zip_longest

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Block, Role, around
from trio_adapter.local.pdf.tolerances import MOST_LINES_OF_A_FIRST_CELL, WIDEST_GAP_IN_A_CELL

Lane = list[Block]  # under each other, as the paragraphs in a cell or in a column


def joined(paragraphs: list[Block]) -> Iterator[Block]:
    for lanes in _side_by_side(paragraphs):
        # Two columns have several lines each. A row has a name or a figure of one line.
        if len(lanes) > 1 and any(len(lane) == 1 == len(lane[0].cells[0]) for lane in lanes):
            blocks = [block for lane in lanes for block in lane]
            page, _ = blocks[0].places[0]
            cells = [cell for block in blocks for cell in block.cells]
            yield Block(Role.ROW, [(page, around(block.box for block in blocks))], cells)
        else:
            yield from (block for lane in lanes for block in lane)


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
        if _is_beside(block, second):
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
