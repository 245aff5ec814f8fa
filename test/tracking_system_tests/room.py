"""A stand-in for a robot in real time: a base, a floor, a wall and a picture that stands ahead.

It is cheap enough to leave the nodes their CPU, and imports no ROS, so ROS 1 can use it too.
"""

import math
import time
from typing import Any

import cv2
import numpy as np

CAMERA_BEHIND, CAMERA_HEIGHT = 0.087, 0.297  # m
WIDE, TALL, WALL = 0.6, 0.8, 3.8  # m
PARCEL = 0.16, 0.16  # m wide and tall
COMMAND_TIMEOUT = 0.6  # s


class Room:
    def __init__(self, picture: Any, size: tuple[int, int] = (640, 480)) -> None:
        self.size, self._picture = size, picture
        self.focal = 525 * size[0] / 640
        self.x = self.y = self.yaw = 0.0
        self.target, self.walking = [2.2, 0.0], 0.0  # m, and m/s along their course
        self.stranger: list[float] | None = None  # where somebody in other colours stands
        self.parcel: list[float] | None = None
        self._other_picture = np.ascontiguousarray(picture[:, ::-1][..., [0, 2, 1]])
        self._course, self._random = 0.0, np.random.default_rng(1)
        self.commands: list[tuple[float, float, float]] = []  # when, linear and angular
        self._moved_at = time.monotonic()
        below = np.maximum(np.arange(size[1]) + 0.5 - size[1] / 2, 1e-3)
        rows = np.minimum(CAMERA_HEIGHT * self.focal / below, WALL)[:, None]
        self._depth = np.repeat((1000 * rows).astype(np.uint16), size[0], 1)
        blots = np.random.default_rng(0).integers(-12, 12, (12, 16, 3)).astype(np.float32)
        shades = np.where(rows[..., None] < WALL, (120, 140, 160), (205, 200, 195))
        self._colour = (shades + cv2.resize(blots, size)).astype(np.uint8)

    @property
    def intrinsics(self) -> list[float]:
        cx, cy = ((side - 1) / 2 for side in self.size)
        return [self.focal, 0.0, cx, 0.0, self.focal, cy, 0.0, 0.0, 1.0]

    def command(self, linear: float, angular: float) -> None:
        self.commands.append((time.monotonic(), linear, angular))

    @property
    def gap(self) -> float:
        return math.dist(self.target, (self.x, self.y))

    def ahead(self, metres: float, left: float = 0.0) -> list[float]:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return [self.x + metres * cos - left * sin, self.y + metres * sin + left * cos]

    def meet(self, metres: float = 2.2) -> None:
        """The person stands in front of the robot, which is never moved but by its wheels."""
        self.walking, self._course, self.target = 0.0, self.yaw, self.ahead(metres)

    def move(self) -> None:
        now = time.monotonic()
        elapsed, self._moved_at = now - self._moved_at, now
        self.target[0] += self.walking * elapsed * math.cos(self._course)
        self.target[1] += self.walking * elapsed * math.sin(self._course)
        if self.commands and now - self.commands[-1][0] < COMMAND_TIMEOUT:
            _, linear, angular = self.commands[-1]
            self.x += linear * elapsed * math.cos(self.yaw)
            self.y += linear * elapsed * math.sin(self.yaw)
            self.yaw += angular * elapsed

    def box(
        self, place: list[float] | None = None, size: tuple[float, float] = (WIDE, TALL)
    ) -> tuple[int, int, int, int, float]:
        """The picture's place in the image, not clipped, and its depth."""
        (x, y), (wide, tall) = place or self.target, size
        dx, dy, cos, sin = x - self.x, y - self.y, math.cos(self.yaw), math.sin(self.yaw)
        depth = max(dx * cos + dy * sin + CAMERA_BEHIND, 0.3)
        scale = self.focal / depth
        left = self.size[0] / 2 - (dy * cos - dx * sin + wide / 2) * scale
        top = self.size[1] / 2 - (tall - CAMERA_HEIGHT) * scale
        return round(left), round(top), round(wide * scale), round(tall * scale), depth

    def images(self) -> tuple[Any, Any]:
        """BGR, and depth in millimetres."""
        colour, depth = self._colour.copy(), self._depth.copy()
        people = [(self.box(), self._picture)]
        people += [(self.box(self.stranger), self._other_picture)] if self.stranger else []
        people += [(self.box(self.parcel, PARCEL), self._picture[:60, :60])] if self.parcel else []
        for (x, y, w, h, metres), picture in sorted(people, key=lambda one: -one[0][4]):
            place = slice(max(y, 0), max(y + h, 0)), slice(max(x, 0), max(x + w, 0))
            shown = cv2.resize(picture, (w, h))[max(-y, 0) :, max(-x, 0) :]
            colour[place] = shown[: depth[place].shape[0], : depth[place].shape[1]]
            depth[place] = round(1000 * metres)
        # No real sensor sends one image twice, and the guard takes one that does for frozen.
        depth[::8, ::8] += self._random.integers(0, 2, depth[::8, ::8].shape, np.uint16)
        return colour, depth


def bayer_grbg(bgr: Any) -> Any:
    mosaic = bgr[..., 1].copy()
    mosaic[::2, 1::2], mosaic[1::2, ::2] = bgr[::2, 1::2, 2], bgr[1::2, ::2, 0]
    return mosaic
