"""ROS 2 drivers for the stand-in robot, with the habits of real ones as options."""

import array
import math
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
import skimage.data
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, CameraInfo, CompressedImage, LaserScan
from std_msgs.msg import Header

from tracking_interfaces.msg import Hazards
from tracking_system_tests.room import Room, bayer_grbg
from tracking_util.arrays import Array, Image
from tracking_util.ros.clock import stamp_at
from tracking_util.ros.images import image_topic, to_message
from tracking_util.ros.qos import LATEST
from turtlebot_tracking.nodes.conversions import heading


def portrait() -> Image:
    return np.ascontiguousarray(skimage.data.astronaut()[:, 10:400, ::-1])


@dataclass(frozen=True)
class Habits:
    size: tuple[int, int] = (320, 240)
    rate: float = 15.0
    odometry_rate: float = 25.0
    colour: str = "rgb8"  # or bayer_grbg8
    depth: str = "16UC1"  # or 32FC1
    compressed: bool = False
    clock_offset: float | None = 0.0  # None leaves images unstamped
    depth_delay: float = 0.0  # s
    calibrated: bool = True  # otherwise camera_info has the identity
    laser: bool = False
    best_effort: bool = False
    stamped_velocity: bool = False
    topics: dict[str, str] = field(default_factory=dict)


class StandIn(Node):
    def __init__(self, habits: Habits, namespace: str = "") -> None:
        remaps = [word for pair in habits.topics.items() for word in ("-r", ":=".join(pair))]
        super().__init__("standin", namespace=namespace, cli_args=["--ros-args", *remaps])
        self.room, self._habits = Room(portrait(), habits.size), habits
        self.silent: set[str] = set()
        self.bumped = self.blind = self.mirrored_depth = False
        self.frames_at: list[float] = []
        self._late: deque[tuple[float, Any]] = deque()
        self.glass = math.inf  # m round the laser
        qos = LATEST if habits.best_effort else 1
        self._outputs = {
            "odom": self.create_publisher(Odometry, "odom", qos),
            "scan": self.create_publisher(LaserScan, "scan", qos),
            "hazards": self.create_publisher(Hazards, "hazards", qos),
            "battery": self.create_publisher(BatteryState, "battery_state", qos),
        }
        for kind in ("color", "depth"):
            image = image_topic(kind, compressed=habits.compressed)
            info = f"camera/{kind}/camera_info"
            self._outputs[kind] = self.create_publisher(*image, qos)
            self._outputs[f"{kind} info"] = self.create_publisher(CameraInfo, info, qos)
        velocity = TwistStamped if habits.stamped_velocity else Twist
        self.create_subscription(velocity, "cmd_vel", self._on_velocity, 50)
        self.create_timer(1 / habits.rate, self._send_images)
        self.create_timer(1 / habits.odometry_rate, self._send_base)
        self.create_timer(1.0, lambda: self._send("battery", BatteryState(percentage=0.8)))

    def _on_velocity(self, message: Any) -> None:
        velocity = getattr(message, "twist", message)
        self.room.command(velocity.linear.x, velocity.angular.z)

    def _send(self, name: str, message: Any) -> None:
        if name not in self.silent:
            self._outputs[name].publish(message)

    def _send_base(self) -> None:
        self.room.move()
        odometry = Odometry(header=Header(stamp=stamp_at(time.time()), frame_id="odom"))
        pose = odometry.pose.pose
        pose.position.x, pose.position.y = self.room.x, self.room.y
        pose.orientation = heading(self.room.yaw)
        self._send("odom", odometry)
        self._send("hazards", Hazards(header=odometry.header, bumper=self.bumped))

    def _send_images(self) -> None:
        self.room.move()  # the images show the moment of their stamp
        habits, (colour, depth) = self._habits, self.room.images()
        if self.blind:
            depth[:] = 0
        if self.mirrored_depth:
            depth = depth[:, ::-1]
        offset, (height, width) = habits.clock_offset, depth.shape
        stamp = stamp_at(0 if offset is None else time.time() + offset)
        header = Header(stamp=stamp, frame_id="camera_optical")
        k = self.room.intrinsics if habits.calibrated else np.eye(3).ravel()
        for kind in ("depth", "color"):
            info = CameraInfo(header=header, width=width, height=height, k=k)
            self._send(f"{kind} info", info)
        self._late.append((time.monotonic() + habits.depth_delay, self._encoded(depth, header)))
        while self._late and self._late[0][0] <= time.monotonic():
            self._send("depth", self._late.popleft()[1])
        self._send("color", self._encoded(colour, header))
        self.frames_at.append(time.monotonic())
        if habits.laser:
            self._send("scan", self._scan(Header(stamp=stamp, frame_id="laser")))

    def _scan(self, header: Header) -> LaserScan:
        """Far walls, and a ring of glass that the camera does not see."""
        ranges = np.random.default_rng().normal(min(self.glass, 6.0), 0.002, 360)
        scan = LaserScan(header=header, angle_min=-math.pi, angle_increment=math.tau / 360)
        scan.range_min, scan.range_max, scan.ranges = 0.1, 12.0, ranges.tolist()
        return scan

    def _encoded(self, pixels: Array, header: Header) -> Any:
        habits, is_depth = self._habits, pixels.ndim == 2
        if habits.compressed:
            data = (
                bytes(12 * is_depth)
                + cv2.imencode(".png" if is_depth else ".jpg", pixels)[1].tobytes()
            )
            kind = "16UC1; compressedDepth" if is_depth else "rgb8; jpeg compressed bgr8"
            return CompressedImage(header=header, format=kind, data=array.array("B", data))
        if is_depth:
            return to_message(
                pixels / np.float32(1000) if habits.depth == "32FC1" else pixels,
                habits.depth,
                header,
            )
        encoded = (
            cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
            if habits.colour == "rgb8"
            else bayer_grbg(pixels)
        )
        return to_message(encoded, habits.colour, header)
