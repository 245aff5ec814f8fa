"""Walking to one side of the target, where the camera and the building allow it."""

import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import GLIMPSED, Grid
from turtlebot_tracking.following.controller import BODY, DISTANCES, Target
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

OFFSET = 0.75  # m from the target's way to the robot's
SHIFT = 0.25  # m/s at which the robot changes lanes
LANE_AHEAD = 1.5  # m past the target
MARGIN, COMFORT = 0.08, 0.26  # m that the lane needs on the target's side, and on the other
WALKING = 0.25  # m/s


def _view_needed(distance: float) -> float:
    return math.asin(OFFSET / distance) + math.atan(BODY / distance)


def refusal(distance: float, camera: CameraSettings) -> str:
    """Why the camera could not keep the whole person in view; empty if it can."""
    if _view_needed(distance) <= camera.half_view:
        return ""
    farther = np.arange(distance, DISTANCES[1] + 0.01, 0.1)
    least = next((d for d in farther if _view_needed(d) <= camera.half_view), None)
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

    def update(
        self, target: Target, costmap: Grid, here: Array, robot: RobotModel, elapsed: float
    ) -> None:
        change, most = _wanted(target, costmap, here, robot) - self.offset, SHIFT * elapsed
        self.offset = self.offset + change * most / max(np.hypot(*change), most, 1e-9)

    def behind(self, distance: float) -> float:
        """How far back in the lane the robot is at that distance from the target."""
        return math.sqrt(max(distance**2 - float(self.offset @ self.offset), 0.0))


def _wanted(target: Target, costmap: Grid, here: Array, robot: RobotModel) -> Array:
    if not (target.side and np.hypot(*target.velocity) > WALKING):
        return np.zeros(2)
    walker = Pose(target.place[0], target.place[1], math.atan2(*target.velocity[::-1]))
    near = costmap.window(target.place - 4, target.place + 4)
    ahead, left = walker.to_local(near.places_of(near.cells >= GLIMPSED)).T
    in_lane = np.abs(left - target.side * OFFSET) < robot.half_width + MARGIN
    in_lane |= (target.side * left > OFFSET) & (np.abs(left) < OFFSET + robot.half_width + COMFORT)
    is_narrow = (in_lane & (ahead > walker.to_local(here)[0]) & (ahead < LANE_AHEAD)).any()
    return (walker.to_world(np.array([0, target.side * OFFSET])) - target.place) * (not is_narrow)
