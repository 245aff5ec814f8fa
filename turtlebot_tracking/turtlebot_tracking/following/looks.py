"""What the robot could see from where it stood, while it searched."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.costmap.grid import UNKNOWN, Grid
from turtlebot_tracking.following.building_map import is_fixed
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.shapes import drawn

RAYS = np.linspace(0, math.tau, 180, endpoint=False)
NEIGHBOURS = (np.arange(len(RAYS))[:, None] + np.arange(-2, 3)) % len(RAYS)
ALONG_RAY = np.arange(0.25, 6.0, 0.07)  # m
FLOOR_SHOWS = np.abs(ALONG_RAY - 2) < 1  # where the camera would have mapped open floor
UNBOUNDED = 100.0  # m
PASSING = 0.7  # m from the robot to a wall that let somebody get by


class Look(NamedTuple):
    """A short time at one place. Places are complex numbers."""

    place: complex
    duration: float
    ranges: Array  # m to which each of the rays is free
    dwell: Array  # s for which each was in the camera's view

    def sight(self, places: Array) -> tuple[Array, Array, Array]:
        """The distance to each place, whether nothing is between, and its ray."""
        offsets = places - self.place
        reach, rays = np.abs(offsets), np.rint(np.angle(offsets) / RAYS[1]).astype(int)
        return reach, reach < self.ranges[rays] + BODY / 2, rays

    @property
    def is_narrow(self) -> bool:
        """Whether the robot left nobody room to pass."""
        opposite = self.ranges.reshape(2, -1)
        return bool(opposite[:, opposite.sum(0).argmin()].max() < PASSING)


def free_ranges(building: Grid, place: Array, people: Sequence[Array], watched: Array) -> Array:
    """Along each ray. A chair's leg hides nobody, but somebody half hidden is not found.

    A ray that was `watched` ends where no floor showed, since something unmapped is in the way.
    """
    near = building.window(place - ALONG_RAY[-1] - BODY, place + ALONG_RAY[-1] + BODY)
    solid = cv2.dilate(is_fixed(near.cells).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    solid |= drawn(near, people, 1.3 * BODY)
    points = complex(*place - near.corner) + np.exp(1j * RAYS)[:, None] * ALONG_RAY
    cells = (points.imag / near.resolution).astype(int), (points.real / near.resolution).astype(int)
    unknown = cv2.erode((near.cells == UNKNOWN).view(np.uint8), None) > 0
    hits = solid[cells] | unknown[cells] & watched[:, None] & FLOOR_SHOWS
    ranges = np.where(hits.any(1), ALONG_RAY[hits.argmax(1)], UNBOUNDED)
    return np.median(ranges[NEIGHBOURS], 1)[NEIGHBOURS].min(1)
