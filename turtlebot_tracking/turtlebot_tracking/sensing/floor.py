"""Finding the floor in depth images, so that nobody has to measure the camera's tilt."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array, Depth
from tracking_util.errors import InputError
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt

STEEPEST = math.radians(45)
PITCH_BIN = math.radians(0.75)
SMALLEST = (24, 32)
FIT_RANGE = 3.5  # m; farther, depth is too coarse to tell the floor from a low obstacle
JOLT = math.radians(3)  # the most that the base tips, as on a threshold
WIDE_SPREAD = 0.3  # m of spread, from which the foot of a wall cannot pull a fit
HEIGHT_ERROR = 0.03  # m by which the user's measurement may be off
SUNKEN = 0.01  # of the image, that noise may put under the floor
RIDGE = 1e-9 * np.eye(3)


class FloorFit(NamedTuple):
    tilt: Tilt
    height: float  # of the camera
    spread: float  # m of the points, in the direction along the floor in which that is least


@lru_cache(4)
def _sampled_rays(
    shape: tuple[int, ...], intrinsics: Intrinsics
) -> tuple[tuple[slice, slice], Array, Array, Array]:
    """Some pixels, their rays (3, n) when level, and the rays' lengths and angles from the side."""
    sample = slice(0, None, max(1, shape[0] // 80)), slice(0, None, max(1, shape[1] // 24))
    rows, columns = np.indices(shape)[:, *sample].reshape(2, -1) + 0.5
    right, down = intrinsics.slopes(columns, rows, shape)
    return (
        sample,
        np.array([np.ones_like(down), -right, -down]),
        np.hypot(1, down),
        -np.arctan(down),
    )


def fit_floor(level: DepthView) -> FloorFit | None:
    """The plane on which most points lie at about the camera's known height, if enough agree."""
    sample, rays, lengths, elevations = _sampled_rays(level.depth.shape, level.intrinsics)
    depth, height = level.depth[sample].ravel(), level.camera.height
    reach = depth * lengths
    usable = ((reach > 1.05 * height) & (reach < math.hypot(FIT_RANGE, height))).nonzero()[0]
    points = rays.take(usable, 1) * depth[usable]
    pitches = np.arcsin(height / reach[usable]) + elevations[usable]
    bins = np.floor((pitches + STEEPEST) / PITCH_BIN).astype(int)
    votes = np.convolve(np.bincount(bins[bins >= 0], minlength=3), [1, 1, 1], "same")
    best = (votes.argmax() + 0.5) * PITCH_BIN - STEEPEST
    floor = np.abs(pitches - best) < math.radians(1.5)
    for tolerance in (0.02, 0.012, 0.012):
        if (count := np.count_nonzero(floor)) < 40:
            return None
        chosen = points * floor
        total, moments = chosen.sum(1), chosen @ points.T
        # A wall gives points that agree too, but all along one line.
        variance = cv2.eigen(moments - total[:, None] * (total / count))[1][1, 0] / count
        if variance < 0.1**2:
            return None
        up = cv2.solve(moments + RIDGE, -height * total[:, None])[1][:, 0]
        floor = np.abs(up @ points + height) < tolerance
    scale = math.hypot(*up)
    tilt = Tilt(math.asin(-up[0] / scale), math.atan2(up[1], up[2]))
    is_floor = abs(height / scale - height) < HEIGHT_ERROR and max(map(abs, tilt)) < STEEPEST
    return FloorFit(tilt, height / scale, math.sqrt(variance)) if is_floor else None


class Floor:
    """Keeps the last fit while the floor is out of sight."""

    def __init__(self) -> None:
        self.fit: FloorFit | None = None

    def view(
        self,
        depth: Depth,
        intrinsics: Intrinsics | None,
        camera: CameraSettings,
        *,
        refit: bool = True,
    ) -> DepthView:
        if depth.shape[0] < SMALLEST[0] or depth.shape[1] < SMALLEST[1]:
            raise InputError(f"a depth image of {depth.shape[1]}x{depth.shape[0]} is too small")
        level = DepthView(
            depth, intrinsics or Intrinsics.nominal(camera, depth.shape), camera, Tilt()
        )
        if refit or self.fit is None:
            fit = fit_floor(level)
            self.fit = fit if fit and self._is_credible(level, fit) else self.fit
        return _fitted(level, self.fit) if self.fit else level

    def _is_credible(self, level: DepthView, fit: FloorFit) -> bool:
        """Shoes and a wall's foot can also share a plane. But the floor is wide, and is lowest."""
        if self.fit is None:
            return True
        if np.abs(np.subtract(fit.tilt, self.fit.tilt)).max() < JOLT:
            return fit.spread > min(WIDE_SPREAD, self.fit.spread)
        if fit.spread < min(WIDE_SPREAD, self.fit.spread / 2):
            return False
        (on, under), (was_on, _) = _shares(level, fit), _shares(level, self.fit)
        return on > 1 / 3 and on >= was_on and under < SUNKEN


def _fitted(level: DepthView, fit: FloorFit) -> DepthView:
    return replace(level, camera=replace(level.camera, height=fit.height), tilt=fit.tilt)


def _shares(level: DepthView, fit: FloorFit) -> tuple[float, float]:
    """Of the columns whose lowest reading is on that floor, and of the points under it."""
    ahead, _, heights = np.moveaxis(
        _fitted(level, fit).points(slice(None, None, -2), slice(0, None, 4)), 2, 0
    )
    lowest = heights[np.isfinite(heights).argmax(0), np.arange(heights.shape[1])]
    on = np.mean(np.abs(lowest[np.isfinite(lowest)]) < HEIGHT_ERROR)
    return float(on), float(np.mean((heights < -2 * HEIGHT_ERROR) & (ahead < FIT_RANGE)))
