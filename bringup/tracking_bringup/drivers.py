"""Small nodes that supply what a base's own driver does not.

Their message packages exist only on some installs, so each is imported by its node.
"""

import math
import time
from typing import Any

from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from tracking_bringup.kobuki import BATTERY_PERIOD, battery_of, hazards_of
from tracking_bringup.signals import COMMANDS, Signaller
from tracking_interfaces.msg import Hazards
from tracking_util.qos import EVERY, LATEST
from tracking_util.spinning import run


class KobukiDriver(Node):
    """Hazards and the battery from kobuki_ros, and alerts to its beeper and lights."""

    def __init__(self) -> None:
        from kobuki_ros_interfaces import msg

        super().__init__("kobuki_hazards")
        self._hazards = self.create_publisher(Hazards, "hazards", 10)
        self._battery = self.create_publisher(BatteryState, "battery_state", 1)
        self._signaller, self._battery_at = Signaller(), -math.inf
        self._commands = {
            name: self.create_publisher(getattr(msg, kind.__name__), f"commands/{name}", 10)
            for name, kind in COMMANDS.items()
        }
        self.create_subscription(msg.SensorState, "sensors/core", self._on_sensors, EVERY)
        self.create_subscription(String, "alert", self._on_alert, EVERY)

    def _on_sensors(self, sensors: Any) -> None:
        hazards = hazards_of(sensors)
        hazards.header = sensors.header
        self._hazards.publish(hazards)
        if time.monotonic() - self._battery_at >= BATTERY_PERIOD:
            self._battery_at, battery = time.monotonic(), battery_of(sensors)
            battery.header = sensors.header
            self._battery.publish(battery)

    def _on_alert(self, alert: String) -> None:
        for name, value in self._signaller.commands(time.monotonic(), alert.data).items():
            self._commands[name].publish(self._commands[name].msg_type(value=value))


class Create3Hazards(Node):
    """One message for each of the base's, so that a silent base stops the robot."""

    def __init__(self) -> None:
        from irobot_create_msgs.msg import HazardDetection, HazardDetectionVector

        super().__init__("create3_hazards")
        self._kinds, self._hazards = HazardDetection, self.create_publisher(Hazards, "hazards", 10)
        self.create_subscription(
            HazardDetectionVector, "hazard_detection", self._on_detections, EVERY
        )

    def _on_detections(self, message: Any) -> None:
        kinds, found = self._kinds, {detection.type for detection in message.detections}
        hazards = Hazards(
            header=message.header,
            bumper=bool(found & {kinds.BUMP, kinds.STALL}),
            cliff=kinds.CLIFF in found,
            wheel_drop=kinds.WHEEL_DROP in found,
        )
        self._hazards.publish(hazards)


class OdometryTf(Node):
    """Odometry as the transform from PREFIX/odom to PREFIX/base_footprint."""

    def __init__(self) -> None:
        from tf2_msgs.msg import TFMessage

        super().__init__("odometry_tf")
        publisher = self.create_publisher(TFMessage, "/tf", 100)
        self.create_subscription(
            Odometry,
            "odom",
            lambda m: publisher.publish(TFMessage(transforms=[self._of(m)])),
            LATEST,
        )

    def _of(self, odometry: Odometry) -> TransformStamped:
        pose, moved = odometry.pose.pose, TransformStamped(header=odometry.header)
        moved.child_frame_id = f"{self.get_namespace()}/base_footprint".lstrip("/")
        moved.transform.translation = Vector3(x=pose.position.x, y=pose.position.y)
        moved.transform.rotation = pose.orientation
        return moved


def kobuki_hazards() -> None:
    run(KobukiDriver)


def create3_hazards() -> None:
    run(Create3Hazards)


def odometry_tf() -> None:
    run(OdometryTf)
