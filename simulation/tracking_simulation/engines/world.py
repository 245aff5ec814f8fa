"""What an engine does: it moves the robot by its wheels, and says what the sensors would see."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tracking_simulation.people.walkers import Placement
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity


class Frame(NamedTuple):
    rgb: Array
    depth: Array  # exact, in metres
    robot: Pose  # the true one
    robot_height: float
    wheel_travel: float  # the mean of both wheels', in metres
    ranges: Array | None = None  # the laser's
    labels: Array | None = None  # what modelled networks are shown in place of `rgb`


class World(Protocol):
    def warm_up(self, placements: Sequence[Placement]) -> Frame:
        """The first frame, with the robot standing still."""

    def advance(self, speeds: list[Velocity], placements: Sequence[Placement]) -> Frame:
        """`speeds` are the base's at each physics step of one frame."""
