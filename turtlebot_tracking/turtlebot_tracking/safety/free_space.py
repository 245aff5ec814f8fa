"""A grid of what is known about the floor, and how fast the robot may go on it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracking_models.arrays import Array
from tracking_util.settings import setting
from turtlebot_tracking.ranging.pose import Pose, Velocity

# As in nav_msgs/OccupancyGrid. GLIMPSED is something tall that has been there only briefly:
# often a walker. The robot may not drive into it, but may plan to go and look.
# MOVING has only just come onto floor that was clear.
UNKNOWN, CLEAR, GLIMPSED, MOVING, BLOCKED = -1, 0, 80, 90, 100
BRAKING = 0.8  # m/s²
REACTION = 0.25  # s from a change in the world to a change in the wheels' speed
CREEP = 0.15  # m/s: slow enough for the bumper and cliff sensors
PROBES = np.arange(0, 0.81, 0.02)  # m along an arc


@dataclass(frozen=True)
class BaseSettings:
    radius: float = setting(0.178, "The base's radius", "m", (0.05, 0.5))
    max_speed: float = setting(0.7, "Highest forward speed", "m/s", (0.05, 0.7))
    max_reverse: float = setting(0.1, "Highest backward speed", "m/s", (0, 0.15))
    max_turn: float = setting(
        1.5, "Highest turn rate; the gyro is good to 1.9", "rad/s", (0.1, 1.9)
    )
    acceleration: float = setting(0.5, "Highest forward acceleration", "m/s²", (0.1, 1))
    turn_acceleration: float = setting(2.0, "Highest angular acceleration", "rad/s²", (0.5, 3.5))

    def bounded(self, velocity: Velocity) -> Velocity:
        return Velocity(
            min(max(velocity.linear, -self.max_reverse), self.max_speed),
            min(max(velocity.angular, -self.max_turn), self.max_turn),
        )


class Allowance(NamedTuple):
    speed: float
    reason: str = ""


def stoppable(distance: float, braking: float = BRAKING) -> float:
    """The highest speed from which the robot stops within `distance`."""
    return braking * (math.sqrt(REACTION**2 + 2 * max(distance, 0) / braking) - REACTION)


@dataclass(frozen=True)
class FreeSpace:
    cells: Array  # int8; rows go along y and columns along x of the odometry frame
    corner: Array  # of cell (0, 0)
    resolution: float

    def index(self, places: Array) -> Array:
        """Column and row."""
        return np.floor((places - self.corner) / self.resolution).astype(int)

    def place(self, indices: Array) -> Array:
        return self.corner + (indices + 0.5) * self.resolution

    def window(self, low: Array, high: Array) -> "FreeSpace":
        """The part between two corners, unknown where it is beyond this grid."""
        first, last = self.index(low), self.index(high) + 1
        cells = np.full((last - first)[::-1], UNKNOWN, np.int8)
        start, end = (ends.clip(0, self.cells.shape[::-1]) for ends in (first, last))
        if (start < end).all():
            (left, top), (right, bottom) = start - first, end - first
            cells[top:bottom, left:right] = self.cells[start[1] : end[1], start[0] : end[0]]
        return FreeSpace(cells, self.corner + first * self.resolution, self.resolution)

    def run(self, kinds: list[int], pose: Pose, velocity: Velocity, radius: float) -> float:
        """How far a disc can go along the arc of `velocity` before it meets such cells."""
        reach = PROBES[-1] + radius
        near = self.window(pose.place - reach, pose.place + reach)
        cells = pose.to_local(near.place(np.argwhere(np.isin(near.cells, kinds))[:, ::-1]))
        along = math.copysign(1, velocity.linear) * PROBES
        turned = (PROBES * velocity.angular / max(abs(velocity.linear), 0.05)).clip(-1.5, 1.5)
        path = along * np.sinc(turned / math.tau) * np.exp(0.5j * turned)
        spots = cells[:, 0] + 1j * cells[:, 1]
        spots = spots[spots.real * along[-1] > 0]
        gaps = np.abs(spots - path[:, None])
        # What is already that close holds the robot back only if it would get closer.
        met = (gaps < np.minimum(radius, np.abs(spots) - 0.005)).any(1)
        return float(PROBES[met.argmax() - 1]) if met.any() else math.inf

    def allowance(
        self, pose: Pose, velocity: Velocity, radius: float, margin: float, braking: float = BRAKING
    ) -> Allowance:
        """The highest speed along that arc from which the robot can stop on clear floor."""
        obstacle = stoppable(
            self.run([GLIMPSED, MOVING, BLOCKED], pose, velocity, radius + margin), braking
        )
        # The floor under the base counts as seen, which must not pass for room to move.
        seen = self.run([UNKNOWN], pose, velocity, radius - self.resolution) - 2 * self.resolution
        unseen = stoppable(seen - 1e-6, braking)
        return min(
            Allowance(obstacle, "an obstacle, a drop or floor with no depth is in the way"),
            Allowance(
                max(unseen, CREEP if velocity.linear > 0 else 0), "the floor there is unseen"
            ),
        )
