"""The fastest velocity, up to a wanted one, from which the whole footprint can stop safely."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import GLIMPSED, SCANNED, UNCHECKED, UNKNOWN, VACATED, Grid
from turtlebot_tracking.robot_model import CREEP, RobotModel
from turtlebot_tracking.safety import sweep
from turtlebot_tracking.safety.motion import Underway
from turtlebot_tracking.safety.speed_limit import speed_limits

OBSTACLE = "an obstacle, a drop or floor with no depth is in the way"
UNSEEN = "the floor there has not been seen lately"
NO_FLOOR = "no floor has been seen there, and the base has no cliff sensors"
NOT_LOOKED = "something stood there, and no sensor has seen yet that it has gone"
BLIND_BEHIND = "no sensor sees the space behind it, or that floor has not been seen lately"
REASONS = {
    GLIMPSED: OBSTACLE,
    VACATED: NOT_LOOKED,
    UNKNOWN: UNSEEN,
    UNCHECKED: UNSEEN,
    SCANNED: UNSEEN,
}
KINDS = np.array(list(REASONS))
SLOWEST = 0.01  # m/s or rad/s; less is sent as zero
HALVINGS = 4


class Allowance(NamedTuple):
    velocity: Velocity
    reason: str = ""  # why it is less than was wanted


def stoppable(distance: float, braking: float, reaction: float = 0.25) -> float:
    """The highest speed from which a stop takes `distance`, if it begins after `reaction` s."""
    return braking * (math.sqrt(reaction**2 + 2 * max(distance, 0) / braking) - reaction)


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

    def allowance(self, wanted: Velocity) -> Allowance:
        """It slows down first, and turns less only if that is not enough."""
        if wanted == Velocity():
            return Allowance(wanted)
        if wanted.linear < 0 and not self._robot.blind_reverse:
            return Allowance(self.allowance(Velocity(0.0, wanted.angular)).velocity, BLIND_BEHIND)
        self._gather(wanted)
        if not (reason := self._objection(wanted)):
            return Allowance(wanted)
        linear, angular = wanted
        steps = [speed for speed in (self._robot.scanned_speed, CREEP) if speed < linear]
        for slowest in [*steps, 0.0] if linear else []:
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
        reach = abs(self._underway.distance) + self._stopping_distance(wanted.linear)
        reach += self._robot.outer_radius + self._margin
        grid, pose = self._grid, Pose(*map(float, self._pose))
        near = grid.window(pose.place - reach, pose.place + reach)
        self._rims = sweep.rims(
            near.cells, near.corner, near.resolution, pose, self._robot.shape, self._margin, reach
        )

    def _stopping_distance(self, linear: float) -> float:
        braking, speed = self._robot.braking, self._underway.velocity.linear
        return max(abs(linear) * self._hold + linear**2 / (2 * braking), speed**2 / (2 * braking))

    def _objection(self, velocity: Velocity) -> str:
        robot, poses = self._robot, self._poses(velocity)
        limits = speed_limits(robot, KINDS, reverse=velocity.linear < 0).tolist()
        speed = max(abs(velocity.linear), abs(velocity.angular) * robot.swing)
        for (kind, reason), limit in zip(REASONS.items(), limits, strict=True):
            if (speed > limit or not limit) and sweep.meets(self._rims, kind, poses, robot.shape):
                is_creep = speed <= CREEP and velocity.linear >= 0
                return NO_FLOOR if kind == UNKNOWN and is_creep else reason
        return ""

    def _poses(self, velocity: Velocity) -> Array:
        """Those on the way to a stop.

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
        return sweep.arcs((float(distance), further), fan, robot.swing)


@cache
def warm_up() -> None:
    """Compile what `Clearance` and `RobotModel.gaps` need. The first time, this takes seconds."""
    robot = RobotModel(footprint="[[0.2, 0], [-0.2, 0.2], [-0.2, -0.2]]")
    robot.gaps(np.zeros(1))
    grid = Grid(np.zeros((1, 1), np.int8), np.zeros(2))
    Clearance(robot, grid, Pose(), Underway(), 0.1, 0.1).allowance(Velocity(1.0))
