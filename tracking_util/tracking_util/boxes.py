"""Upright boxes in pixel coordinates."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.errors import InputError


class Box(NamedTuple):
    """The top-left corner and the size. Pixel (0, 0) spans 0..1 on both axes."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, cx: float, cy: float, w: float, h: float) -> Box:
        return cls(cx - w / 2, cy - h / 2, w, h)

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> Box:
        return cls(left, top, right - left, bottom - top)

    @classmethod
    def of_mask(cls, mask: Array) -> Box:
        """The tightest box round the true pixels; empty if there are none."""
        return cls(*cv2.boundingRect(mask.astype(np.uint8)))

    @classmethod
    def parse(cls, text: str) -> Box:
        try:
            x, y, w, h = map(float, text.replace(",", " ").split())
        except ValueError:
            raise InputError(f"a box is four numbers, x,y,w,h, not {text!r}") from None
        return cls(x, y, w, h)

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)

    @property
    def right(self) -> float:
        return self.x + self.w

    @property
    def bottom(self) -> float:
        return self.y + self.h

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def area(self) -> float:
        return max(self.w, 0) * max(self.h, 0)

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def grown(self, factor: float) -> Box:
        return Box.around(*self.centre, self.w * factor, self.h * factor)

    def moved(self, dx: float, dy: float) -> Box:
        return Box(self.x + dx, self.y + dy, self.w, self.h)

    def scaled(self, sx: float, sy: float) -> Box:
        """The same box in an image resized by these factors."""
        return Box(self.x * sx, self.y * sy, self.w * sx, self.h * sy)

    def intersection(self, other: Box) -> Box:
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box.between(left, top, max(left, right), max(top, bottom))

    def including(self, *others: Box) -> Box:
        left, top, right, bottom = zip(
            *((b.x, b.y, b.right, b.bottom) for b in (self, *others)), strict=True
        )
        return Box.between(min(left), min(top), max(right), max(bottom))

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def clipped(self, shape: tuple[int, ...]) -> Box:
        """The part inside an image of this array shape."""
        return self.intersection(Box(0, 0, shape[1], shape[0]))

    def slices(self, shape: tuple[int, ...]) -> tuple[slice, slice]:
        """Rows and columns of the part inside an image of this array shape."""
        inside = self.clipped(shape)
        return (
            slice(round(inside.y), round(inside.bottom)),
            slice(round(inside.x), round(inside.right)),
        )

    def checked(self, shape: tuple[int, ...]) -> Box:
        """The part of a user's box inside the image, or an error that says why there is none."""
        if not all(map(math.isfinite, self)):
            raise InputError(f"box {self} has a value that is not a finite number")
        if min(self.w, self.h) < 2:
            raise InputError(f"box {self} is empty: width and height must be at least 2 pixels")
        inside = self.clipped(shape)
        if min(inside.w, inside.h) < 2:
            raise InputError(f"box {self} is outside the {shape[1]}x{shape[0]} image")
        return inside
