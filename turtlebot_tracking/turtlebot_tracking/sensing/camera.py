"""The camera's optics, and its place on the robot."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array, Depth
from tracking_util.errors import InputError
from tracking_util.settings import setting

TF_FRAME = "The base's frame on the floor, to take the sensors' places from TF; empty for no TF"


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
    depth_near: float = setting(0.5, "Nearest distance that it measures", "m", (0.1, 1))
    depth_far: float = setting(4.0, "Distance up to which it surely measures", "m", (3, 10))
    compressed: bool = setting(False, "Take images from `compressed` and `compressedDepth` topics")

    @property
    def half_view(self) -> float:
        """The angle from straight ahead up to which there is both colour and depth."""
        return min(math.radians(self.depth_width / 2), math.atan(320 / self.focal_length))


class Intrinsics(NamedTuple):
    """A pinhole model in shares of the image's width and height, so any resolution fits."""

    fx: float
    fy: float
    cx: float = 0.5
    cy: float = 0.5

    @classmethod
    def nominal(cls, settings: CameraSettings, shape: tuple[int, ...]) -> "Intrinsics":
        fx = settings.focal_length / 640
        return cls(fx, fx * shape[1] / shape[0])

    @classmethod
    def calibrated(
        cls, k: Array, width: int, height: int, shape: tuple[int, ...] = ()
    ) -> "Intrinsics | None":
        """From camera_info, for images of `shape`; None for the zeros of an uncalibrated camera."""
        if not np.any(k):
            return None
        if not np.isfinite(k).all():
            raise InputError("camera_info has NaN or infinity in its matrix K")
        if np.allclose(k, np.eye(3).ravel()):
            raise InputError("camera_info has the identity for its matrix K")
        if not (0.1 * width < min(k[0], k[4]) and 0 < k[2] < width and 0 < k[5] < height):
            raise InputError(
                f"camera_info has a focal length of {k[0]:g} and a centre of {k[2]:g},{k[5]:g}, "
                f"which cannot belong to its {width}x{height} image"
            )
        if shape and not math.isclose(width / height, shape[1] / shape[0], rel_tol=0.02):
            raise InputError(
                f"camera_info is for {width}x{height}, but the image is {shape[1]}x{shape[0]}"
            )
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
    intrinsics: Intrinsics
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
        dip, level = math.sin(self.tilt.pitch), math.cos(self.tilt.pitch)
        cos, sin = math.cos(self.tilt.roll), math.sin(self.tilt.roll)
        right, down = [-sin * dip, -cos, -sin * level], [-cos * dip, sin, -cos * level]
        return np.array([right, down, [level, 0, -dip]], np.float32)

    def rays(self, right: Array, down: Array) -> Array:
        return right[..., None] * self.axes[0] + down[..., None] * self.axes[1] + self.axes[2]

    def points(self, rows: slice, columns: slice) -> Array:
        """(rows, columns, 3), NaN where there is no depth."""
        height, width = self.depth.shape
        across = np.arange(width, dtype=np.float32)[None, columns] + 0.5
        along = np.arange(height, dtype=np.float32)[rows, None] + 0.5
        right, down = self.intrinsics.slopes(across, along, self.depth.shape)
        depth = self.depth[rows, columns]
        # One plane after another is several times quicker than points side by side.
        planes = [
            start + (right * axis[0] + (down * axis[1] + axis[2])) * depth
            for start, axis in zip(self.origin, self.axes.T, strict=True)
        ]
        return np.moveaxis(np.stack(planes), 0, -1)

    def sight(self, points: Array) -> tuple[Array, Array, Array]:
        """The slopes, right and down, at which points (n, 3) appear, and their depth."""
        right, down, depth = self.axes @ points.T - (self.axes @ self.origin)[:, None]
        ahead = np.maximum(depth, 1e-3)
        return right / ahead, down / ahead, depth

    @cached_property
    def field(self) -> tuple[float, float, float, float]:
        """The least and greatest slopes with depth: left, right, top and bottom."""
        fx, fy, cx, cy = map(float, self.intrinsics)
        wide = math.tan(math.radians(self.camera.depth_width) / 2)
        tall = math.tan(math.radians(self.camera.depth_height) / 2)
        return (
            max(-cx / fx, -wide),
            min((1 - cx) / fx, wide),
            max(-cy / fy, -tall),
            min((1 - cy) / fy, tall),
        )
