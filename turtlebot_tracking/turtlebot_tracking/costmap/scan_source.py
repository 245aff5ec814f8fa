"""A 2D laser as an obstacle source."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.plugins import NoSettings
from tracking_util.pose import Pose
from tracking_util.settings import setting
from turtlebot_tracking.costmap.source import (
    SELF_MARGIN,
    Observation,
    Ray,
    SensorError,
    SourceContext,
)
from turtlebot_tracking.sensing.floor import REACH

BEYOND = 0.06  # m past a point, from which a return is from something else


@dataclass(frozen=True)
class ScanSettings:
    enabled: bool = setting(False, "Use a 2D laser on `scan`, and stop when it is silent")
    x: float = setting(0.0, "The laser's place ahead of the base's centre", "m", (-0.8, 0.8))
    y: float = setting(0.0, "Its place to the left of the base's centre", "m", (-0.8, 0.8))
    height: float = setting(0.2, "Its height above the floor", "m", (0.05, 2))
    yaw: float = setting(0.0, "The direction of its zero angle, to the left", "deg", (-360, 360))
    timeout: float = setting(0.24, "Its silence that stops the robot", "s", (0.05, 0.5))


class Scan(NamedTuple):
    """As in sensor_msgs/LaserScan, with the laser's mounting."""

    ranges: Array
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    mounting: ScanSettings

    @property
    def origin(self) -> Pose:
        return Pose(self.mounting.x, self.mounting.y, math.radians(self.mounting.yaw))


class ScanSource:
    def __init__(self, settings: NoSettings, context: SourceContext) -> None:
        self._robot, self.timeout = context
        self._last: tuple[Array, Pose] | None = None

    def observe(self, scan: Scan, pose: Pose) -> Observation:
        if len(scan.ranges) < 3 or not (scan.angle_increment and np.isfinite(scan[1:4]).all()):
            raise SensorError("the scan has no beams, or no valid angles")
        returned = (scan.ranges > max(scan.range_min, 0)) & (scan.ranges < scan.range_max)
        angles = scan.angle_min + scan.angle_increment * np.flatnonzero(returned)
        ranges = scan.ranges[returned]
        places = scan.origin.to_world(
            ranges[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        )
        outside = self._robot.gaps(places @ np.array([1, 1j])) > SELF_MARGIN
        if not outside.any():  # a broken lidar goes on sending scans of infinity
            raise SensorError("the scan has no return at all; check that the laser turns")
        places = places[outside & (ranges < REACH)]
        if self._last is None or not np.array_equal(self._last[0], scan.ranges, equal_nan=True):
            self._last = scan.ranges, pose
        elif len(places) and not pose.is_near(self._last[1]):
            raise SensorError("the scan repeats itself while the robot moves")
        hits = np.column_stack([places, np.full(len(places), scan.mounting.height)])
        return Observation(
            pose, hits, partial(_rays, scan, returned), heights=(scan.mounting.height,)
        )


def _rays(scan: Scan, returned: Array, points: Array) -> Array:
    ahead, left = scan.origin.to_local(points[:, :2]).T
    reach, step = np.hypot(ahead, left), scan.angle_increment
    turn = (np.sign(step) * (np.arctan2(left, ahead) - scan.angle_min)) % math.tau
    # The beams on both sides must agree, so that none slips past a thin leg.
    beams = np.rint(turn / abs(step)).astype(int)[:, None] + (-1, 0, 1)
    if len(scan.ranges) * abs(step) > math.tau - 1.5 * abs(step):
        beams %= len(scan.ranges)
    covered = ((beams >= 0) & (beams < len(scan.ranges))).all(1)
    beams = beams.clip(0, len(scan.ranges) - 1)
    passes = returned[beams] & (scan.ranges[beams] > reach[:, None] + BEYOND)
    in_range = (reach > scan.range_min + BEYOND) & (reach < scan.range_max - BEYOND)
    empty = ~returned[beams] & ~np.isneginf(scan.ranges[beams]) & in_range[:, None]
    kinds = [covered & passes.all(1), covered & (passes | empty).all(1)]
    return np.select(kinds, [Ray.PASSES, Ray.NO_RETURN], Ray.NOTHING)
