"""A depth camera as an obstacle source: the checks that decide whether to believe an image."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Depth
from tracking_util.plugins import NoSettings
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.depth_rays import depth_observation
from turtlebot_tracking.costmap.source import Observation, SensorError, SourceContext
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics
from turtlebot_tracking.sensing.floor import FIT_RANGE, Floor

IMPOSSIBLE = 30.0  # m; some drivers write their largest number for no reading
LEAST_VALID = 0.01  # of the image
LONGEST_BLIND_ZONE = FIT_RANGE - 0.8  # m; the rest is needed to fit the floor
TILT_SLACK = math.radians(0.5)


class DepthReading(NamedTuple):
    depth: Depth
    intrinsics: Intrinsics | None
    camera: CameraSettings


class DepthSource:
    def __init__(self, settings: NoSettings, context: SourceContext) -> None:
        self._robot, self.timeout = context
        self._floor = Floor()
        self._last: tuple[Depth, Pose] | None = None
        self._is_frozen = False

    def observe(self, reading: DepthReading, pose: Pose) -> Observation:
        depth = reading.depth
        if (unread := (depth <= 0) | (depth >= IMPOSSIBLE)).any():
            depth = np.where(unread, np.float32("nan"), depth)
        view = self._floor.view(depth, reading.intrinsics, reading.camera)
        # Later it is only an obstruction, since the robot must be able to turn from a near wall.
        if self._floor.fit is None and np.mean(depth > 0) < LEAST_VALID:
            raise SensorError(
                "there is no valid depth; uncover the camera, let it face open floor, check its "
                "power, and avoid sunlight"
            )
        self._check_mounting(view)
        if self._last is None or not _same(self._last[0], depth):
            self._last, self._is_frozen = (depth, pose), False
        elif not (self._is_frozen or pose.is_near(self._last[1])):
            # Judged step by step, and for good: from far enough away nothing can be compared.
            self._is_frozen = not _looks_alike(view, self._last[1], pose)
            self._last = depth, pose
        if self._is_frozen:
            raise SensorError("the depth image repeats itself while the robot moves")
        return depth_observation(view, self._robot, pose)

    def _check_mounting(self, view: DepthView) -> None:
        """The camera must see the floor nearby, and its own height, or it misses shelves."""
        *_, top, bottom = view.field
        height = view.camera.height
        least, most = math.atan2(height, LONGEST_BLIND_ZONE) - math.atan(bottom), -math.atan(top)
        if least > most:
            highest = LONGEST_BLIND_ZONE * math.tan(math.atan(bottom) - math.atan(top))
            raise SensorError(
                f"a camera {height:.2f} m up cannot see both the floor and its own height with "
                f"this field of view; mount it at most {highest:.2f} m up"
            )
        first, last = math.ceil(math.degrees(least)), math.floor(math.degrees(most))
        advice = f"tilt it {first} to {last} degrees down"
        if self._floor.fit is None:
            raise SensorError(
                f"the depth image shows no floor {height:.2f} m below the camera; face open "
                f"floor, check camera.height, and {advice}"
            )
        if not least - TILT_SLACK <= view.tilt.pitch <= most + TILT_SLACK:
            missed = "the floor nearby" if view.tilt.pitch < least else "things at its own height"
            raise SensorError(
                f"the camera is tilted {math.degrees(view.tilt.pitch):.0f} degrees down, so it "
                f"cannot see {missed}; {advice}"
            )


def _same(a: Depth, b: Depth) -> bool:
    return a.shape == b.shape and a[::4].tobytes() == b[::4].tobytes()


def _looks_alike(view: DepthView, before: Pose, now: Pose) -> bool:
    """Whether the scene gives the same image from both poses, as an exact, empty floor does."""
    step = math.ceil(math.sqrt(view.depth.size / 8000))
    points = view.points(slice(0, None, step), slice(0, None, step)).reshape(-1, 3)
    points = points[points[:, 0] < FIT_RANGE]
    if not len(points):
        return True
    points[:, :2] = now.to_local(before.to_world(points[:, :2]))
    right, down, own = view.sight(points)
    pixels = view.intrinsics.pixels(right, down, view.depth.shape)
    columns, rows = np.array(pixels, np.float32)[:, None] - 0.5
    # On a plane, the inverse of depth is linear in the image.
    inverse = cv2.remap(1 / view.depth, columns, rows, cv2.INTER_LINEAR, borderValue=math.nan)[0]
    return bool(np.mean(np.abs(1 / inverse - own) > 0.003 + 0.002 * own**2) < 0.01)
