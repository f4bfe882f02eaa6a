"""The edits of an OpenDocument deck."""

import cmath
import re
from functools import partial

from lxml import etree

from trio_adapter.prepare.office.margins import Margins
from trio_adapter.prepare.office.markup import Element, attribute, find, name_of, remove
from trio_adapter.prepare.office.open_document import (
    DRAW,
    TEXT,
    Styles,
    drop_aids_to_reading,
    keep_words_apart,
    keep_words_whole,
    move_pictures_to_parts,
    styles_part,
    write_out_symbols,
)
from trio_adapter.prepare.office.open_lists import list_styles
from trio_adapter.prepare.office.open_tables import take_out_banners
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.slides.odp_numbering import Numbering
from trio_adapter.prepare.slides.off_slide import is_off

_MILLIMETRES = {"mm": 1, "cm": 10, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6}
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_MILLIMETRES)})")
_TURNED = re.compile(r"rotate ?\((-?\d*\.?\d+)\) ?translate ?\((\S+) (\S+)\)")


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
        Numbering(styles, list_styles(common, root), package.lacks).write_out(body)
        take_out_banners(body)
        _write_out_footers(body, styles)
        write_out_symbols(body, styles)
        move_pictures_to_parts(body, package)
        drop_aids_to_reading(body)
        keep_words_apart(body, styles)
        keep_words_whole(body, styles)


def _write_out_footers(body: Element, styles: Styles) -> None:
    """Slides refer to them by name. Each text goes to the end of the first slide that shows it."""
    declared = body.iterchildren("{*}footer-decl")
    texts, margins = {attribute(each, "name"): each.text or "" for each in declared}, Margins([])
    for slide in body.iterfind(f"{DRAW}page"):
        setting = partial(styles.setting, slide, group="drawing-page-properties")
        if setting("visibility") == "hidden" or setting("display-footer") == "false":
            continue
        for line in margins.new_lines([texts.get(attribute(slide, "use-footer-name"), "")]):
            box = etree.SubElement(etree.SubElement(slide, f"{DRAW}frame"), f"{DRAW}text-box")
            etree.SubElement(box, f"{TEXT}p").text = line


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
    for shape in holder.findall(f"{DRAW}*"):
        if name_of(shape) == "g" and attribute(shape, "id") not in animated:
            _drop_shapes_off(shape, size, animated)
        if not (corners := _corners(shape)):
            continue
        stands_still = animated.isdisjoint(attribute(each, "id") for each in shape.iter("{*}*"))
        if stands_still and is_off(corners, size):
            remove(shape)


def _corners(shape: Element) -> list[complex]:
    """None for a shape that is skewed, or whose place the file does not state."""
    start, extent, angle = _pair(shape, "x", "y"), _pair(shape, "width", "height"), 0.0
    if transform := attribute(shape, "transform"):
        if start or not (turned := _TURNED.fullmatch(transform)):
            return []
        start, angle = _point(turned[2], turned[3]), float(turned[1])
    if start is None or extent is None:
        return []
    upright = (0, extent.real, extent.imag * 1j, extent)
    return [start + corner * cmath.rect(1, -angle) for corner in upright]


def _pair(element: Element | None, *names: str) -> complex | None:
    return _point(*(attribute(element, name) or "" for name in names))


def _point(*lengths: str) -> complex | None:
    across, down = map(_LENGTH.fullmatch, lengths)
    if not (across and down):
        return None
    return complex(*(float(each[1]) * _MILLIMETRES[each[2]] for each in (across, down)))
