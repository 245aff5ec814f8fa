"""A baseline like turtlebot_follower: it drives at the centroid of the points in a window."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from rclpy.action import ActionServer
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import Image

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import Target
from tracking_interfaces.srv import SelectTarget
from tracking_util.pose import Pose, Velocity
from tracking_util.ros.pixels import to_metres
from tracking_util.ros.qos import LATEST
from turtlebot_tracking.nodes.conversions import twist
from turtlebot_tracking.sensing.camera import CameraSettings, DepthView, Intrinsics, Tilt

DISTANCE, REACH = 1.2, 2.4  # m; the original's 0.6 and 1.2, doubled to our following distance
HALF_WIDTH, LOWEST, HIGHEST = 0.4, 0.15, 0.8  # m
FEWEST = 0.013  # of the image
GAINS = (1.0, 3.0)


class Centroid(Node):
    """It has no notion of a target, so selection always succeeds and the goal never ends."""

    def __init__(self) -> None:
        super().__init__("centroid")
        self._velocity = self.create_publisher(Twist, "cmd_vel", 1)
        self._target = self.create_publisher(Target, "target", 1)
        self._goal: Any = None
        self.create_service(
            SelectTarget, "select_target", lambda *_: SelectTarget.Response(success=True)
        )
        self._server = ActionServer(self, Follow, "follow", self._execute)
        self.create_subscription(Image, "camera/depth/image_raw", self._on_depth, LATEST)
        self.create_subscription(Image, "camera/color/image_raw", self._on_colour, LATEST)
        self._seen = Target()

    async def _execute(self, goal: Any) -> None:
        self._goal = goal
        await Future()

    def _on_depth(self, message: Image) -> None:
        depth, camera = to_metres(message), CameraSettings()
        view = DepthView(depth, Intrinsics.nominal(camera, depth.shape), camera, Tilt())
        ahead, left, up = view.points(slice(0, None, 4), slice(0, None, 4)).reshape(-1, 3).T
        inside = (ahead < REACH) & (np.abs(left) < HALF_WIDTH) & (up > LOWEST) & (up < HIGHEST)
        velocity, self._seen = Velocity(), Target(status=Target.SEARCHING)
        if inside.mean() > FEWEST:
            place = np.array([ahead[inside].mean(), left[inside].mean()], float)
            velocity = Velocity(GAINS[0] * (place[0] - DISTANCE), GAINS[1] * place[1])
            self._seen = Target(status=Target.TRACKING, has_position=True)
            self._seen.range, self._seen.bearing = Pose().polar(place)
        if self._goal:
            state = "following" if self._seen.has_position else "searching"
            self._goal.publish_feedback(Follow.Feedback(state=state))
            self._velocity.publish(twist(velocity))

    def _on_colour(self, _: Image) -> None:
        self._target.publish(self._seen)


def nodes() -> list[Node]:
    return [Centroid()]
