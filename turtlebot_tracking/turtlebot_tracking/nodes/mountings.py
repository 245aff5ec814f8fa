"""Where the sensors are on the robot: as the parameters say, or as TF does."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time

from tracking_util.arrays import Array
from tracking_util.errors import InputError
from tracking_util.ros.lifecycle import ManagedNode
from turtlebot_tracking.costmap.scan_source import ScanSettings
from turtlebot_tracking.sensing.camera import CameraSettings

ASKEW = math.radians(3)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Mountings:
    """Only static transforms are read. The camera's tilt still comes from the floor."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._base = node.settings.tf_frame
        if not self._base:
            return
        try:
            import tf2_ros
            from tf2_msgs.msg import TFMessage
        except ImportError:
            raise InputError(
                "parameter tf_frame needs tf2_ros, which is not installed; leave it empty, and "
                "give the sensors' places as parameters"
            ) from None
        from scipy.spatial.transform import Rotation  # 40 MB, which only TF needs

        self._rotation = Rotation
        self._buffer, self._unknown = tf2_ros.Buffer(), tf2_ros.TransformException
        # A robot in a namespace publishes its transforms either there or at the top.
        for topic in {node.resolve_topic_name("tf_static"), "/tf_static"}:
            node.listen(TFMessage, topic, self._on_transforms, LATCHED)

    def _on_transforms(self, message: Any) -> None:
        for transform in message.transforms:
            self._buffer.set_transform_static(transform, "tf_static")

    def _pose(self, frame: str) -> tuple[Array, Array]:
        """Its origin, and its axes as rows."""
        try:
            found = self._buffer.lookup_transform(self._base, frame, Time()).transform
        except self._unknown:
            raise InputError(
                f"TF has no static transform from {self._base!r} to {frame!r}; check tf_frame"
            ) from None
        place, turn = found.translation, found.rotation
        axes = self._rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix().T
        return np.array([place.x, place.y, place.z]), axes

    def camera(self, settings: CameraSettings, frame: str) -> CameraSettings:
        """`frame` is the depth image's optical frame."""
        if not self._base:
            return settings
        (x, y, height), (right, _, forward) = self._pose(frame)
        if abs(math.atan2(forward[1], forward[0])) > ASKEW or right[1] > -0.9 or height < 0.1:
            raise InputError(
                f"in TF, {frame!r} is not an upright optical frame that looks ahead within "
                f"{math.degrees(ASKEW):.0f} degrees, at least 0.1 m above {self._base!r}"
            )
        return replace(settings, x=x, y=y - settings.depth_left, height=height)

    def laser(self, settings: ScanSettings, frame: str) -> ScanSettings:
        if not self._base:
            return settings
        (x, y, height), (forward, _, up) = self._pose(frame)
        if up[2] < math.cos(ASKEW):
            raise InputError(
                f"in TF, {frame!r} is not level within {math.degrees(ASKEW):.0f} degrees"
            )
        yaw = math.degrees(math.atan2(forward[1], forward[0]))
        return replace(settings, x=x, y=y, height=height, yaw=yaw)
