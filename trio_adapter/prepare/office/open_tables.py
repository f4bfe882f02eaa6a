"""The tables of OpenDocument's texts and decks."""

from itertools import takewhile

from lxml import etree

from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    beside,
    name_of,
    nearest,
    remove,
)
from trio_adapter.prepare.office.open_document import DRAW, TEXT

_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_SPAN = "number-columns-spanned"


def take_out_banners(body: Element) -> None:
    """LightRAG would index a cell as wide as its table once for each column."""
    for table in body.findall(".//{*}table"):
        rows = {
            row: row.findall("{*}table-cell")
            for row in table.iter("{*}table-row")
            if nearest(row, "table") is table
        }
        width = max((sum(map(_width_of, cells)) for cells in rows.values() if cells[1:]), default=0)
        banners = {row: cells[0] for row, cells in rows.items() if _is_a_banner(cells, width)}
        for cell in banners.values():
            cell.set(beside(cell, _SPAN), "1")
        is_on_a_slide = name_of(table.getparent()) == "frame"
        place = table.getparent() if is_on_a_slide else table
        for row in takewhile(banners.__contains__, rows):
            for block in _blocks_of(banners[row], is_on_a_slide):
                place.addprevious(block)
            remove(row)
        for row in takewhile(banners.__contains__, reversed(rows)):
            for block in reversed(_blocks_of(banners[row], is_on_a_slide)):
                place.addnext(block)
            remove(row)


def _is_a_banner(cells: list[Element], width: int) -> bool:
    is_alone = len(cells) == 1 and as_integer(attribute(cells[0], "number-rows-spanned"), 1) == 1
    return is_alone and 1 < width <= _width_of(cells[0])


def _width_of(cell: Element) -> int:
    repeats = as_integer(attribute(cell, "number-columns-repeated"), 1)
    return repeats * as_integer(attribute(cell, _SPAN), 1)


def _blocks_of(cell: Element, needs_a_frame: bool) -> list[Element]:
    if not needs_a_frame:
        return list(cell)
    frame = etree.Element(f"{DRAW}frame")
    etree.SubElement(frame, f"{DRAW}text-box").extend(list(cell))
    return [frame]


def keep_notes_out_of_cells(body: Element) -> None:
    """For a cell with a type and no text of its own, Docling takes the text of its notes."""
    for note in body.iter(f"{TEXT}note"):
        if (cell := nearest(note, "table-cell")) is not None:
            cell.attrib.pop(_VALUE_TYPE, None)
