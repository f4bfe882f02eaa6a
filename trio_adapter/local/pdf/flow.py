"""Puts the pages' blocks in one order, in which a paragraph goes on in the next column or page."""

from collections.abc import Iterable, Iterator

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Block, Page, Piece, Role
from trio_adapter.local.pdf.tolerances import FULL, PICTURE_OVERHANG, SHORTEST_LONE_LINE

# These wait for the end of a paragraph that they would cut.
_ASIDES = {Role.MARGIN, Role.PICTURE, Role.BOOKMARK}


def through_pages(pages: Iterable[tuple[Page, list[Block]]]) -> list[Block]:
    result: list[Block] = []
    last: Block | None = None
    for page, blocks in pages:
        for block in _with_margins(page, _with_pictures(page, blocks)):
            if block.role in _ASIDES:
                result.append(block)
            elif last and _goes_on_in(last, block, is_cut=last is not result[-1]):
                last.cells[0] += block.cells[0]
                last.places += block.places
            else:
                result.append(last := block)
        if page.repeats and not (blocks or page.headers or page.footers or page.pictures):
            first, box = page.repeats[0]  # so that the page does not look lost
            first.places.append((page.number, box))
    return result


def _with_margins(page: Page, blocks: list[Block]) -> Iterator[Block]:
    yield from page.headers
    yield from blocks
    yield from page.footers


def _with_pictures(page: Page, blocks: list[Block]) -> list[Block]:
    """Each stands before the first text under it, and so comes under the right heading."""
    before: dict[Block | None, list[Block]] = {}
    for box in page.pictures:
        foot = box.bottom + PICTURE_OVERHANG
        under = (b for b in blocks if b.box.top <= foot and box.angle == b.box.angle)
        below = next((block for block in under if block.box.right > box.left), None)
        before.setdefault(below, []).append(Block(Role.PICTURE, [(page.number, box)]))
    placed = [each for block in blocks for each in [*before.get(block, []), block]]
    return placed + before.get(None, [])


def _goes_on_in(last: Block, block: Block, is_cut: bool) -> bool:
    if last.role is not Role.PARAGRAPH or block.role is not Role.PARAGRAPH:
        return False
    (page, box), (next_page, next_box) = last.places[-1], block.places[0]
    is_in_next_column = next_box.top > box.bottom and next_box.gap_to(box) > 0
    is_after_a_break = next_page == page + 1 if next_page != page else is_cut or is_in_next_column
    return is_after_a_break and box.angle == next_box.angle and _runs_on(*last.cells, *block.cells)


def _runs_on(lines: list[Piece], more: list[Piece]) -> bool:
    line, following = lines[-1], more[0]
    if scripts.ends_a_sentence(line.text) or not wraps.have_one_size(line, following):
        return False
    width = max(each.box.width for each in lines[-3:] + more[:3])
    is_prose = len(lines) > 1 or scripts.columns_of(line.text) >= SHORTEST_LONE_LINE
    is_full = wraps.needs(line, following) >= FULL * width
    match wraps.sign_between(line.text, following.text):
        case wraps.Sign.SPLITS_A_WORD:
            return is_full
        case wraps.Sign.RUNS_ON:
            return is_full and (is_prose or len(more) > 1)
        case wraps.Sign.UNCLEAR:  # the next slide's title is neither wrapped nor a sentence
            is_more_prose = len(more) > 2 or scripts.ends_a_sentence(more[-1].text)
            return is_full and is_prose and is_more_prose and line.text[-1].isalnum()
    return False
