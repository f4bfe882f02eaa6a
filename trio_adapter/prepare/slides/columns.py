"""Keeps each title of a comparison with its column. Docling reads a slide row by row."""

from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from trio_adapter.prepare.office.drawn_text import paragraphs_of
from trio_adapter.prepare.office.markup import Element, as_integer, beside, find, name_of
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.slides.places import OF_THE_WHOLE_SLIDE, Places, own_place, slot_of
from trio_adapter.prepare.slides.shapes import DRAWING

MOST_SHAPES = 100  # more make a drawing, and each is compared with every other


@dataclass(eq=False)
class Box:
    shape: Element
    place: Element  # its `xfrm`, or that of the layout's placeholder
    is_a_placeholder: bool
    paragraphs: int
    left: int
    top: int
    width: int
    height: int

    def is_over(self, other: "Box") -> bool:
        """In one column, with no more than the taller one's height between them."""
        shared = min(self.left + self.width, other.left + other.width) - max(self.left, other.left)
        gap = other.top - self.top - self.height
        is_next = -self.height / 2 < gap <= max(self.height, other.height)
        return is_next and shared > 0.8 * min(self.width, other.width)

    def is_beside(self, other: "Box") -> bool:
        return self is not other and abs(self.top - other.top) < self.height / 2

    def may_be_title_of(self, other: "Box") -> bool:
        return self.paragraphs == 1 and (other.paragraphs > 1 or other.height >= 1.5 * self.height)


def group_titled_columns(package: Package, part: str) -> None:
    """Docling reads a group to its end before it goes on."""
    places = Places(package)
    with package.editing(part) as root:
        for parent in list(root.iter("{*}spTree", "{*}grpSp")):
            if len(parent) <= MOST_SHAPES:
                shapes = parent.iterchildren("{*}sp", "{*}pic", "{*}graphicFrame")
                boxes = [_box_of(shape, places.of(shape, part)) for shape in shapes]
                for title, body in _titled_columns(list(filter(None, boxes))):
                    _group(title, body)


def _titled_columns(boxes: list[Box]) -> list[tuple[Box, Box]]:
    """Positions alone cannot tell these from a table of boxes, so the file must say more.

    The layout has made both boxes, the file lists each title right before its body, or every
    body in the row has several paragraphs and so is no label.
    """
    under = {
        box: min(below, key=lambda each: each.top)
        for box in boxes
        if (below := [other for other in boxes if box.is_over(other)])
    }
    bodies = {box: body for box, body in under.items() if box.may_be_title_of(body)}
    in_rows = {box for box in boxes if any(map(box.is_beside, boxes))}

    def is_stated(title: Box, body: Box) -> bool:
        if title.is_a_placeholder and body.is_a_placeholder:
            return True
        # A table may be listed column by column too, but its columns go on above or below.
        goes_on = (under.get(body) in in_rows and under[body] not in bodies) or any(
            under.get(over) is title and over not in bodies.values() for over in in_rows
        )
        are_lists = all(box.paragraphs > 1 for box in boxes if box is body or box.is_beside(body))
        return (are_lists or boxes.index(body) == boxes.index(title) + 1) and not goes_on

    titles = [title for title, body in bodies.items() if is_stated(title, body)]
    return [(title, bodies[title]) for title in titles if any(map(title.is_beside, titles))]


def _box_of(shape: Element, place: Element | None) -> Box | None:
    """None for what has no place, or nothing to read."""
    slot = slot_of(shape)
    if slot is not None and slot.get("type") in OF_THE_WHOLE_SLIDE:
        return None
    corner, size = find(place, "off"), find(place, "ext")
    paragraphs = sum(len(paragraphs_of(body)) for body in shape.iterfind("{*}txBody"))
    if corner is None or size is None or (name_of(shape) == "sp" and not paragraphs):
        return None
    numbers = [corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy")]
    return Box(shape, place, slot is not None, paragraphs, *map(as_integer, numbers))


def _group(title: Box, body: Box) -> None:
    group = title.shape.makeelement(beside(title.shape, "grpSp"))
    place = etree.SubElement(etree.SubElement(group, beside(group, "grpSpPr")), f"{DRAWING}xfrm")
    etree.SubElement(place, f"{DRAWING}off", x=str(title.left), y=str(title.top))
    title.shape.addprevious(group)
    for box in (title, body):
        looks = find(box.shape, "spPr")
        if looks is not None and own_place(box.shape) is None:  # in a group, nothing is inherited
            looks.insert(0, deepcopy(box.place))
        group.append(box.shape)
