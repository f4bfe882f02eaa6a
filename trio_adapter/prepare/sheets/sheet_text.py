"""Adds the text boxes and SmartArt of a workbook's sheets, which Docling does not look at."""

from collections.abc import Iterator

from docling_core.types.doc import (
    BoundingBox,
    DocItemLabel,
    DoclingDocument,
    GroupLabel,
    ProvenanceItem,
)

from trio_adapter.prepare.office.drawn_text import paragraphs_of, smartart_lines
from trio_adapter.prepare.office.markup import (
    as_integer,
    attribute,
    current,
    is_in_hidden_shape,
    name_of,
)
from trio_adapter.prepare.office.package import Package


def add_text_boxes(package: Package, document: DoclingDocument) -> None:
    parts = dict(_sheets(package))
    sheets = [group for group in document.groups if group.label is GroupLabel.SHEET]
    for page, sheet in enumerate(sheets, 1):
        drawings = package.linked(parts[sheet.name], "drawing") if sheet.name in parts else []
        boxes = [box for drawing in drawings for box in _boxes(package, drawing)]
        for row, column, text in sorted(boxes, key=lambda box: box[:2]):
            place = BoundingBox(l=column, t=row, r=column + 1, b=row + 1)
            document.add_text(
                DocItemLabel.TEXT,
                text,
                prov=ProvenanceItem(page_no=page, bbox=place, charspan=(0, len(text))),
                parent=sheet,
                content_layer=sheet.content_layer,
            )
        if boxes:
            sheet.children.sort(key=lambda child: _row_of(child.resolve(document)))


def _row_of(item: object) -> float:
    return min((each.bbox.t for each in getattr(item, "prov", [])), default=float("inf"))


def _sheets(package: Package) -> Iterator[tuple[str, str]]:
    for book in package.linked("", "officeDocument"):
        links = package.links(book)
        for sheet in package.parse(book).iterfind("{*}sheets/{*}sheet"):
            if link := links.get(attribute(sheet, "id") or ""):
                yield sheet.get("name"), link.part


def _boxes(package: Package, drawing: str) -> Iterator[tuple[int, int, str]]:
    """Each paragraph, after the row and column of its shape's corner."""
    links = package.links(drawing)
    anchors = "twoCellAnchor", "oneCellAnchor", "absoluteAnchor"
    for anchor in current(package.parse(drawing), *anchors):
        row, column = (as_integer(anchor.findtext(f"{{*}}from/{{*}}{n}")) for n in ("row", "col"))
        for content in current(anchor, "txBody", "relIds"):
            if is_in_hidden_shape(content):
                continue
            if name_of(content) == "txBody":
                texts = paragraphs_of(content)
            else:
                texts = [line.text for line in smartart_lines(package, links, content)]
            yield from ((row, column, text) for text in texts)
