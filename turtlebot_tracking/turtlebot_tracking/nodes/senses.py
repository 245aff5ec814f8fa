"""Subscriptions that several nodes share."""

import math
from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from tracking_models.arrays import Array
from tracking_util.clock import Arrivals
from tracking_util.images import image_topic
from tracking_util.large import listen_to_large
from tracking_util.lifecycle import ManagedNode
from tracking_util.pixels import to_bgr, to_metres
from turtlebot_tracking.nodes.conversions import lens_of
from turtlebot_tracking.ranging.camera import Lens
from turtlebot_tracking.ranging.pose import Pose


class CameraStream:
    """Calls back with each fresh image's time, pixels and header. `problem` says why not."""

    def __init__(
        self,
        node: ManagedNode[Any],
        kind: str,
        callback: Callable[[float, Array, Header], None],
        period: float = 0.0,
    ) -> None:
        """`kind` is color or depth. Images less than `period` seconds apart are skipped."""
        self._period, self._passed_at = period, -math.inf
        self._arrivals, self._callback = Arrivals(node, f"the {kind} image"), callback
        self._convert = to_metres if kind == "depth" else to_bgr
        self.lens: Lens | None = None
        self.problem = ""
        self._stop_info = node.listen(CameraInfo, f"camera/{kind}/camera_info", self._on_info)
        images = image_topic(kind, compressed=node.settings.camera.compressed)
        listen_to_large(node, *images, self._on_image)

    def _on_info(self, message: CameraInfo) -> None:
        """It comes with every image, and costs as much to receive, so one is enough."""
        if lens := lens_of(message):
            self.lens = lens
            self._stop_info()

    def _on_image(self, message: Image | CompressedImage) -> None:
        time = self._arrivals.admit(message.header.stamp)
        self.problem = self._arrivals.problem
        if time is not None and abs(time - self._passed_at) >= self._period:
            self._passed_at = time
            try:
                self._callback(time, self._convert(message), message.header)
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
