"""The camera's optics, and its place on the robot."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracking_models.arrays import Array, Depth
from tracking_util.settings import setting


@dataclass(frozen=True)
class CameraSettings:
    x: float = setting(-0.087, "The camera's place ahead of the base's centre", "m", (-0.5, 0.5))
    y: float = setting(-0.0125, "Its place to the left of the base's centre", "m", (-0.5, 0.5))
    height: float = setting(0.297, "Its height above the floor", "m", (0.1, 1.5))
    focal_length: float = setting(
        525.0, "Focal length at a width of 640, until camera_info gives one", "px", (100, 2000)
    )
    depth_left: float = setting(
        0.0, "How far left of colour depth is taken from; 0 if registered", "m", (-0.2, 0.2)
    )
    depth_width: float = setting(57.0, "Horizontal field of view with depth", "deg", (20, 120))
    depth_height: float = setting(43.0, "Vertical field of view with depth", "deg", (20, 120))
    compressed: bool = setting(False, "Take images from `compressed` and `compressedDepth` topics")


class Lens(NamedTuple):
    """Pinhole intrinsics as shares of the image's width and height, so any resolution fits."""

    fx: float
    fy: float
    cx: float = 0.5
    cy: float = 0.5

    @classmethod
    def nominal(cls, settings: CameraSettings, shape: tuple[int, ...]) -> "Lens":
        fx = settings.focal_length / 640
        return cls(fx, fx * shape[1] / shape[0])

    @classmethod
    def calibrated(cls, k: Array, width: int, height: int) -> "Lens | None":
        """From camera_info; None for the zeros of an uncalibrated camera."""
        if not (np.isfinite(k).all() and min(k[0], k[4], width, height) > 0):
            return None
        return cls(k[0] / width, k[4] / height, (k[2] + 0.5) / width, (k[5] + 0.5) / height)

    def slopes(self, columns: Array, rows: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
        """How far right and down a ray goes for each metre ahead."""
        return (columns / shape[1] - self.cx) / self.fx, (rows / shape[0] - self.cy) / self.fy

    def pixels(self, right: Array, down: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
        return (right * self.fx + self.cx) * shape[1], (down * self.fy + self.cy) * shape[0]


class Tilt(NamedTuple):
    pitch: float = 0.0  # rad, down
    roll: float = 0.0  # rad, right side down


@dataclass(frozen=True)
class DepthView:
    """A depth image in the base's frame: x ahead, y left, z up from the floor."""

    depth: Depth
    lens: Lens
    camera: CameraSettings
    tilt: Tilt

    @cached_property
    def origin(self) -> Array:
        return np.array(
            [self.camera.x, self.camera.y + self.camera.depth_left, self.camera.height], np.float32
        )

    @cached_property
    def axes(self) -> Array:
        """Rows: the image's right, its down, and the optical axis."""
        pitch, roll = self.tilt
        right = np.array([0.0, -1.0, 0.0])
        down = np.array([-math.sin(pitch), 0, -math.cos(pitch)])
        cos, sin = math.cos(roll), math.sin(roll)
        axis = [math.cos(pitch), 0, -math.sin(pitch)]
        return np.array([cos * right + sin * down, cos * down - sin * right, axis], np.float32)

    def rays(self, right: Array, down: Array) -> Array:
        return right[..., None] * self.axes[0] + down[..., None] * self.axes[1] + self.axes[2]

    def points(self, rows: slice, columns: slice) -> Array:
        """(rows, columns, 3), NaN where there is no depth."""
        height, width = self.depth.shape
        across = np.arange(width, dtype=np.float32)[None, columns] + 0.5
        along = np.arange(height, dtype=np.float32)[rows, None] + 0.5
        rays = self.rays(*self.lens.slopes(across, along, self.depth.shape))
        return self.origin + rays * self.depth[rows, columns, None]

    def sight(self, points: Array) -> tuple[Array, Array, Array]:
        """The slopes, right and down, at which points (..., 3) appear, and their depth."""
        right, down, depth = np.moveaxis((points - self.origin) @ self.axes.T, -1, 0)
        ahead = np.maximum(depth, 1e-3)
        return right / ahead, down / ahead, depth

    def covers(self, right: Array, down: Array) -> Array:
        """Whether these slopes are safely inside both the image and the field with depth."""
        camera, (columns, rows) = self.camera, self.lens.pixels(right, down, (1, 1))
        wide, tall = np.tan(np.radians([camera.depth_width, camera.depth_height]) / 2) - 0.01
        in_image = (np.abs(columns - 0.5) < 0.49) & (np.abs(rows - 0.5) < 0.49)
        return in_image & (np.abs(right) < wide) & (np.abs(down) < tall)
