"""Walking to one side of the target, where the camera and the building allow it."""

import math

import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.following.controller import BODY, Target
from turtlebot_tracking.following.planner import COMFORT, Planner
from turtlebot_tracking.sensing.camera import CameraSettings

OFFSET = 0.75  # m from the target's way to the robot's
SHIFT = 0.25  # m/s at which the robot changes lanes
WALKING = 0.25  # m/s


def _view_needed(distance: float) -> float:
    return math.asin(OFFSET / distance) + math.atan(BODY / distance)


def refusal(distance: float, camera: CameraSettings) -> str:
    """Why the camera could not keep the whole person in view; empty if it can."""
    if _view_needed(distance) <= camera.half_view:
        return ""
    enough = (d for d in np.arange(distance, 3.01, 0.1) if _view_needed(d) <= camera.half_view)
    least = next(enough, None)
    advice = f"follow from {least:.1f} m or more, or behind" if least else "follow behind"
    return (
        f"to keep someone in view at the side from {distance:g} m, the camera must see "
        f"{2 * math.degrees(_view_needed(distance)):.0f} degrees, but it sees "
        f"{2 * math.degrees(camera.half_view):.0f}; {advice}"
    )


class Lane:
    """The offset from the target's way. It shrinks where it is narrow, and when they stop."""

    def __init__(self) -> None:
        self.offset = np.zeros(2)
        self._wanted = np.zeros(2)

    def choose(self, target: Target, planner: Planner, robot: Array) -> None:
        speed, self._wanted = np.hypot(*target.velocity), np.zeros(2)
        if target.side and speed > WALKING:
            ahead = target.velocity / speed
            offset = target.side * OFFSET * np.array([-ahead[1], ahead[0]])
            beside = target.place + offset
            start = beside + ahead * ((robot - beside) @ ahead)
            columns, rows = planner.cell(np.linspace(start, beside + ahead, 40)).T
            if planner.room[rows, columns].min() > planner.width + COMFORT / 2:
                self._wanted = offset

    def shift(self, elapsed: float) -> None:
        change, most = self._wanted - self.offset, SHIFT * elapsed
        self.offset = self.offset + change * most / max(np.hypot(*change), most, 1e-9)
