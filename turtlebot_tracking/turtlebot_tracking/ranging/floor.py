"""Finding the floor in depth images, so that nobody has to measure the camera's tilt."""

import math

import numpy as np

from tracking_models.arrays import Depth
from tracking_models.errors import InputError
from turtlebot_tracking.ranging.camera import CameraSettings, DepthView, Lens, Tilt

STEEPEST = math.radians(30)
PITCH_BINS = np.radians(np.arange(-30, 30.1, 0.75))
SMALLEST = (24, 32)


def find_tilt(level: DepthView) -> Tilt | None:
    """The tilt that lays most points at the camera's known height below it, if enough agree."""
    step = max(1, level.depth.shape[1] // 48)
    points = level.points(slice(0, None, step), slice(0, None, step)).reshape(-1, 3) - level.origin
    height = level.camera.height
    reach = np.hypot(points[:, 0], points[:, 2])
    points, reach = points[usable := (reach > 1.2 * height) & (reach < 3)], reach[usable]
    pitches = np.arcsin(height / reach) + np.arctan2(points[:, 2], points[:, 0])
    votes = np.convolve(np.histogram(pitches, PITCH_BINS)[0], [1, 1, 1], "same")
    best = PITCH_BINS[votes.argmax() :][:2].mean()
    floor = np.abs(pitches - best) < math.radians(1.5)
    for tolerance in (0.02, 0.012, 0.012):
        # A wall gives a row of points that agree too, but all at one distance.
        if floor.sum() < 40 or points[floor, 0].std() < 0.15 or points[floor, 1].std() < 0.1:
            return None
        up = np.linalg.lstsq(points[floor], np.full(floor.sum(), -height), rcond=None)[0]
        floor = np.abs(points @ up + height) < tolerance
    scale = float(np.linalg.norm(up))
    if abs(scale - 1) > 0.1:  # a plane, but not at the camera's height
        return None
    tilt = Tilt(math.asin(-up[0] / scale), math.atan2(up[1], up[2]))
    return tilt if max(map(abs, tilt)) < STEEPEST else None


class Floor:
    """Keeps the last tilt while the floor is out of sight."""

    def __init__(self, camera: CameraSettings) -> None:
        self._camera = camera
        self.tilt: Tilt | None = None

    def view(self, depth: Depth, lens: Lens | None, *, refit: bool = True) -> DepthView:
        if depth.shape[0] < SMALLEST[0] or depth.shape[1] < SMALLEST[1]:
            raise InputError(f"a depth image of {depth.shape[1]}x{depth.shape[0]} is too small")
        lens = lens or Lens.nominal(self._camera, depth.shape)
        if refit or self.tilt is None:
            self.tilt = find_tilt(DepthView(depth, lens, self._camera, Tilt())) or self.tilt
        return DepthView(depth, lens, self._camera, self.tilt or Tilt())
