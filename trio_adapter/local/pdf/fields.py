"""The values in a form's fields. The parser draws only those that the file has a drawing of."""

from collections import Counter
from collections.abc import Iterator

from docling_core.types.doc.page import PdfWidget

from trio_adapter.causes.notices import Lack
from trio_adapter.local.pdf.model import Box, Page, Piece
from trio_adapter.local.pdf.tolerances import FIELD_SIZE

_TICKED = "\u2612"
_PASSWORD, _RADIO_BUTTON, _PUSH_BUTTON = 1 << 13, 1 << 15, 1 << 16


def as_shown(
    page: Page, cells: list[Piece], widgets: list[PdfWidget], hidden: list[Box]
) -> list[Piece]:
    """The cells with every field's value, but for those of the fields that are hidden."""

    def is_hidden(cell: Piece) -> bool:
        return cell.is_a_field and any(box.holds(*cell.box.turned_to(0).centre) for box in hidden)

    cells = [*cells, *_undrawn(widgets, cells)]
    shown = [cell for cell in cells if not is_hidden(cell)]
    if len(shown) < len(cells):
        page.lacks.add(Lack.UNSEEN_TEXT)
    return shown


def _undrawn(widgets: list[PdfWidget], cells: list[Piece]) -> Iterator[Piece]:
    # The page may be turned, and a value runs as its label does.
    angles = Counter(cell.box.angle for cell in cells)
    angle = max(angles, key=angles.__getitem__, default=0)
    for widget in widgets:
        if value := _value_of(widget):
            rect = widget.rect.to_bounding_box()
            box = Box(rect.l, rect.b, rect.r, rect.t)
            inside = (cell for cell in cells if box.holds(*cell.box.turned_to(0).centre))
            # Some programs print the value on the page and keep the field as well.
            if not any(cell.is_a_field or cell.text == value for cell in inside):
                box = box.turned_to(angle)
                yield Piece(value, box, min(box.height, FIELD_SIZE), is_a_field=True)


def _value_of(widget: PdfWidget) -> str:
    text, flags = widget.widget_text or "", widget.widget_field_flags or 0
    if widget.widget_field_type == "/Btn":
        # The buttons of a group share their value, so only its own state tells of each.
        is_alone = not flags & (_RADIO_BUTTON | _PUSH_BUTTON)
        state = widget.widget_appearance_state or (text if is_alone else "")
        return "" if state in {"", "/Off"} else _TICKED
    if widget.widget_field_type == "/Sig" or flags & _PASSWORD:
        return ""
    return " ".join(text.split())
