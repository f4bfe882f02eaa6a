"""The text that a page holds and shows."""

from trio_adapter.causes.notices import Lack
from trio_adapter.local.pdf import copies, fields, gaps, initials, raised, sight
from trio_adapter.local.pdf.model import Page, Piece
from trio_adapter.local.pdf.source import Source


def read(source: Source, number: int) -> tuple[Page, list[Piece]]:
    """The page, as yet without lines, and its cells in the order in which they are drawn."""
    page, runs, widgets = source.page(number)
    runs = list(gaps.parted(list(initials.split_off(runs))))
    hidden_fields = []
    if drawing := source.drawing_of(page):
        page.rules, hidden_fields = drawing.shapes, drawing.hidden_fields
        # The parser itself leaves out what lies beyond the page.
        if sight.leave_out_unseen(page, runs, drawing) or drawing.has_text_outside:
            page.lacks.add(Lack.UNSEEN_TEXT)
        page.blacked_out = {n for n, box in enumerate(page.pictures) if drawing.may_black_out(box)}
        if drawing.has_attachments:
            page.lacks.add(Lack.ATTACHMENTS)
    copies.drop(runs)
    raised.mark(runs)
    cells = [cell for run in runs if (cell := run.piece()).text]
    cells = initials.joined(cells)
    return page, fields.as_shown(page, cells, widgets, hidden_fields)
