"""Small nodes that supply what a base's own driver does not.

Their message packages exist only on some installs, so each is imported by its node.
"""

import math
import time
from typing import Any

from builtin_interfaces.msg import Duration
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from tracking_bringup.nodes.button_relay import ButtonRelay
from tracking_bringup.nodes.kobuki import B0, BATTERY_PERIOD, battery_of, hazards_of
from tracking_bringup.nodes.signals import COLOURS, COMMANDS, NOTES, Led, Signaller, Sound
from tracking_interfaces.msg import Hazards
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.qos import EVERY, LATEST
from tracking_util.ros.spinning import run

NOTE = Duration(nanosec=150_000_000)
DOCKED = (
    "the robot is on its dock, where its camera and lidar are off; undock it, and wait for them"
)


class KobukiDriver(Node):
    """Hazards, the battery and B0 from kobuki_ros, and alerts to its beeper and lights."""

    def __init__(self) -> None:
        from kobuki_ros_interfaces import msg

        super().__init__("kobuki_hazards")
        self._hazards = self.create_publisher(Hazards, "hazards", 10)
        self._battery = self.create_publisher(BatteryState, "battery_state", 1)
        self._signaller, self._battery_at = Signaller(), -math.inf
        self._button = ButtonRelay(self)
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
        self._button.hear(sensors.header.stamp, is_down=bool(sensors.buttons & B0))
        if time.monotonic() - self._battery_at >= BATTERY_PERIOD:
            self._battery_at, battery = time.monotonic(), battery_of(sensors)
            battery.header = sensors.header
            self._battery.publish(battery)

    def _on_alert(self, alert: String) -> None:
        for name, value in self._signaller.commands(time.monotonic(), alert.data).items():
            self._commands[name].publish(self._commands[name].msg_type(value=value))


class Create3Driver(Node):
    """Hazards, button 2 and the dock from a Create 3, and alerts to its speaker and light ring."""

    def __init__(self) -> None:
        from irobot_create_msgs import msg

        super().__init__("create3_hazards")
        self._msg, self._hazards = msg, self.create_publisher(Hazards, "hazards", 10)
        self._button, self._signaller, self._is_docked = ButtonRelay(self), Signaller(), False
        self._audio = self.create_publisher(msg.AudioNoteVector, "cmd_audio", 10)
        self._ring = self.create_publisher(msg.LightringLeds, "cmd_lightring", 10)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        for kind, topic, callback in (
            (msg.HazardDetectionVector, "hazard_detection", self._on_detections),
            (msg.InterfaceButtons, "interface_buttons", self._on_buttons),
            (msg.DockStatus, "dock_status", lambda m: setattr(self, "_is_docked", m.is_docked)),
            (String, "alert", self._on_alert),
        ):
            self.create_subscription(kind, topic, callback, EVERY)
        self.create_timer(1.0, self._report)

    def _report(self) -> None:
        report = Report(DOCKED, healthy=False) if self._is_docked else Report("off the dock")
        message = DiagnosticArray(status=[report.status(self.get_fully_qualified_name())])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)

    def _on_buttons(self, buttons: Any) -> None:
        """A stock TurtleBot 4 docks with button 1 and has its emergency stop in the middle."""
        self._button.hear(buttons.header.stamp, is_down=buttons.button_2.is_pressed)

    def _on_alert(self, alert: String) -> None:
        msg, commands = self._msg, self._signaller.commands(time.monotonic(), alert.data)
        if "sound" in commands:
            pitches = NOTES[Sound(commands["sound"])]
            notes = [msg.AudioNote(frequency=pitch, max_runtime=NOTE) for pitch in pitches]
            self._audio.publish(msg.AudioNoteVector(notes=notes))
        if commands:
            colours = [COLOURS.get(Led(commands[name]), (0, 0, 0)) for name in ("led1", "led2")]
            leds = [msg.LedColor(red=r, green=g, blue=b) for r, g, b in colours * 3]
            ring = msg.LightringLeds(leds=leds, override_system=any(map(any, colours)))
            ring.header.stamp = self.get_clock().now().to_msg()
            self._ring.publish(ring)

    def _on_detections(self, message: Any) -> None:
        """One message for each of the base's, so that a silent base stops the robot."""
        kinds, found = self._msg.HazardDetection, {one.type for one in message.detections}
        hazards = Hazards(
            header=message.header,
            bumper=bool(found & {kinds.BUMP, kinds.STALL}),
            cliff=kinds.CLIFF in found,
            wheel_drop=kinds.WHEEL_DROP in found,
        )
        self._hazards.publish(hazards)
        # The buttons may be sent only when they change, and these show that the base is there.
        self._button.hear(message.header.stamp, is_down=self._button.is_down)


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
    run(Create3Driver)


def odometry_tf() -> None:
    run(OdometryTf)
