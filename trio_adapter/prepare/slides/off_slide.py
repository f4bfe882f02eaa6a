"""Removes the shapes that are parked beside a slide, where no audience sees them."""

import cmath
import math
from collections.abc import Iterable, Iterator

from trio_adapter.prepare.office.markup import Element, as_integer, attribute, find, remove
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.slides.places import SHAPES, Places

# A point is a complex number here, which makes turning it a multiplication.

_PER_DEGREE = 60_000


def is_off(points: Iterable[complex], size: complex) -> bool:
    """Whether all of them lie past one edge of a slide of that size."""
    xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
    return _is_outside(xs, size.real) or _is_outside(ys, size.imag)


def _is_outside(values: tuple[float, ...], length: float) -> bool:
    """The text of a box without a size, at the very edge, spills onto the slide."""
    return min(values) >= length or (max(values) <= 0 and min(values) < 0)


def drop_shapes_off_slides(package: Package, part: str) -> None:
    """`part` is the presentation. A shape that is animated may come in, so it stays."""
    size = _pair(find(package.parse(part), "sldSz"), "cx", "cy")
    if not (size.real and size.imag):
        return
    places = Places(package)
    for slide in package.linked(part, "slide"):
        with package.editing(slide) as root:
            animated = {each.get("spid") for each in root.iterfind("{*}timing//*[@spid]")}
            for shape in list(root.iter(*SHAPES)):
                corners = _corners(shape, places.of(shape, slide))
                if corners and is_off(corners, size) and animated.isdisjoint(_ids_around(shape)):
                    remove(shape)


def _ids_around(shape: Element) -> Iterator[str]:
    for each in [shape, *shape.iterancestors("{*}grpSp")]:
        yield from (label.get("id") for label in each.iterfind("*/{*}cNvPr"))


def _corners(shape: Element, place: Element | None) -> list[complex]:
    """On the slide, or none if the file does not say."""
    if place is None or find(place, "off") is None or find(place, "ext") is None:
        return []
    corners = [_placed(share, place) for share in (0, 1, 1j, 1 + 1j)]
    for group in shape.iterancestors("{*}grpSp"):
        frame = find(group, "grpSpPr/xfrm")
        start, size = _pair(find(frame, "chOff"), "x", "y"), _pair(find(frame, "chExt"), "cx", "cy")
        if frame is not None and size.real and size.imag:
            shares = (_scaled(each - start, 1 / size.real, 1 / size.imag) for each in corners)
            corners = [_placed(share, frame) for share in shares]
    return corners


def _placed(share: complex, place: Element) -> complex:
    """Where a point lies that is given in shares of a box, which may be flipped and turned."""
    start, size = _pair(find(place, "off"), "x", "y"), _pair(find(place, "ext"), "cx", "cy")
    across, down = (-1 if place.get(flip) in {"1", "true"} else 1 for flip in ("flipH", "flipV"))
    from_the_middle = _scaled(share - (0.5 + 0.5j), across * size.real, down * size.imag)
    turn = cmath.rect(1, math.radians(as_integer(place.get("rot")) / _PER_DEGREE))
    return start + size / 2 + from_the_middle * turn


def _scaled(point: complex, across: float, down: float) -> complex:
    return complex(point.real * across, point.imag * down)


def _pair(element: Element | None, across: str, down: str) -> complex:
    return complex(as_integer(attribute(element, across)), as_integer(attribute(element, down)))
