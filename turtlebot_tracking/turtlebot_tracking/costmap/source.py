"""What the costmap needs of a sensor. Places are in the base's frame, with z up from the floor."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from tracking_util.arrays import Array
from tracking_util.plugins import Seam
from tracking_util.pose import Pose
from turtlebot_tracking.robot_model import RobotModel

Reading = TypeVar("Reading", contravariant=True)

SELF_MARGIN = 0.02  # m round the footprint, in which a return is from the robot itself


class SensorError(ValueError):
    """The reading cannot be used. The text tells the user why."""


class Ray(IntEnum):
    """What a reading says about a point in space."""

    NOTHING = 0  # it is out of view, hidden, or still there
    NO_RETURN = 1  # the ray through it met nothing, as it also would on something black
    PASSES = 2  # the ray through it met something beyond


class FloorState(IntEnum):
    """What a reading says about a place on the floor."""

    NOTHING = 0
    LEVEL = 1
    DROP = 2
    NO_RETURN = 3


@dataclass(frozen=True)
class FloorObservation:
    states: Callable[[Array], Array]  # places (n, 2) to a FloorState each
    view: Array  # the corners of an area that holds all places with a state
    beyond: list[Array]  # rows of places where level floor begins, just past the blind zone
    blind_zone: float  # m from the sensor to the nearest floor that it sees


@dataclass(frozen=True)
class Observation:
    pose: Pose
    hits: Array  # (n, 3): points that the robot could neither roll over nor pass under
    rays: Callable[[Array], Array]  # points (n, 3) to a Ray each
    floor: FloorObservation | None = None
    obstruction: str = ""  # why the robot must not go forward, if something is too near to measure
    heights: tuple[float, ...] = ()  # m at which `rays` can look for upright things near the robot
    # (n, 3): about where that thing is. These count as hits, unless a known obstacle is there.
    too_near: Array = field(default_factory=lambda: np.zeros((0, 3)))


class SourceContext(NamedTuple):
    robot: RobotModel
    timeout: float  # as the user has set it for this sensor


class ObstacleSource(Protocol[Reading]):
    """Made as `Class(settings, context)`."""

    timeout: float  # s of silence that stops the robot

    def observe(self, reading: Reading, pose: Pose) -> Observation:
        """`pose` is where the robot was when the reading was taken. May raise SensorError."""


OBSTACLE_SOURCE = Seam(
    "obstacle_source",
    ("observe",),
    {
        "depth": "turtlebot_tracking.costmap.depth_source:DepthSource",
        "laser": "turtlebot_tracking.costmap.scan_source:ScanSource",
    },
)
