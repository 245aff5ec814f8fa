"""How fast the robot may move into each kind of cell. The guard and the planner share this."""

from functools import lru_cache

import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.costmap.grid import CLEAR, SCANNED, UNCHECKED, UNKNOWN
from turtlebot_tracking.robot_model import CREEP, RobotModel


def speed_limits(robot: RobotModel, cells: Array, *, reverse: bool = False) -> Array:
    """The highest speed in m/s at which the footprint may enter each of a grid's cells.

    It is 0 for a cell that may not be entered. The guard also keeps its margin from cells of
    `VACATED` and more, and brakes so that it could stop before any cell with a lower limit.
    A grid does not say what a sensor sees now, so without `blind_reverse` no reversing is promised.
    """
    return _table(robot, reverse)[cells]


@lru_cache(8)
def _table(robot: RobotModel, reverse: bool) -> Array:
    limits = np.zeros(128)
    if reverse:  # there is no bumper and no cliff sensor at the back
        limits[CLEAR] = robot.max_reverse * robot.blind_reverse
        return limits
    limits[CLEAR] = robot.max_speed
    limits[SCANNED] = robot.scanned_speed if robot.bumper else CREEP
    limits[UNCHECKED] = CREEP
    limits[UNKNOWN] = CREEP if robot.cliff_sensors else 0.0
    return limits
