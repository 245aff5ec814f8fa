"""Subscriptions that several nodes share."""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image

from tracking_models.arrays import Array
from tracking_util.clock import Arrivals
from tracking_util.lifecycle import ManagedNode
from tracking_util.pixels import to_bgr, to_metres
from turtlebot_tracking.nodes.conversions import lens_of
from turtlebot_tracking.ranging.camera import Lens
from turtlebot_tracking.ranging.pose import Pose


class CameraStream:
    """Calls back with each fresh image's time, pixels and message. `problem` says why it did not."""

    def __init__(
        self, node: ManagedNode[Any], kind: str, callback: Callable[[float, Array, Image], None]
    ) -> None:
        """`kind` is color or depth."""
        self._arrivals, self._callback = Arrivals(node, f"the {kind} image"), callback
        self._convert = to_metres if kind == "depth" else to_bgr
        self.lens: Lens | None = None
        self.problem = ""
        node.listen(CameraInfo, f"camera/{kind}/camera_info", self._on_info)
        node.listen(Image, f"camera/{kind}/image_raw", self._on_image)

    def _on_info(self, message: CameraInfo) -> None:
        self.lens = lens_of(message)

    def _on_image(self, message: Image) -> None:
        time = self._arrivals.admit(message.header.stamp)
        self.problem = self._arrivals.problem
        if time is not None:
            try:
                self._callback(time, self._convert(message), message)
            except ValueError as error:
                self.problem = str(error)


class OdometryStream:
    def __init__(self, node: ManagedNode[Any], callback: Callable[[float, Pose], object]) -> None:
        self._arrivals, self._callback = Arrivals(node, "odometry"), callback
        self.frame = "odom"
        node.listen(Odometry, "odom", self._on_odometry)

    @property
    def problem(self) -> str:
        return self._arrivals.problem

    def _on_odometry(self, message: Odometry) -> None:
        if (time := self._arrivals.admit(message.header.stamp)) is not None:
            self.frame = message.header.frame_id or self.frame
            self._callback(time, Pose.of(message.pose.pose))
