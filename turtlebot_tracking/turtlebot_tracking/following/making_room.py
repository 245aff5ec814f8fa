"""Getting out of the way of somebody who cannot pass."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY, Person
from turtlebot_tracking.following.planner import Planner
from turtlebot_tracking.following.shapes import distances, drawn

REACH = 2.2  # m round the robot in which it looks for a place
BEHIND = 1.1  # m back along the robot's own way, to where the person must be able to get
SQUEEZE = 0.04  # m of room that somebody needs on top of their body's
LANE = 0.65  # m from the middle of their way, at which the robot is no longer in it
PASSING = 0.55  # m from the robot to a wall, within which nobody gets by
MEETING = 0.9  # m from the person, within which it does not go
TURN_COST = 0.8  # m of driving for a radian
FACE_TO_FACE, STILL, STUCK_AFTER = 0.8, 0.05, 2.5  # m, m/s and s
LANE_COST = 10.0  # m of driving that each metre out of their way is worth


class FaceOff:
    """Notices somebody close by who, like the robot, waits for the way to open."""

    def __init__(self) -> None:
        self._lasted = 0.0
        self.opponent: Array | None = None

    def update(self, people: Sequence[Person], robot: Array, speed: float, elapsed: float) -> None:
        near = [person.place for person in people if math.dist(person.place, robot) < FACE_TO_FACE]
        self._lasted = max(self._lasted + elapsed * (1 if near and speed < STILL else -2), 0.0)
        nearest = min(near, key=lambda place: math.dist(place, robot), default=None)
        self.opponent = nearest if self._lasted > STUCK_AFTER else None


def is_in_the_way(planner: Planner, robot: Array, person: Array, came_by: Array) -> bool:
    """Whether the robot keeps the person from going back along `came_by` (n, 2)."""
    if bottlenecks(planner)[planner.cell(robot)] and math.dist(robot, person) < MEETING:
        return True
    far_enough, grid = came_by[np.hypot(*(came_by - robot).T) > BEHIND], planner.grid
    if not len(far_enough):
        return False
    free = (planner.room > BODY + SQUEEZE) & ~drawn(grid, [robot], planner.width + BODY)
    free &= drawn(grid, [robot], 2 * BEHIND) | drawn(grid, [np.array([robot, person])], LANE)
    _, parts = cv2.connectedComponents(free.view(np.uint8), connectivity=4)
    here, there = (set(parts[drawn(grid, [at], BODY) & free]) for at in (person, far_enough[-1]))
    return not here & there


def bottlenecks(planner: Planner) -> Array:
    """A mask of the places in doors and gaps, where nobody could pass the robot."""
    solid, radius = (planner.room < 0.1).view(np.uint8), round(PASSING / planner.grid.resolution)
    narrow = np.zeros_like(solid)
    for angle in np.linspace(0, math.pi, 8, endpoint=False):
        end = round(radius * (1 + math.cos(angle))), round(radius * (1 + math.sin(angle)))
        ray = cv2.line(np.zeros((2 * radius + 1,) * 2, np.uint8), (radius, radius), end, 1)
        narrow |= cv2.dilate(solid, ray) & cv2.dilate(solid, ray[::-1, ::-1].copy())
    return distances(planner.grid, (narrow > 0) & (planner.room > BODY)) < MEETING / 2


def passing_place(planner: Planner, pose: Pose, person: Array, came_by: Array) -> Array:
    """A place near the robot, off the way that it came and the way that the person faces."""
    robot, grid, places = pose.place, planner.grid, planner.places
    onwards = (robot - person) / max(math.dist(robot, person), 1e-3)
    lane = np.vstack([came_by, robot])
    lanes = [*np.stack([lane[:-1], lane[1:]], 1), np.array([person, robot + BEHIND * onwards])]
    in_lane = (LANE - distances(grid, drawn(grid, lanes, 0))).clip(0)
    too_near = (MEETING - np.linalg.norm(places - person, axis=2)).clip(0)
    beyond = ((person - places) @ onwards).clip(0)
    turns = np.abs(np.angle(pose.to_local(places) @ (1, 1j)))
    awkward = in_lane + too_near + beyond + LANE / 2 * bottlenecks(planner)
    return planner.best_stop(LANE_COST * awkward + TURN_COST * turns)
