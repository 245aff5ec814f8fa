"""Compiling the guard's loops before the first reading, which must not wait for that."""

from functools import cache

import numpy as np

from tracking_util.plugins import NoSettings
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.costmap import Costmap
from turtlebot_tracking.costmap.depth_rays import depth_observation
from turtlebot_tracking.costmap.scan_source import Scan, ScanSettings, ScanSource
from turtlebot_tracking.costmap.settings import CostmapSettings
from turtlebot_tracking.costmap.source import SourceContext
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety import clearance
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt


@cache
def warm_up() -> None:
    clearance.warm_up()
    robot, pose = RobotModel(), Pose()
    costmap = Costmap(robot, CostmapSettings())
    for time, distance in ((0.0, 2.0), (0.1, 0.8)):  # a wall, and then a nearer one
        depth = np.full((24, 32), distance, np.float32)
        view = DepthView(depth, Intrinsics(1.0, 1.0), CameraSettings(), Tilt())
        costmap.update("depth", time, depth_observation(view, robot, pose))
    costmap.grid(time)
    scan = Scan(np.ones(3), 0.0, 0.1, 0.1, 9.0, ScanSettings())
    laser = ScanSource(NoSettings(), SourceContext(robot, 1.0))
    for _ in range(2):
        costmap.update("scan", time, laser.observe(scan, pose))
