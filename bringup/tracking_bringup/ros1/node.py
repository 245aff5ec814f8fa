"""The bridge node: a ROS 1 TurtleBot's sensors in, and the guard's velocity out."""

import math
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, CameraInfo, CompressedImage, Image
from std_msgs.msg import String

from tracking_bringup.nodes.button_relay import ButtonRelay
from tracking_bringup.nodes.kobuki import BATTERY_PERIOD
from tracking_bringup.nodes.settings import BridgeSettings
from tracking_bringup.nodes.signals import COMMANDS, Signaller
from tracking_bringup.ros1.graph import master_uri
from tracking_bringup.ros1.messages import SensorState, twist_bytes
from tracking_bringup.ros1.session import Inputs, Session
from tracking_interfaces.msg import Hazards
from tracking_util.ros.clock import seconds, stamp_at
from tracking_util.ros.clock_offset import ClockOffset
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.images import to_message
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.pixels import ImageError, to_bgr, to_metres
from tracking_util.ros.qos import EVERY
from tracking_util.ros.spinning import run
from tracking_util.ros.transports import TRANSPORTS
from turtlebot_tracking.console.phases import Alert

# s without the guard, or without the robot's odometry, after which zero is sent
INPUT_TIMEOUT = 0.2
ZEROS = 5  # then it is quiet, which frees the mux
TICK = 0.05  # s
OLDEST = 1.0  # s; the most that clock.max_age can be, so the nodes decide


def sources(settings: BridgeSettings) -> dict[str, tuple[type, str]]:
    """For each ROS 1 topic, the type and the topic that it becomes."""
    found = {
        settings.odometry_topic: (Odometry, "odom"),
        settings.sensors_topic: (SensorState, "hazards"),
    }
    for kind, topic in (("color", settings.color_topic), ("depth", settings.depth_topic)):
        found[f"{topic.rpartition('/')[0]}/camera_info"] = (
            CameraInfo,
            f"camera/{kind}/camera_info",
        )
        if settings.transport == "raw":
            found[topic] = Image, f"camera/{kind}/image_raw"
        else:
            found[f"{topic}/{TRANSPORTS[kind]}"] = CompressedImage, f"camera/{kind}/image_raw"
    return {"/" + topic.lstrip("/"): source for topic, source in found.items()}


class BridgeNode(ManagedNode[BridgeSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("ros1_bridge", BridgeSettings, **options)
        self._prefix = f"{self.get_namespace()}/".lstrip("/")
        self._outputs: dict[str, Any] = {}
        self._battery = self.create_publisher(BatteryState, "battery_state", 1)
        self._button = ButtonRelay(self)

    def load(self) -> None:
        self._master = master_uri(self.settings.master)
        # Kept after cleanup, since a link's thread may be about to use one.
        for kind, topic in sources(self.settings).values():
            if topic not in self._outputs:
                published = {CompressedImage: Image, SensorState: Hazards}.get(kind, kind)
                self._outputs[topic] = self.create_publisher(
                    published, topic, 10 if kind is SensorState else 1
                )

    def connect(self) -> None:
        self._robot_clock, self._signaller, self._said = ClockOffset(), Signaller(), ""
        self._commanded_at = self._heard_at = self._battery_at = -math.inf
        self._zeros_owed = 0
        self._delays = {output: 0.0 for _, output in sources(self.settings).values()}  # s
        inputs: Inputs = {
            topic: (kind, self._on_sensors if kind is SensorState else partial(self._forward, to))
            for topic, (kind, to) in sources(self.settings).items()
        }
        self._velocity = "/" + self.settings.velocity_topic.lstrip("/")
        commands = self.settings.commands_namespace.strip("/")
        self._signals = {name: f"/{commands}/{name}" for name in COMMANDS}
        outputs = {self._velocity: Twist} | {self._signals[n]: k for n, k in COMMANDS.items()}
        self._session = Session(self._master, f"/{self._prefix}ros2_bridge", inputs, outputs)
        self.listen(Twist, "cmd_vel", self._on_velocity, within=INPUT_TIMEOUT)
        self.listen(String, "alert", self._on_alert, EVERY)
        self.every(TICK, self._tick)

    def halt(self) -> None:
        if self._zeros_owed:
            self._send(Twist())
        self._on_alert(String(data=Alert.IDLE.value))
        self._session.close()

    def report(self) -> Report:
        message = next(self._problems(), "connected")
        if message != self._said:
            self._said = message
            self.get_logger().info(message)
        offset = self._robot_clock.offset - time.monotonic() + time.time()
        return Report(
            message, message == "connected", {"robot's clock is behind [s]": f"{offset:.3f}"}
        )

    def _problems(self) -> Iterator[str]:
        for topic, problem in self._session.problems.items():
            if problem and topic not in self._signals.values():  # following needs no beeper
                yield f"{topic}: {problem}"
        for topic, delay in self._delays.items():
            if delay > OLDEST:
                yield f"the link to the robot is too slow: {topic} is over {OLDEST:g} s late"

    def _on_sensors(self, sensors: SensorState) -> None:
        self._forward("hazards", sensors.hazards)
        if self.active:  # even a late press may stop the robot, so it goes on with its true age
            is_known = self._robot_clock.is_settled(time.monotonic())
            age = min(abs(self._delays["hazards"]), 2 * OLDEST) if is_known else 2 * OLDEST
            self._button.hear(self._stamp(age), is_down=sensors.is_button_down)
        if self.active and time.monotonic() - self._battery_at >= BATTERY_PERIOD:
            self._battery_at = time.monotonic()
            sensors.battery.header.stamp = self.get_clock().now().to_msg()
            self._battery.publish(sensors.battery)

    def _stamp(self, age: float) -> Time:
        return stamp_at(self.get_clock().now().nanoseconds * 1e-9 - age)

    def _forward(self, topic: str, message: Any) -> None:
        now, stamp, clock = time.monotonic(), seconds(message.header.stamp), self._robot_clock
        if topic == "odom" and stamp and not clock.observe(stamp, now):
            return
        age = now - stamp - clock.offset if stamp else 0.0
        self._delays[topic] = age
        # A hazard stops the robot however late it is reported.
        alarming = topic == "hazards" and (message.bumper or message.cliff or message.wheel_drop)
        timely = (clock.is_settled(now) or not stamp) and abs(age) < (
            INPUT_TIMEOUT if topic == "hazards" else OLDEST
        )
        if not (self.active and (timely or alarming)):
            return
        age = max(age, 0.0) if timely else 0.0
        message.header.stamp = self._stamp(age)
        message.header.frame_id = self._prefix + message.header.frame_id.lstrip("/")
        if topic == "odom":
            message.child_frame_id = self._prefix + message.child_frame_id.lstrip("/")
            self._heard_at = now - age
        if isinstance(message, CompressedImage):
            convert, encoding = (to_metres, "32FC1") if "depth" in topic else (to_bgr, "bgr8")
            try:
                message = to_message(convert(message), encoding, message.header)
            except ImageError as error:
                raise OSError(str(error)) from None
        self._outputs[topic].publish(message)

    def _on_alert(self, alert: String) -> None:
        for name, value in self._signaller.commands(time.monotonic(), alert.data).items():
            self._session.send(self._signals[name], bytes([value]))

    def _send(self, velocity: Twist) -> None:
        self._session.send(self._velocity, twist_bytes(velocity))

    def _on_velocity(self, velocity: Twist) -> None:
        now = time.monotonic()
        if now - self._heard_at < INPUT_TIMEOUT:
            self._send(velocity)
            self._commanded_at, self._zeros_owed = now, ZEROS * (velocity != Twist())

    def _tick(self) -> None:
        oldest = min(self._commanded_at, self._heard_at)
        if self._zeros_owed and time.monotonic() - oldest >= INPUT_TIMEOUT:
            self._send(Twist())
            self._zeros_owed -= 1


def main() -> None:
    run(BridgeNode)
