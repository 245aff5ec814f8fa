"""One frame of a run, as the judge sees it."""

import math
from dataclasses import dataclass

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import CLEAR, GLIMPSED, RESOLUTION, Grid
from turtlebot_tracking.robot_model import RobotModel

ASTRAY = 0.8  # m between where the target is and where it is reported
AHEAD, ASIDE = 0.4, 0.12  # m beyond the footprint, in which the costmap holds the robot back


@dataclass(frozen=True)
class Moment:
    time: float
    robot: Pose
    height: float
    walkers: list[Array | None]  # the target first; None once gone
    command: Velocity
    status: str
    state: str
    reported: tuple[float, float] | None  # range and bearing
    reason: str
    arrived: bool  # the target has come to the end of its path
    phase: str = ""  # the controller's
    mark: Array | None = None  # the nearest obstacle that the costmap has in the robot's way
    faces_unseen_floor: bool = False

    def _errors(self) -> list[float]:
        """From the reported place to each walker."""
        reach, bearing = self.reported or (0.0, 0.0)
        x, y, yaw = self.robot
        place = x + reach * math.cos(yaw + bearing), y + reach * math.sin(yaw + bearing)
        return [math.inf if walker is None else math.dist(place, walker) for walker in self.walkers]

    @property
    def is_astray(self) -> bool:
        """Whether the reported target is nearer to someone else, or far from the true one."""
        if self.reported is None:
            return False
        gaps = self._errors()
        # Past the reach of depth the range is only judged from the feet.
        return gaps[0] > min(gaps) or gaps[0] > ASTRAY + 0.3 * max(self.reported[0] - 3.7, 0)

    @property
    def is_on_stranger(self) -> bool:
        return self.reported is not None and (gaps := self._errors())[0] > min(gaps)


class WayAhead:
    """Reads the costmap just before the robot."""

    def __init__(self, base: RobotModel) -> None:
        side = base.half_width + ASIDE
        length = base.outline[:, 0].max() + AHEAD
        probes = np.mgrid[0:length:RESOLUTION, -side:side:RESOLUTION].reshape(2, -1).T
        self._probes = probes[np.hypot(*probes.T).argsort()]
        self._in_lane = np.abs(self._probes[:, 1]) < base.half_width - RESOLUTION

    def read(self, costmap: Grid | None, odometry: Pose) -> tuple[Array | None, bool]:
        """The nearest mark in the base's frame, and whether any of that floor is unseen."""
        if costmap is None:
            return None, False
        columns, rows = costmap.index(odometry.to_world(self._probes)).T
        cells = costmap.cells.take(rows * costmap.cells.shape[1] + columns, mode="clip")
        is_mark = cells >= GLIMPSED
        mark = self._probes[is_mark.argmax()] if is_mark.any() else None
        return mark, bool(((cells != CLEAR) & ~is_mark & self._in_lane).any())
