"""Sensor subscriptions that several nodes share. Each says why it turned its last message away."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan
from std_msgs.msg import Header

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from tracking_util.ros.clock import seconds
from tracking_util.ros.images import image_topic
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.pixels import to_bgr, to_metres
from tracking_util.ros.qos import EVERY
from tracking_util.ros.shared_topics import listen_to_images
from tracking_util.ros.stamps import Ages
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.nodes.mountings import Mountings
from turtlebot_tracking.sensing.camera import Intrinsics

LOG_PERIOD = 5.0  # s
INFO_PERIOD = 1.0  # s between two looks at camera_info while the image's size stays the same


class Stream:
    def __init__(self, node: ManagedNode[Any], name: str, sensor: str) -> None:
        self._node, self._ages = node, Ages(name, sensor, node.settings.clock)
        self._logged_at = -math.inf
        self.problem = ""
        self.on_problem: Callable[[str], None] = lambda _: None
        self.arrived = -math.inf  # when the last usable message did

    def _receive(self, message: Any) -> None:
        now, ros_now = self._node.now(), self._node.get_clock().now().nanoseconds * 1e-9
        try:
            time = now - self._ages.of(seconds(message.header.stamp), ros_now, now)
            self._use(time, message)
        except ValueError as error:
            self.problem = str(error)
            self.on_problem(self.problem)
            self._log(self.problem)
        else:
            self.arrived, self.problem = now, ""

    def _use(self, time: float, message: Any) -> None:
        """`time` is when it was measured, on the node's watchdog clock."""
        raise NotImplementedError

    def _log(self, text: str) -> None:
        if abs(self._node.now() - self._logged_at) >= LOG_PERIOD:
            self._logged_at = self._node.now()
            self._node.get_logger().warning(text)


class CameraStream(Stream):
    """Calls back with each fresh image's time, pixels and header."""

    def __init__(
        self,
        node: ManagedNode[Any],
        kind: str,
        callback: Callable[[float, Array, Header], None],
        period: float = 0.0,
    ) -> None:
        """`kind` is color or depth. Images less than `period` seconds apart are skipped."""
        super().__init__(node, f"the {kind} image", "camera")
        self._kind, self._callback, self._period = kind, callback, period
        self._convert = to_metres if kind == "depth" else to_bgr
        self._passed_at = self._calibrated_at = -math.inf
        self._info = CameraInfo()
        self._shape: tuple[int, ...] = ()
        self.intrinsics: Intrinsics | None = None
        self.warning = ""  # about camera_info, without which the images are still used
        self._infos = node.inbox(CameraInfo, f"camera/{kind}/camera_info")
        images = image_topic(kind, compressed=node.settings.camera.compressed)
        listen_to_images(node, *images, self._receive)

    def _use(self, time: float, message: Image | CompressedImage) -> None:
        if abs(time - self._passed_at) < self._period:
            return
        pixels = self._convert(message)
        due = abs(time - self._calibrated_at) > INFO_PERIOD
        if due or self.intrinsics is None or pixels.shape != self._shape:
            self._calibrated_at, self._shape = time, pixels.shape
            self._calibrate()
        self._callback(time, pixels, message.header)
        self._passed_at = time

    def _calibrate(self) -> None:
        self._info = info = [self._info, *self._infos][-1]
        self.intrinsics, self.warning = None, ""
        try:
            self.intrinsics = Intrinsics.calibrated(info.k, info.width, info.height, self._shape)
        except ValueError as error:
            self.warning = f"the {self._kind} {error}, so camera.focal_length is used"
            self._log(self.warning)


class OdometryStream(Stream):
    def __init__(self, node: ManagedNode[Any], callback: Callable[[float, Pose], object]) -> None:
        super().__init__(node, "odometry", "odometry")
        self._callback, self.frame = callback, "odom"
        self._subscribe()

    def _subscribe(self) -> None:
        self._node.listen(Odometry, "odom", self._receive)

    def _use(self, time: float, message: Odometry) -> None:
        self.frame = message.header.frame_id or self.frame
        self._callback(time, Pose.of(message.pose.pose))


class PolledOdometry(OdometryStream):
    """Calls back only during `poll`."""

    def _subscribe(self) -> None:
        self._inbox = self._node.inbox(Odometry, "odom", EVERY)

    def poll(self) -> None:
        for message in self._inbox:
            self._receive(message)


class ScanStream(Stream):
    def __init__(
        self, node: ManagedNode[Any], mountings: Mountings, callback: Callable[[float, Scan], None]
    ) -> None:
        super().__init__(node, "the scan", "scan")
        self._mountings, self._callback = mountings, callback
        node.listen(LaserScan, "scan", self._receive)

    def _use(self, time: float, message: LaserScan) -> None:
        mounting = self._mountings.laser(self._node.settings.scan, message.header.frame_id)
        angles = message.angle_min, message.angle_increment
        limits = message.range_min, message.range_max
        ranges = np.array(message.ranges, float)
        self._callback(time, Scan(ranges, *angles, *limits, mounting, message.time_increment))
