"""Takes titles and notes out of the tables whose whole width they span."""

from itertools import takewhile

from trio_adapter.prepare.office.markup import Element, as_integer, find, name_of, remove
from trio_adapter.prepare.word.story import Story
from trio_adapter.prepare.word.styles import value


def take_out_banners(story: Story) -> None:
    """LightRAG would index such a cell once for each column, and take a title for the header."""
    for table in story.all("tbl"):
        rows = {row: row.findall("{*}tc") for row in table.iterfind("{*}tr")}
        width = max((sum(map(_width_of, cells)) for cells in rows.values() if cells[1:]), default=0)
        banners = {row: cells[0] for row, cells in rows.items() if _is_a_banner(cells, width)}
        for cell in banners.values():
            remove(find(cell, "tcPr/gridSpan"))
        for row in takewhile(banners.__contains__, rows):
            for block in _blocks_of(banners[row]):
                table.addprevious(block)
            remove(row)
        for row in takewhile(banners.__contains__, reversed(rows)):
            for block in reversed(_blocks_of(banners[row])):
                table.addnext(block)
            remove(row)


def _is_a_banner(cells: list[Element], width: int) -> bool:
    is_alone = len(cells) == 1 and find(cells[0], "tcPr/vMerge") is None
    return is_alone and 1 < width <= _width_of(cells[0])


def _width_of(cell: Element) -> int:
    return as_integer(value(cell, "tcPr/gridSpan"), 1)


def _blocks_of(cell: Element) -> list[Element]:
    return [block for block in cell if name_of(block) != "tcPr"]
