"""The default controller, with any parameters that a user may set."""

import math

import numpy as np
from extremes import extremes
from floors import floor
from hypothesis import given, settings

from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import ControllerContext, Person, Target
from turtlebot_tracking.following.smooth.controller import SmoothController
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

CONTEXT = ControllerContext(RobotModel(), CameraSettings())


@settings(max_examples=25)
@given(extremes(Settings))
def test_the_ends_of_every_range_give_a_velocity_in_following_and_in_a_search(values):
    controller, pose = SmoothController(Settings(**values), CONTEXT), Pose()
    room, step = floor((2, 0.5, 2.1, 3), (2, -3, 2.1, -0.5)), 0.25
    for time in np.arange(0, 8, step).tolist():
        seen = min(time, 1.5)
        place, velocity = np.array([1.5 + 0.8 * seen, 0.0]), np.array([0.8, 0.0])
        target = Target(place, velocity, time - seen, time == seen, 0.5, 1.2)
        stranger = Person(1, np.array([1.0, 2 - 0.4 * time]), np.array([0.0, -0.4]))
        speed, turn = controller.compute(target, [stranger], pose, room, step)
        assert -CONTEXT.robot.max_reverse <= speed <= CONTEXT.robot.max_speed
        assert math.isfinite(turn)
        pose = Pose(*pose.to_world(np.array([speed * step, 0.0])), pose.yaw + turn * step)
