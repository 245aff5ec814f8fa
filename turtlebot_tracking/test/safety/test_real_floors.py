"""Depth from two real TurtleBots."""

import cv2
import numpy as np
import pytest

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.depth_source import DepthReading
from turtlebot_tracking.costmap.grid import CLEAR, GLIMPSED
from turtlebot_tracking.safety.guard import DEPTH, Guard, GuardSettings
from turtlebot_tracking.sensing.camera import CameraSettings

CAMERAS = {
    "noisy": CameraSettings(height=0.236, focal_length=580),
    "wide": CameraSettings(
        height=0.352, focal_length=320, depth_width=87, depth_height=58, depth_near=0.25
    ),
}
# How far the floor is open, and the poles and boxes on it, in metres ahead and to the left.
SCENES = {
    "noisy-0": (1.4, [(0.85, -0.21), (1.1, 0.32), (1.42, 0.2)]),
    "noisy-3": (1.35, [(0.85, 0.22), (1.18, -0.3)]),
    "noisy-6": (1.5, [(1.0, -0.05)]),
    "noisy-9": (1.8, [(1.68, -0.31)]),
    "wide-0": (0.65, [(0.58, -0.08), (0.5, -0.6)]),
    "wide-18": (1.2, [(0.93, 0.5), (0.91, -0.5)]),
    "wide-24": (1.5, [(0.33, 0.02)]),
    "wide-36": (1.9, [(1.95, -0.58)]),
}


@pytest.mark.parametrize("name", SCENES)
def test_the_floor_is_open_and_the_things_on_it_are_solid(evaluation_data, name):
    depth = cv2.imread(evaluation_data / "floors" / f"{name}-depth.png", -1) / np.float32(1000)
    camera, (open_to, things) = CAMERAS[name.split("-")[0]], SCENES[name]
    guard = Guard(GuardSettings(camera=camera))
    for time in np.arange(0, 0.5, 0.1):
        guard.hear_odometry(time, time, Pose())
        guard.hear_reading(DEPTH, time, time, DepthReading(depth, None, camera))
    assert not guard.obstruction()
    blocked = guard.grid.places_of(guard.grid.cells >= GLIMPSED)
    near = (blocked[:, 0] < open_to) & (np.abs(blocked[:, 1]) < 0.6)
    gaps = np.linalg.norm(blocked[:, None] - things, axis=2)
    assert (gaps.min(0) < 0.08).all()
    assert (gaps[near].min(1) < 0.22).all()
    assert (guard.grid.cells == CLEAR).sum() * guard.grid.resolution**2 > 0.8
