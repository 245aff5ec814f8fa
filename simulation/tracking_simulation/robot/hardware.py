"""The simulated robot's shape and sensors, as a profile describes them."""

import math
from dataclasses import dataclass, field

import numpy as np

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

LASER_BEAMS, LASER_RANGES = 360, (0.15, 12.0)  # from behind and to the left; m
FLOOR_FROM = 1.0  # m ahead, from where an owner would let the camera see the floor
HEADROOM = math.radians(3)  # of view above the horizon, which the guard needs for shelves


@dataclass(frozen=True)
class Hardware:
    """The defaults are a TurtleBot 2 with a Kinect."""

    base: RobotModel = field(default_factory=RobotModel)
    camera: CameraSettings = field(default_factory=CameraSettings)
    laser: ScanSettings = field(default_factory=ScanSettings)

    @property
    def height(self) -> float:
        return max(self.base.height, self.camera.height)

    @property
    def field_of_view(self) -> float:
        """Of colour, from side to side."""
        return 2 * math.atan(320 / self.camera.focal_length)

    @property
    def usual_tilt(self) -> float:
        """Level, unless the camera is so high that it must look down to see the floor."""
        camera = self.camera
        half = min(math.radians(camera.depth_height) / 2, math.atan(240 / camera.focal_length))
        return max(min(math.atan2(camera.height, FLOOR_FROM) - half, half - HEADROOM), 0.0)

    def focal_length(self, width: int) -> float:
        return self.camera.focal_length * width / 640

    def camera_pose(self, robot: Pose) -> Pose:
        x, y = robot.to_world(np.array([self.camera.x, self.camera.y]))
        return Pose(x, y, robot.yaw)

    def laser_pose(self, robot: Pose) -> Pose:
        x, y = robot.to_world(np.array([self.laser.x, self.laser.y]))
        return Pose(x, y, robot.yaw + math.radians(self.laser.yaw))


TURTLEBOT = Hardware()
