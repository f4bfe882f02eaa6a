"""A form's checkboxes and option buttons, which Excel keeps in a drawing of an older kind."""

from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from trio_adapter.prepare.office.markup import as_integer
from trio_adapter.prepare.office.symbols import EMPTY, TICKED
from trio_adapter.prepare.sheets.model import Cell, Kind, Sheet


def add_checkboxes(sheet: Sheet, drawing: bytes) -> None:
    """Each goes into the cell that it lies on, so that it stays with its question."""
    if not (boxes := list(_boxes(drawing))):
        return
    cells = {(cell.row, cell.column): cell for row in sheet.rows for cell in row}
    for top, left, _, text in sorted(boxes, reverse=True):
        covering = (
            a for a in sheet.merges if a.top <= top <= a.bottom and a.left <= left <= a.right
        )
        row, column = next(covering, (top, left))[:2]
        cell = cells.setdefault((row, column), Cell(row, column, ""))
        cell.text, cell.kind = f"{text} {cell.text}".strip(), Kind.WORDS
    in_rows = groupby(sorted(cells), key=lambda place: place[0])
    sheet.rows = [[cells[place] for place in places] for _, places in in_rows]
    sheet.is_misread = True


def _boxes(drawing: bytes) -> Iterator[tuple[int, int, int, str]]:
    """Row, column, the offset within that, and text."""
    if b"Checkbox" not in drawing and b"Radio" not in drawing:
        return
    drawing = drawing.replace(b"<br>", b" ")  # Excel does not close it.
    parser = etree.XMLParser(resolve_entities=False, recover=True)
    for data in etree.fromstring(drawing, parser).iter("{*}ClientData"):
        shape, anchor = data.getparent(), (data.findtext("{*}Anchor") or "").split(",")
        is_a_box = data.get("ObjectType") in {"Checkbox", "Radio"} and len(anchor) == 8
        if is_a_box and "visibility:hidden" not in "".join(shape.get("style", "").split()):
            left, offset, top, _, _, _, bottom, _ = map(as_integer, anchor)
            label = "".join(t for box in shape.iterfind("{*}textbox") for t in box.itertext())
            mark = TICKED if as_integer(data.findtext("{*}Checked")) == 1 else EMPTY
            # A box is often a little taller than its row.
            yield (top + bottom) // 2 + 1, left + 1, offset, " ".join([mark, *label.split()])
