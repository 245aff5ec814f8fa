"""Getting out of the way of a target who comes back."""

import cv2
import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.planner import STRIDE, Planner

REACH = 3.0  # m round the robot in which it looks for a place
BEHIND = 1.1  # m back along the robot's own way, to where the person must be able to get
SQUEEZE = 0.08  # m of room that somebody needs on top of their body's
LANE = 0.65  # m from the middle of their way, at which the robot is no longer in it
LANE_COST = 10.0  # m of driving that each metre out of their way is worth


def is_in_the_way(planner: Planner, robot: Array, person: Array, came_by: Array) -> bool:
    """Whether the robot keeps the person from going back along `came_by` (n, 2)."""
    far_enough = came_by[np.hypot(*(came_by - robot).T) > BEHIND]
    if not len(far_enough):
        return False
    free = planner.room > BODY + SQUEEZE / 2
    free &= ~planner.drawn([robot], planner.width + BODY)
    free &= planner.drawn([robot], 2 * BEHIND) | planner.drawn([np.array([robot, person])], LANE)
    _, parts = cv2.connectedComponents(free.view(np.uint8), connectivity=4)
    here, there = (set(parts[planner.drawn([at], BODY) & free]) for at in (person, far_enough[-1]))
    return not here & there


def passing_place(planner: Planner, robot: Array, person: Array, came_by: Array) -> Array:
    """A place near the robot, off the way that it came and not towards the person."""
    lane = np.vstack([came_by, robot, person])
    off_lane = planner.distances(planner.drawn(np.stack([lane[:-1], lane[1:]], 1), 0))
    in_lane = (LANE - off_lane[::STRIDE, ::STRIDE]).clip(0)
    nearer = np.hypot(*(robot - person)) - np.linalg.norm(planner.coarse_places() - person, axis=2)
    return planner.best_stop(LANE_COST * (in_lane + nearer.clip(0) / 4))
