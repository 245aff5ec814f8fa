"""The follower under test, as the simulated drivers and the scripted user meet it."""

from dataclasses import dataclass
from typing import Protocol

from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.following.controller import Sketch
from turtlebot_tracking.tracking.states import Status

SELECTING, WAITING, ENDED = "selecting", "waiting", "ended"  # states, beside a goal's feedback


@dataclass(frozen=True)
class Outputs:
    """What it says after a frame. Places are in the odometry frame."""

    status: Status
    box: Box | None
    reported: tuple[float, float] | None  # the target's range and bearing
    state: str
    is_armed: bool
    reason: str  # the guard's
    result: str  # the sentence with which the goal ended, if it did
    costmap: Grid | None
    sketch: Sketch | None


class Stack(Protocol):
    """Each call returns once all its consequences have been worked out."""

    def begin_frame(self, time: float) -> None: ...

    def send_odometry(self, time: float, pose: Pose, velocity: Velocity) -> None: ...

    def send_hazards(self, time: float, **sensors: bool) -> None: ...

    def send_scan(self, time: float, scan: Scan) -> None: ...

    def send_depth(self, time: float, millimetres: Array) -> None: ...

    def send_colour(self, time: float, rgb: Array) -> None: ...

    def operate(self, box: Box | None) -> None:
        """One step of selecting the box, or the nearest person, and then sending the goal."""

    def take_command(self) -> Velocity | None:
        """The newest since the last call."""

    def outputs(self) -> Outputs: ...
