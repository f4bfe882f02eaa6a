"""The pixels of a rendered page."""

import re

import numpy
from numpy.typing import NDArray

from trio_adapter.local.pdf.drawing import Colour, Drawing
from trio_adapter.local.pdf.model import Box
from trio_adapter.local.pdf.tolerances import DARKEST_SHADE, ONE_SHADE, PIXELS_IN_A_POINT

Pixels = NDArray[numpy.uint8]


class View:
    def __init__(self, drawing: Drawing) -> None:
        self._area = drawing.area
        self._bitmap = bitmap = drawing.rendered(self._area, PIXELS_IN_A_POINT)
        self._pixels: Pixels = bitmap.to_numpy()[..., :3]
        self._scales = bitmap.width / self._area.width, bitmap.height / self._area.height

    def shade_of(self, box: Box) -> Colour | None:
        """None unless all of the box is one shade."""
        pixels = self.within(box).reshape(-1, 3)
        if not pixels.size or not _are_alike(pixels.min(0), pixels.max(0)):
            return None
        red, green, blue = pixels[0].tolist()
        return red, green, blue

    def ground_if_same(self, other: "View", box: Box) -> Colour | None:
        """The box's usual colour, if it looks the same in the other view."""
        ours, theirs = self.within(box), other.within(box)
        if (
            not ours.size
            or not _are_alike(numpy.minimum(ours, theirs), numpy.maximum(ours, theirs)).all()
        ):
            return None
        red, green, blue = numpy.median(ours, axis=(0, 1)).astype(int).tolist()
        return red, green, blue

    def blanks_in(self, box: Box, width: float) -> list[tuple[float, float]]:
        """From where to where, for at least that width, a level box is the same top to bottom."""
        pixels, scale = self.within(box), self._scales[0]
        if not pixels.size:
            return []
        columns = _are_alike(pixels.min(0), pixels.max(0)).tobytes()
        left = max(box.left, self._area.left)
        blanks = re.finditer(b"\1{%d,}" % max(width * scale, 1), columns)
        return [(left + blank.start() / scale, left + blank.end() / scale) for blank in blanks]

    def within(self, box: Box) -> Pixels:
        """At least three each way, so that the smallest print has both ink and paper."""
        box, area, (x_scale, y_scale) = box.turned_to(0), self._area, self._scales
        rows = _span((area.top - box.top) * y_scale, (area.top - box.bottom) * y_scale)
        columns = _span((box.left - area.left) * x_scale, (box.right - area.left) * x_scale)
        return self._pixels[rows, columns]


def are_one_shade(first: Colour, second: Colour) -> bool:
    return bool(_are_alike(numpy.minimum(first, second), numpy.maximum(first, second)))


def _are_alike(darkest: Pixels, lightest: Pixels) -> NDArray[numpy.bool_]:
    spread = numpy.maximum(lightest, DARKEST_SHADE) - numpy.maximum(darkest, DARKEST_SHADE)
    is_small = spread <= ONE_SHADE
    return numpy.asarray(is_small[..., 0] & is_small[..., 1] & is_small[..., 2])


def _span(start: float, stop: float) -> slice:
    middle = int((start + stop) / 2)
    return slice(max(min(round(start), middle - 1), 0), max(round(stop), middle + 2, 0))
