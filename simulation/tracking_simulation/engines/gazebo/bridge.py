"""The simulated robot's drivers: the same topics as a real one's, and nothing more."""

import array

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from std_msgs.msg import Header

from tracking_interfaces.msg import Hazards
from tracking_simulation.robot.hardware import Hardware
from tracking_util.arrays import Array
from tracking_util.pose import Pose, Velocity
from tracking_util.ros.clock import stamp_at
from tracking_util.ros.images import to_message
from tracking_util.ros.qos import LATEST
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.nodes.conversions import heading, twist, velocity_of


class Bridge(Node):
    def __init__(self, hardware: Hardware) -> None:
        super().__init__("gazebo_bridge", start_parameter_services=False)
        self._hardware = hardware
        self._clock_out = self.create_publisher(Clock, "/clock", 1)
        self._odometry = self.create_publisher(Odometry, "odom", 1)
        self._hazards = self.create_publisher(Hazards, "hazards", 1)
        self._scan = self.create_publisher(LaserScan, "scan", 1)
        self._cameras = {
            kind: (
                self.create_publisher(CameraInfo, f"camera/{kind}/camera_info", 1),
                self.create_publisher(Image, f"camera/{kind}/image_raw", LATEST),
            )
            for kind in ("color", "depth")
        }
        self._command: Velocity | None = None
        self.create_subscription(Twist, "cmd_vel", self._on_command, 10)

    def _on_command(self, message: Twist) -> None:
        self._command = velocity_of(message)

    def take_command(self) -> Velocity | None:
        """The newest since the last call."""
        command, self._command = self._command, None
        return command

    def send_clock(self, time: float) -> None:
        self._clock_out.publish(Clock(clock=stamp_at(time)))

    def send_odometry(self, time: float, pose: Pose, velocity: Velocity) -> None:
        message = Odometry(header=Header(stamp=stamp_at(time), frame_id="odom"))
        message.child_frame_id = "base_footprint"
        message.pose.pose.position.x, message.pose.pose.position.y = map(float, pose[:2])
        message.pose.pose.orientation, message.twist.twist = heading(pose.yaw), twist(velocity)
        self._odometry.publish(message)

    def send_hazards(self, time: float, **sensors: bool) -> None:
        self._hazards.publish(Hazards(header=Header(stamp=stamp_at(time)), **sensors))

    def send_scan(self, time: float, scan: Scan) -> None:
        message = LaserScan(header=Header(stamp=stamp_at(time), frame_id="laser"))
        message.angle_min, message.angle_increment = scan.angle_min, scan.angle_increment
        message.angle_max = scan.angle_min + (len(scan.ranges) - 1) * scan.angle_increment
        message.range_min, message.range_max = scan.range_min, scan.range_max
        message.ranges = array.array("f", scan.ranges)
        self._scan.publish(message)

    def send_image(self, time: float, kind: str, pixels: Array) -> None:
        header = Header(stamp=stamp_at(time), frame_id="camera_rgb_optical_frame")
        height, width = pixels.shape[:2]
        focal = self._hardware.focal_length(width)
        k = [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]
        info, image = self._cameras[kind]
        info.publish(CameraInfo(header=header, width=width, height=height, k=k))
        image.publish(to_message(pixels, "rgb8" if kind == "color" else "16UC1", header))
