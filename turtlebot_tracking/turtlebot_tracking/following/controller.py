"""The seam at which a controller plugs in. Places are on the floor, in the odometry frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from tracking_util.arrays import Array
from tracking_util.plugins import Seam
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

DISTANCES = (0.8, 3.0)  # m; nearer, legs enter the Kinect's blind zone
BODY = 0.25  # m from a person's centre to their side
LEGS = 0.45  # m round a person in which obstacles are their own legs
DETECTED_WITHIN, SEEN_WITHIN = 0.25, 0.5  # s since a detection


class Side(IntEnum):
    """Named as in the follow action's goal. The value is the sign of an offset to the left."""

    BEHIND = 0
    LEFT = 1
    RIGHT = -1


@dataclass(frozen=True)
class Target:
    """As it was last seen, with what the goal asks for."""

    place: Array
    velocity: Array
    unseen: float  # s since then
    in_view: bool
    across: float  # the box's centre as a share of the image's width
    distance: float  # m to keep
    side: Side = Side.BEHIND


class Person(NamedTuple):
    """Somebody other than the target."""

    id: int
    place: Array
    velocity: Array
    unseen: float = 0.0  # s since they were last detected
    target_probability: float = 0.0  # that they are the target after all

    @property
    def is_detected(self) -> bool:
        return self.unseen < DETECTED_WITHIN

    @property
    def is_seen(self) -> bool:
        return self.unseen < SEEN_WITHIN


class Sketch(NamedTuple):
    """What a controller has in mind. It is drawn in RViz, and in a scenario's video."""

    phase: str = ""
    route: Array = np.zeros((0, 2))
    predictions: Array = np.zeros((0, 2, 2))  # where each person is, and where they will be
    belief: Array = np.zeros((0, 2))  # equally likely places of a target who is out of view


class ControllerContext(NamedTuple):
    robot: RobotModel
    camera: CameraSettings
    scan: ScanSettings = ScanSettings()


class Controller(Protocol):
    """Made as `Class(settings, context)`. What it asks for is smoothed, and then guarded.

    It may also have `sketch() -> Sketch`, and `retune(settings, context)` to take a live change
    without being made anew.
    """

    def reset(self) -> None:
        """A new goal begins."""

    def compute(
        self, target: Target, people: Sequence[Person], pose: Pose, costmap: Grid, dt: float
    ) -> Velocity:
        """Called for each camera frame, `dt` seconds after the last call."""


CONTROLLER = Seam(
    "controller",
    ("reset", "compute"),
    {
        "smooth": "turtlebot_tracking.following.smooth.controller:SmoothController",
        "zones": "turtlebot_tracking.following.zones:ZoneController",
    },
)
