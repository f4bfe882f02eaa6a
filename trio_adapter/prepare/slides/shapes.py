"""New shapes in the place of a frame that holds a table, a chart or a diagram."""

from copy import deepcopy

from lxml import etree

from trio_adapter.prepare.office.markup import Element, beside

DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"

_TABLE = "http://schemas.openxmlformats.org/drawingml/2006/table"


def new_text_box(frame: Element, paragraphs: list[Element]) -> Element:
    """It is hidden if the frame is. Docling reads shapes of one place in the file's order."""
    box = frame.makeelement(beside(frame, "sp"))
    names, looks, body = (
        etree.SubElement(box, beside(frame, name)) for name in ("nvSpPr", "spPr", "txBody")
    )
    names.extend(map(deepcopy, frame.iterfind("*/{*}cNvPr")))
    etree.SubElement(names, beside(frame, "cNvSpPr"), txBox="1")
    etree.SubElement(looks, f"{DRAWING}xfrm").extend(map(deepcopy, frame.iterfind("{*}xfrm/*")))
    body.extend(paragraphs)
    return box


def new_table(frame: Element, rows: list[list[str]]) -> Element:
    holder = deepcopy(frame)
    for data in holder.iterfind("{*}graphic/{*}graphicData"):
        data.clear()
        data.set("uri", _TABLE)
        table = etree.SubElement(data, f"{DRAWING}tbl")
        for texts in rows:
            row = etree.SubElement(table, f"{DRAWING}tr")
            for text in texts:
                cell = etree.SubElement(row, f"{DRAWING}tc")
                etree.SubElement(cell, f"{DRAWING}txBody").append(new_paragraph(text))
    return holder


def new_paragraph(text: str) -> Element:
    paragraph = etree.Element(f"{DRAWING}p")
    etree.SubElement(etree.SubElement(paragraph, f"{DRAWING}r"), f"{DRAWING}t").text = text
    return paragraph
