"""Finds the strips of a sheet that hold a line of text each, and cuts them out."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from trio_adapter.local.scans import engine, ink, sheets
from trio_adapter.local.scans.engine import Corners, Pixels
from trio_adapter.local.scans.tolerances import (
    BEYOND_AN_ACCENT,
    MOST_PIXELS_TO_SEARCH,
    SHORTEST_WITH_A_DIRECTION,
)


class Strip(NamedTuple):
    """A rectangle on the sheet, in pixels from its top left corner."""

    x: float  # of its centre
    y: float
    length: float
    height: float
    angle: float  # of its text, in degrees against the clock

    @property
    def has_a_direction(self) -> bool:
        return self.length >= SHORTEST_WITH_A_DIRECTION * self.height

    @property
    def corners(self) -> list[tuple[float, float]]:
        """With the clock, from the one above its first letter."""
        cos, sin = _direction(self.angle)
        dx, dy = self.height / 2 * sin, self.height / 2 * cos
        (x0, y0), (x1, y1) = self.point_at(0), self.point_at(self.length)
        return [(x0 - dx, y0 - dy), (x1 - dx, y1 - dy), (x1 + dx, y1 + dy), (x0 + dx, y0 + dy)]

    def along(self, angle: float) -> "Strip":
        """The same rectangle, with its text taken to run at about that angle."""
        quarters = round((angle - self.angle) / 90)
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        own = self.angle + 90 * quarters if self.has_a_direction else angle
        return Strip(self.x, self.y, length, height, own)

    def point_at(self, place: float) -> tuple[float, float]:
        """On its middle line, at that distance from its start."""
        cos, sin = _direction(self.angle)
        from_centre = place - self.length / 2
        return self.x + from_centre * cos, self.y - from_centre * sin

    def cut_from(self, sheet: Image.Image) -> Pixels:
        cos, sin = _direction(self.angle)
        margin = round(BEYOND_AN_ACCENT * self.height)
        corner_x, corner_y = self._replace(height=self.height + 2 * margin).corners[0]
        size = max(round(self.length), 1), max(round(self.height), 1) + 2 * margin
        matrix = cos, sin, corner_x, -sin, cos, corner_y
        cut = sheet.transform(
            size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor="white"
        )
        return ink.without_neighbours(np.asarray(cut), margin)


def found_on(sheet: Image.Image) -> list[Strip]:
    """Each is taken to run along its longer side."""
    small = sheets.reduced(sheet, MOST_PIXELS_TO_SEARCH)
    scale = np.array([sheet.width / small.width, sheet.height / small.height], np.float32)
    return [_strip(corners * scale) for corners in engine.find_lines(np.asarray(small))]


def main_angle(strips: list[Strip]) -> float:
    """That of most of the text, or its opposite."""
    long = [strip for strip in strips if strip.has_a_direction]
    if not long:
        return 0
    upright = [strip for strip in long if abs(strip.angle) < 45]
    sideways = [strip for strip in long if abs(strip.angle) >= 45]
    most = max(upright, sideways, key=lambda group: sum(strip.length for strip in group))
    angles = [strip.angle if most is upright else strip.angle % 180 for strip in most]
    # The longer a strip, the more exact its angle.
    weights = [round((strip.length / strip.height) ** 2) for strip in most]
    return float(np.median(np.repeat(angles, weights)))


def parted_by_direction(strips: list[Strip], angle: float) -> tuple[list[Strip], list[Strip]]:
    """Those that run along that angle, and those that run across it."""
    level: list[Strip] = []
    crosswise: list[Strip] = []
    for strip in strips:
        is_crosswise = strip.has_a_direction and 45 < (strip.angle - angle) % 180 < 135
        (crosswise if is_crosswise else level).append(strip)
    return level, crosswise


def _strip(corners: Corners) -> Strip:
    first, second, third, fourth = corners
    sides = (second - first + third - fourth) / 2, (fourth - first + third - second) / 2
    short, long = sorted(sides, key=lambda side: math.hypot(*side))
    angle = (math.degrees(math.atan2(-long[1], long[0])) + 90) % 180 - 90
    x, y = map(float, corners.mean(axis=0))
    return Strip(x, y, math.hypot(*long), math.hypot(*short), angle)


def _direction(angle: float) -> tuple[float, float]:
    return math.cos(math.radians(angle)), math.sin(math.radians(angle))
