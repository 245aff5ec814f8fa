"""The tracking paper's controller (its Figure 12): one fixed velocity for each of nine zones."""

from collections.abc import Sequence

from tracking_util.plugins import NoSettings
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.controller import ControllerContext, Person, Target

SPEED = 0.4  # m/s
TURN = 0.6  # rad/s
MIDDLE_ROW = 0.15  # m either side of the set distance


def zone_velocity(across: float, beyond: float) -> Velocity:
    """`across` is the target's place in the image, 0 to 1; `beyond` is metres too far away.

    The paper takes the row from the image too, but a low camera cuts the box off at the top.
    """
    column = (across < 1 / 3) - (across > 2 / 3)
    row = (beyond > MIDDLE_ROW) - (beyond < -MIDDLE_ROW)
    return Velocity(SPEED * row, TURN * column)


class ZoneController:
    def __init__(self, settings: NoSettings, context: ControllerContext) -> None:
        pass

    def reset(self) -> None:
        """It remembers nothing."""

    def compute(
        self, target: Target, people: Sequence[Person], pose: Pose, costmap: Grid, dt: float
    ) -> Velocity:
        beyond = pose.polar(target.place)[0] - target.distance
        return zone_velocity(target.across, beyond) if target.in_view else Velocity()
