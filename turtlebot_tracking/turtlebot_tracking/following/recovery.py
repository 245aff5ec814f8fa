"""Backing away from what holds the robot up, until the camera can see whether it is still there."""

import math
from collections.abc import Callable

from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.robot_model import RobotModel

VIEWING_DISTANCE = 0.45  # m short of an obstacle, from where a low camera sees its foot
PATIENCE = 1.0  # s of being held up before backing away


class Recovery:
    def __init__(self, robot: RobotModel) -> None:
        self._back = Velocity(-robot.max_reverse, 0.0)
        self._held_since = math.inf
        self._attempt: tuple[Pose, Velocity] | None = None  # what could not be driven, and where
        self._looked_from: Pose | None = None

    def has_looked(self, pose: Pose) -> bool:
        """Whether it has already backed away from what is here."""
        last = self._looked_from
        return last is not None and math.dist(pose[:2], last[:2]) < 1.5 * VIEWING_DISTANCE

    def velocity(
        self, now: float, pose: Pose, wanted: Velocity, can_drive: Callable[[Pose, Velocity], bool]
    ) -> Velocity | None:
        """What to drive in place of `wanted`, if anything."""
        if self._attempt is None:
            held_up = wanted.linear > 0.1 and not can_drive(pose, wanted)
            self._held_since = min(self._held_since, now) if held_up else math.inf
            if now - self._held_since < PATIENCE:
                return None
            self._attempt = pose, wanted
        far_enough = math.dist(pose[:2], self._attempt[0][:2]) > VIEWING_DISTANCE
        if far_enough or can_drive(*self._attempt) or not can_drive(pose, self._back):
            self._attempt, self._held_since, self._looked_from = None, math.inf, pose
            return None
        return self._back
