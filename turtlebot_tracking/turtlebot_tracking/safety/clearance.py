"""The fastest velocity, up to a wanted one, from which the whole footprint can stop safely."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import GLIMPSED, UNCHECKED, UNKNOWN, Grid
from turtlebot_tracking.robot_model import CREEP, RobotModel
from turtlebot_tracking.safety.motion import Underway

OBSTACLE = "an obstacle, a drop or floor with no depth is in the way"
UNSEEN = "the floor there has not been seen lately"
NO_FLOOR = "no floor has been seen there, and the base has no cliff sensors"
SPACING = 0.06  # m between the poses that are checked
SLOWEST = 0.01  # m/s or rad/s; less is sent as zero
HALVINGS = 4


class Allowance(NamedTuple):
    velocity: Velocity
    reason: str = ""  # why it is less than was wanted


def stoppable(distance: float, braking: float, reaction: float = 0.25) -> float:
    """The highest speed from which a stop takes `distance`, if it begins after `reaction` s."""
    return braking * (math.sqrt(reaction**2 + 2 * max(distance, 0) / braking) - reaction)


@cache
def _shares(count: int) -> Array:
    return np.linspace(0, 1, count)


class Clearance:
    def __init__(
        self,
        robot: RobotModel,
        grid: Grid,
        pose: Pose,
        underway: Underway,
        margin: float,
        hold: float,
    ) -> None:
        """A velocity is taken to last for `hold` seconds before anything can change it."""
        self._robot, self._grid, self._pose, self._underway = robot, grid, pose, underway
        self._margin, self._hold = margin + grid.resolution / 2, hold
        self._cells: dict[int, tuple[Array, Array]] = {}

    def allowance(self, wanted: Velocity) -> Allowance:
        """It slows down first, and turns less only if that is not enough."""
        if wanted == Velocity():
            return Allowance(wanted)
        self._gather(wanted)
        if not (reason := self._objection(wanted)):
            return Allowance(wanted)
        linear, angular = wanted
        creep = min(linear, CREEP)
        for slowest in (creep, 0.0) if linear > CREEP else (0.0,) * bool(linear):
            if not (objection := self._objection(Velocity(slowest, angular))):
                return self._between(Velocity(slowest, angular), wanted, reason)
            reason = objection
        return self._between(Velocity(), wanted, reason)

    def _between(self, safe: Velocity, unsafe: Velocity, reason: str) -> Allowance:
        for _ in range(HALVINGS):
            middle = Velocity((safe[0] + unsafe[0]) / 2, (safe[1] + unsafe[1]) / 2)
            if objection := self._objection(middle):
                unsafe, reason = middle, objection
            else:
                safe = middle
        return Allowance(Velocity(*(part * (abs(part) >= SLOWEST) for part in safe)), reason)

    def _gather(self, wanted: Velocity) -> None:
        """The cells of each kind within reach, and how near the outline may come to each."""
        robot, place = self._robot, self._pose.place
        reach = abs(self._underway.distance) + self._stopping_distance(wanted.linear)
        reach += robot.outer_radius + self._margin
        near = self._grid.window(place - reach, place + reach)
        for kind, chosen, least in (
            (GLIMPSED, near.cells >= GLIMPSED, self._margin),
            (UNKNOWN, near.cells == UNKNOWN, -near.resolution / 4),
            (UNCHECKED, near.cells == UNCHECKED, -near.resolution),
        ):
            # To enter an area is to cross its rim.
            rim = chosen & ~cv2.erode(chosen.view(np.uint8), None, iterations=2).view(bool)
            places = self._pose.to_local(near.places_of(rim)) @ np.array([1, 1j])
            places = places[np.abs(places) < reach]
            # What is already that close holds the robot back only if it would get closer.
            self._cells[kind] = places, np.minimum(least, robot.gaps(places)) - 1e-6

    def _stopping_distance(self, linear: float) -> float:
        braking, speed = self._robot.braking, self._underway.velocity.linear
        return max(abs(linear) * self._hold + linear**2 / (2 * braking), speed**2 / (2 * braking))

    def _objection(self, velocity: Velocity) -> str:
        robot = self._robot
        creeping = velocity.linear >= 0
        creeping &= max(velocity.linear, abs(velocity.angular) * robot.swing) <= CREEP
        forbidden = {GLIMPSED: OBSTACLE}
        if not creeping:
            forbidden |= {UNKNOWN: UNSEEN, UNCHECKED: UNSEEN}
        elif not robot.cliff_sensors:
            forbidden[UNKNOWN] = NO_FLOOR
        if not (present := [kind for kind in forbidden if len(self._cells[kind][0])]):
            return ""
        paths = self._paths(velocity)
        return next((forbidden[kind] for kind in present if self._meets(kind, *paths)), "")

    def _meets(self, kind: int, places: Array, headings: Array) -> bool:
        cells, least = self._cells[kind]
        offsets = cells - places[:, None]
        poses, near = np.nonzero(np.abs(offsets) - self._robot.outer_radius < least)
        if self._robot.is_round or not len(near):
            return bool(len(near))
        seen_from_base = offsets[poses, near] * headings[poses].conj()
        return bool((self._robot.gaps(seen_from_base) < least[near]).any())

    def _paths(self, velocity: Velocity) -> tuple[Array, Array]:
        """Complex places and headings on the way to a stop.

        How soon a base obeys a turn is not known, so the paths fan out from straight on to the
        sharpest that the old and the new command allow.
        """
        robot, (linear, angular) = self._robot, velocity
        distance, turn, (speed, rate) = self._underway
        further = math.copysign(self._stopping_distance(linear), speed or linear)
        braking_time = max(abs(speed), abs(linear)) / robot.braking

        def turned(rate: float, hold: float) -> float:
            return rate * (hold + max(abs(rate) / robot.turn_acceleration, braking_time) / 2)

        new, old = turned(angular, self._hold), turned(rate, 0)
        fan = np.array([(turn, new), (turn / 2, new / 2), (0, 0), (turn, old)])
        first, then = (
            _shares(math.ceil((abs(length) + robot.swing * sharpest) / SPACING) + 2)
            for length, sharpest in zip((distance, further), np.abs(fan).max(0), strict=True)
        )
        yaw = np.hstack([fan[:, :1] * first, fan[:, :1] + fan[:, 1:] * then[1:]])
        along = np.append(distance * first, distance + further * then[1:])
        steps = np.diff(along) * np.exp(0.5j * (yaw[:, 1:] + yaw[:, :-1]))
        return steps.cumsum(1).ravel(), np.exp(1j * yaw[:, 1:]).ravel()
