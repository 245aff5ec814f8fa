"""Turning on the spot, which a base with corners cannot do everywhere."""

import math
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, wrapped
from turtlebot_tracking.costmap.grid import VACATED, Grid
from turtlebot_tracking.following.velocity_smoother import LEAST_MARGIN
from turtlebot_tracking.robot_model import RobotModel

TURN_STEP = math.radians(5)
TURNS = np.arange(0, math.tau + TURN_STEP / 2, TURN_STEP)
WAY_OUT = np.arange(0, 1.2, 0.05)  # m straight on, along which it looks for room


class Manoeuvre(NamedTuple):
    angle: float  # rad to turn now
    drives: bool = False  # whether it must then drive on, to get room for the rest


class TurningRoom:
    def __init__(self, robot: RobotModel, costmap: Grid, pose: Pose) -> None:
        self._robot, self._margin = robot, LEAST_MARGIN + costmap.resolution / 2
        reach = robot.outer_radius + self._margin + WAY_OUT[-1]
        near = costmap.window(pose.place - reach, pose.place + reach)
        self._marks: Array = pose.to_local(near.places_of(near.cells >= VACATED)) @ (1, 1j)

    def _free(self, marks: Array) -> int:
        """How many rows of `marks` (poses, n) in a row the guard lets the footprint get to."""
        gaps = self._robot.gaps(marks)
        is_met = (gaps < np.minimum(gaps[0], self._margin) - 1e-6).any(1)
        return int(is_met.argmax()) if is_met.any() else len(marks)

    def _most(self, direction: float) -> float:
        """The angle by which it can turn to that side."""
        marks = self._marks[np.abs(self._marks) < self._robot.outer_radius + self._margin]
        return float(TURNS[self._free(np.outer(np.exp(-1j * direction * TURNS), marks)) - 1])

    def towards(self, angle: float) -> Manoeuvre:
        """The short way round, or else the long way, or else the way out to more room."""
        side = math.copysign(1, angle)
        if abs(angle) <= (short := self._most(side)) + TURN_STEP:
            return Manoeuvre(angle)
        if math.tau - abs(angle) <= (long := self._most(-side)) + TURN_STEP:
            return Manoeuvre(angle - side * math.tau)
        headings = side * np.arange(-long, short + TURN_STEP / 2, TURN_STEP)
        costs = [self._way_out(h) + abs(h) + abs(wrapped(angle - h)) / 2 for h in headings]
        if min(costs) == math.inf:
            return Manoeuvre(side * short)
        return Manoeuvre(float(headings[np.argmin(costs)]), drives=True)

    def _way_out(self, heading: float) -> float:
        """The metres that way to where it can turn right round."""
        marks = self._marks * np.exp(-1j * heading) - WAY_OUT[:, None]
        has_room = np.abs(marks).min(1) > self._robot.outer_radius + self._margin
        if not has_room.any():
            return math.inf
        steps = int(has_room.argmax())
        return WAY_OUT[steps] if self._free(marks[: steps + 1]) > steps else math.inf
