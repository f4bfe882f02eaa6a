"""The edits of an OpenDocument deck."""

import re

from trio_adapter.prepare.office.markup import Element, attribute, find, name_of, remove
from trio_adapter.prepare.office.open_document import (
    DRAW,
    Styles,
    keep_words_apart,
    keep_words_whole,
    styles_part,
)
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.slides.off_slide import is_off

_MILLIMETRES = {"mm": 1, "cm": 10, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6}
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_MILLIMETRES)})")


def edit_deck(package: Package, part: str) -> None:
    common = styles_part(package)
    with package.editing(part) as root:
        if (body := find(root, "body/presentation")) is None:
            return
        sizes, styles = _slide_sizes(common), Styles(common, root)
        for slide in body.iterfind(f"{DRAW}page"):
            if size := sizes.get(attribute(slide, "master-page-name")):
                animated = {attribute(each, "targetElement") for each in slide.iter("{*}*")}
                _drop_shapes_off(slide, size, animated - {None})
        keep_words_apart(body, styles)
        keep_words_whole(body, styles)


def _slide_sizes(common: Element) -> dict[str | None, complex | None]:
    layouts = {
        attribute(layout, "name"): find(layout, "page-layout-properties")
        for layout in common.iter("{*}page-layout")
    }
    return {
        attribute(master, "name"): _pair(
            layouts.get(attribute(master, "page-layout-name")), "page-width", "page-height"
        )
        for master in common.iter("{*}master-page")
    }


def _drop_shapes_off(holder: Element, size: complex, animated: set[str | None]) -> None:
    """A turned shape states its place in another way, and stays."""
    for shape in holder.findall(f"{DRAW}*"):
        if name_of(shape) == "g" and attribute(shape, "id") not in animated:
            _drop_shapes_off(shape, size, animated)
        start, extent = _pair(shape, "x", "y"), _pair(shape, "width", "height")
        if start is None or extent is None or attribute(shape, "transform"):
            continue
        stands_still = animated.isdisjoint(attribute(each, "id") for each in shape.iter("{*}*"))
        if stands_still and is_off([start, start + extent], size):
            remove(shape)


def _pair(element: Element | None, *names: str) -> complex | None:
    across, down = (_LENGTH.fullmatch(attribute(element, name) or "") for name in names)
    if not (across and down):
        return None
    return complex(*(float(each[1]) * _MILLIMETRES[each[2]] for each in (across, down)))
