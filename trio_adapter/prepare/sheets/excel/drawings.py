"""What floats above a sheet's cells: pictures, charts, text boxes, SmartArt and comments."""

from collections.abc import Callable, Iterator

from trio_adapter.prepare.office.drawn_text import paragraphs_of, smartart_lines
from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    current,
    find,
    is_in_hidden_shape,
    name_of,
)
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.sheets.excel.charts import Chart
from trio_adapter.prepare.sheets.excel.hiding import YES
from trio_adapter.prepare.sheets.excel.references import area_of
from trio_adapter.prepare.sheets.excel.strings import as_shown, read_string
from trio_adapter.prepare.sheets.model import Block, Comment, Picture, Placed, Sheet, paragraph

_ANCHORS = "twoCellAnchor", "oneCellAnchor", "absoluteAnchor"


def add_drawing(
    sheet: Sheet, package: Package, part: str, sheet_named: Callable[[str], Sheet | None]
) -> None:
    links = package.links(part)
    for anchor in current(package.parse(part), *_ANCHORS):
        row, column = _corner(anchor, "from")
        for content in current(anchor, "txBody", "relIds", "pic", "chart"):
            kind, blocks = name_of(content), list[Block]()
            if _is_hidden(content) or _is_folded_away(anchor, sheet):
                sheet.is_misread = True
            elif kind == "txBody":
                blocks += map(paragraph, paragraphs_of(content))
            elif kind == "relIds":
                blocks += (paragraph(line.text) for line in smartart_lines(package, links, content))
            elif link := links.get(_link_id(content) or ""):
                is_chart = link.kind == "chart"
                blocks += Chart(package.parse(link.part), sheet_named).blocks() if is_chart else []
                blocks += [Picture(link.part)] if link.kind == "image" else []
            # Docling reads a picture unless it is in a group, and only its newer releases a chart.
            is_read = kind == "pic" and content.getparent() is anchor
            sheet.is_misread |= bool(blocks) and not is_read
            sheet.drawn += (Placed(row, column, block) for block in blocks)


def _corner(anchor: Element, which: str) -> tuple[int, int]:
    row, column = (as_integer(anchor.findtext(f"{{*}}{which}/{{*}}{n}")) for n in ("row", "col"))
    return row + 1, column + 1


def _link_id(content: Element) -> str | None:
    return attribute(content, "id") or attribute(find(content, "blipFill/blip"), "embed")


def _is_hidden(content: Element) -> bool:
    is_a_hidden_picture = attribute(find(content, "nvPicPr/cNvPr"), "hidden") in YES
    return is_a_hidden_picture or is_in_hidden_shape(content)


def _is_folded_away(anchor: Element, sheet: Sheet) -> bool:
    """A shape that is sized with its cells vanishes when they all are hidden."""
    if name_of(anchor) != "twoCellAnchor" or anchor.get("editAs", "twoCell") != "twoCell":
        return False
    (top, left), (bottom, right) = _corner(anchor, "from"), _corner(anchor, "to")
    rows, columns = range(top, max(top, bottom) + 1), range(left, max(left, right) + 1)
    return all(row in sheet.hidden_rows for row in rows) or all(
        column in sheet.hidden_columns for column in columns
    )


def comments_in(root: Element) -> Iterator[Comment]:
    authors = dict(enumerate(each.text or "" for each in root.iterfind("{*}authors/{*}author")))
    for comment in root.iterfind("{*}commentList/{*}comment"):
        area, text = area_of(comment.get("ref")), find(comment, "text")
        if area and text is not None:
            author = authors.get(as_integer(comment.get("authorId")), "")
            yield Comment(area.top, area.left, author, as_shown(read_string(text)))
