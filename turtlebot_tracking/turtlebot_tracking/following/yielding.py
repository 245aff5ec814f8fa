"""Giving way to people other than the target."""

import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import MOVING, Grid
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.clearance import stoppable

BERTH = 0.67  # m from the base's side
TARGETS_OWN = 0.45  # m round the target's last few places, in which whatever moves is the target
FEWEST = 4  # cells


def yielding_speed(grid: Grid, pose: Pose, trail: Array, robot: RobotModel) -> float:
    """From which the robot stops well short of a walker, who may be about to step in its way."""
    places = grid.places_of(grid.cells == MOVING)
    strangers = np.linalg.norm(places[:, None] - trail, axis=2).min(1) > TARGETS_OWN
    ahead, left = pose.to_local(places[strangers]).T
    berth = robot.half_width + BERTH
    near = (ahead > 0) & (np.abs(left) < berth)
    room = np.sort(ahead[near] - np.sqrt(berth**2 - left[near] ** 2))
    return stoppable(room[FEWEST - 1], robot.braking) if len(room) >= FEWEST else math.inf


def is_screened(grid: Grid, pose: Pose, place: Array) -> bool:
    """Whether something that moves hides that place from the robot."""
    reach, bearing = pose.polar(place)
    sight_line = pose._replace(yaw=pose.yaw + bearing)
    ahead, left = sight_line.to_local(grid.places_of(grid.cells == MOVING)).T
    return bool(((ahead > 0) & (ahead < reach) & (np.abs(left) < TARGETS_OWN)).sum() >= FEWEST)
