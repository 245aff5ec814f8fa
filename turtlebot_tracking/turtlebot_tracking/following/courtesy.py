"""Giving way to people other than the target."""

import math

import numpy as np

from tracking_models.arrays import Array
from turtlebot_tracking.ranging.pose import Pose
from turtlebot_tracking.safety.free_space import MOVING, FreeSpace, stoppable

BERTH = 0.85  # m from the base's centre
TARGETS_OWN = 0.45  # m round the target's last few places, in which whatever moves is the target
FEWEST = 4  # cells


def courteous_speed(space: FreeSpace, pose: Pose, trail: Array) -> float:
    """From which the robot stops well short of a walker, who may be about to step in its way."""
    places = space.place(np.argwhere(space.cells == MOVING)[:, ::-1])
    strangers = np.linalg.norm(places[:, None] - trail, axis=2).min(1) > TARGETS_OWN
    ahead, left = pose.to_local(places[strangers]).T
    near = (ahead > 0) & (np.abs(left) < BERTH)
    room = np.sort(ahead[near] - np.sqrt(BERTH**2 - left[near] ** 2))
    return stoppable(room[FEWEST - 1]) if len(room) >= FEWEST else math.inf
