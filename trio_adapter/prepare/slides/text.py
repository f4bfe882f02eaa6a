"""Moves text that a slide shows to where Docling looks for it."""

from lxml import etree

from trio_adapter.prepare.office.drawn_text import smartart_lines
from trio_adapter.prepare.office.markup import beside, find, name_of
from trio_adapter.prepare.office.package import Package

DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def unwrap_newer_shapes(package: Package, part: str) -> None:
    """A shape with an equation is stored as one of two alternatives, and Docling reads neither."""
    root, is_edited = package.parse(part), False
    for choice in root.findall(".//{*}AlternateContent/{*}Choice[1]"):
        wrapper = choice.getparent()
        is_a_shape = name_of(wrapper.getparent()) in {"spTree", "grpSp"}
        if is_a_shape and choice.find(".//{*}t") is not None:
            for shape in list(choice):
                wrapper.addprevious(shape)
            wrapper.getparent().remove(wrapper)
            is_edited = True
    if is_edited:
        package.store(part, root)


def write_out_slide_smartart(package: Package, part: str) -> None:
    """Each diagram becomes a text box in its place, with its outline as a list."""
    root, links = package.parse(part), package.links(part)
    for frame in root.findall(".//{*}graphicFrame"):
        reference, label = find(frame, "graphic/graphicData/relIds"), frame.find("*/{*}cNvPr")
        if reference is None or label is None:
            continue
        box = frame.makeelement(beside(frame, "sp"))
        names, looks, body = (
            etree.SubElement(box, beside(frame, name)) for name in ("nvSpPr", "spPr", "txBody")
        )
        names.append(label)  # which says whether it is hidden
        etree.SubElement(names, beside(frame, "cNvSpPr"), txBox="1")
        etree.SubElement(looks, f"{DRAWING}xfrm").extend(frame.findall("{*}xfrm/*"))
        for line in smartart_lines(package, links, reference):
            paragraph = etree.SubElement(body, f"{DRAWING}p")
            properties = etree.SubElement(paragraph, f"{DRAWING}pPr", lvl=str(line.depth))
            etree.SubElement(properties, f"{DRAWING}buChar", char="•")
            run = etree.SubElement(paragraph, f"{DRAWING}r")
            etree.SubElement(run, f"{DRAWING}t").text = line.text
        frame.getparent().replace(frame, box)
    package.store(part, root)
