"""Small nodes that supply what a base's own driver does not.

Their message packages exist only on some installs, so each is imported by its node.
"""

from typing import Any

from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node

from tracking_interfaces.msg import Hazards
from tracking_util.qos import EVERY, LATEST
from tracking_util.spinning import run


def hazards_of(sensors: Any) -> Hazards:
    """From Kobuki's SensorState, in either ROS. Its events would miss a bumper already pressed."""
    return Hazards(
        bumper=bool(sensors.bumper), cliff=bool(sensors.cliff), wheel_drop=bool(sensors.wheel_drop)
    )


class KobukiHazards(Node):
    def __init__(self) -> None:
        from kobuki_ros_interfaces.msg import SensorState

        super().__init__("kobuki_hazards")
        self._hazards = self.create_publisher(Hazards, "hazards", 10)
        self.create_subscription(SensorState, "sensors/core", self._on_sensors, EVERY)

    def _on_sensors(self, sensors: Any) -> None:
        hazards = hazards_of(sensors)
        hazards.header = sensors.header
        self._hazards.publish(hazards)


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
    run(KobukiHazards)


def create3_hazards() -> None:
    run(Create3Hazards)


def odometry_tf() -> None:
    run(OdometryTf)
