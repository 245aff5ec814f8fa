"""A controller that turns towards the target, and drives in proportion to the distance."""

from collections.abc import Sequence
from dataclasses import dataclass

from tracking_util.pose import Pose, Velocity
from tracking_util.settings import setting
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.controller import ControllerContext, Person, Target


class Proportional:
    @dataclass(frozen=True)
    class Settings:
        gain: float = setting(1.5, "Speed for each metre too far", "1/s", (0.1, 5), live=True)
        turn_gain: float = setting(2.0, "Turn rate for each radian off", "1/s", (0.1, 5), live=True)

    def __init__(self, settings: Settings, context: ControllerContext) -> None:
        self._settings = settings

    def reset(self) -> None:
        """It remembers nothing."""

    def compute(
        self, target: Target, people: Sequence[Person], pose: Pose, costmap: Grid, dt: float
    ) -> Velocity:
        if not target.in_view:
            return Velocity()
        distance, bearing = pose.polar(target.place)
        speed = self._settings.gain * (distance - target.distance)
        return Velocity(speed, self._settings.turn_gain * bearing)
