"""Gives each table the plain shape that Docling reads whole, and its titles and notes once."""

from itertools import compress, takewhile

from trio_adapter.prepare.web.tree import CELLS, ROW_GROUPS, Element, Text

_ROW_PARTS = {"tr", *CELLS}
_SPANS = ["colspan", "rowspan"]
_WIDEST_SPAN = 1000  # as in browsers


def mend_tables(page: Element) -> None:
    for table in list(page.elements("table")):
        strays = _keep_only_rows(table)
        titles, notes = _take_out_banners(table)
        if strays or titles or notes:
            # A title follows the caption, as on the page.
            captions = [
                each for each in table.child_elements() if each.name == "caption" and titles
            ]
            inner = Element("table", table.attributes, table.children)
            for each in (*captions, *titles, *notes):
                each.name = "div"
            inner.children = [child for child in inner.children if child not in captions]
            table.name, table.attributes = "div", {}
            table.children = [*strays, *captions, *titles, inner, *notes]


def hide_cells_of_collapsed_columns(page: Element) -> None:
    """Where cells are merged, their places are in doubt, and so they stay."""
    for table in page.elements("table"):
        are_collapsed = [
            column.style("visibility") == "collapse"
            for column in table.elements("col", skipping={"tr", "table"})
            for _ in range(min(column.integer("span", 1), _WIDEST_SPAN))
        ]
        rows = list(map(_cells_of, _rows_of(table))) if any(are_collapsed) else []
        spans = (cell.integer(name, 1) for row in rows for cell in row for name in _SPANS)
        if all(span == 1 for span in spans):
            for cell in (cell for row in rows for cell in compress(row, are_collapsed)):
                cell.attributes["hidden"] = ""


def _keep_only_rows(table: Element) -> list[Element | Text]:
    """Returns what stood outside any cell, which a browser shows above the table."""
    strays = _keep_only(table, {"caption", "colgroup", "col", *ROW_GROUPS, *_ROW_PARTS})
    for group in table.child_elements():
        if group.name in ROW_GROUPS:
            strays += _keep_only(group, _ROW_PARTS)
            _put_cells_in_rows(group)
    _put_cells_in_rows(table)
    for row in _rows_of(table):
        strays += _keep_only(row, CELLS)
    return strays


def _keep_only(parent: Element, names: set[str]) -> list[Element | Text]:
    """Rows and cells come out of a wrapper, such as a form. Whatever else shows is returned."""
    kept: list[Element | Text] = []
    strays: list[Element | Text] = []
    waiting = parent.children[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Text):
            (strays if node.value.strip() else kept).append(node)
        elif node.name in names or node.name in {"template", "noscript"}:
            kept.append(node)
        elif node.name != "table" and any(node.elements(*_ROW_PARTS, skipping={"table"})):
            waiting += reversed(node.children)
        else:
            (strays if node.first_words() else kept).append(node)
    parent.children = kept
    return [Element("div", children=[stray]) for stray in strays]


def _put_cells_in_rows(parent: Element) -> None:
    children: list[Element | Text] = []
    row = None
    for child in parent.children:
        if isinstance(child, Element) and child.name in CELLS:
            if not row:
                children.append(row := Element("tr"))
            row.children.append(child)
        else:
            children.append(child)
            row = row if isinstance(child, Text) else None
    parent.children = children


def _take_out_banners(table: Element) -> tuple[list[Element], list[Element]]:
    """Returns the cells that span the whole table above its other rows, and those below them.

    LightRAG would index such a cell once for each column, and take a title for the header.
    """
    rows = [(row, cells) for row in _rows_of(table) if (cells := _cells_of(row))]
    width = max((sum(map(_width_of, cells)) for _, cells in rows if cells[1:]), default=0)
    banners = {
        row: cells[0]
        for row, cells in rows
        if not cells[1:] and 1 < width <= _width_of(cells[0]) and cells[0].first_words()
    }
    for cell in banners.values():
        del cell.attributes["colspan"]
    above = list(takewhile(banners.__contains__, (row for row, _ in rows)))
    below = list(takewhile(banners.__contains__, (row for row, _ in reversed(rows))))[::-1]
    if leaving := {*above, *below}:
        for parent in table.elements("table", *ROW_GROUPS, skipping={"tr", "caption"}):
            parent.children = [child for child in parent.children if child not in leaving]
    return [banners[row] for row in above], [banners[row] for row in below]


def _rows_of(table: Element) -> list[Element]:
    """As they are shown: the foot comes last, wherever it is written."""
    parts = sorted(table.child_elements(), key=lambda part: part.name == "tfoot")
    rows = (part.child_elements() if part.name in ROW_GROUPS else [part] for part in parts)
    return [row for some in rows for row in some if row.name == "tr"]


def _cells_of(row: Element) -> list[Element]:
    return [cell for cell in row.child_elements() if cell.name in CELLS]


def _width_of(cell: Element) -> int:
    return max(cell.integer("colspan", 1), 1)
