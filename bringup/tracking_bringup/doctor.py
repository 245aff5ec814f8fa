"""Say what is missing between here and a moving robot, and how to mend it. It sends no velocity."""

import argparse
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.duration import Infinite
from rclpy.node import Node
from rclpy.qos import LivelinessPolicy, QoSCompatibility, QoSProfile, qos_check_compatible

from tracking_bringup.arguments import parse
from tracking_bringup.description import Arguments, namespace_of, parameter_values
from tracking_bringup.findings import Finding, check_models, check_ros1
from tracking_bringup.profiles import Profile, load_profile, settings_from
from tracking_bringup.ros1.node import BridgeSettings
from tracking_interfaces.msg import Hazards
from tracking_models.commands import exit_status
from tracking_util.clock import seconds
from tracking_util.images import image_topic
from tracking_util.pixels import to_bgr, to_metres
from tracking_util.qos import EVERY
from tracking_util.spinning import ros_until_signal
from turtlebot_tracking.ranging.floor import Floor
from turtlebot_tracking.safety.guard import GuardSettings

LISTENING = 4.0  # s
LOWEST_RATE = 8.0  # Hz


class Doctor(Node):
    def __init__(self, namespace: str, profile: Profile, guard: GuardSettings) -> None:
        super().__init__("doctor", namespace=namespace)
        self._profile, self._guard = profile, guard
        self._arrivals: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._last: dict[str, Any] = {}
        self._statuses: dict[str, DiagnosticStatus] = {}
        self._colour, self._depth = (
            image_topic(kind, compressed=guard.camera.compressed) for kind in ("color", "depth")
        )
        self._inputs = [self._colour, self._depth, (Odometry, "odom")]
        self._inputs += [(Hazards, "hazards")] * guard.require_hazards
        for kind, topic in self._inputs:
            self.create_subscription(kind, profile.topic(topic), partial(self._hear, topic), EVERY)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, EVERY)

    def _hear(self, topic: str, message: Any) -> None:
        self._arrivals[topic].append((time.time(), seconds(message.header.stamp)))
        self._last[topic] = message

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        self._statuses |= {status.name: status for status in message.status}

    def _name(self, topic: str) -> str:
        return str(self.resolve_topic_name(self._profile.topic(topic)))

    def findings(self) -> Iterator[Finding]:
        for kind, topic in self._inputs:
            yield from self._stream(kind, topic)
        yield from self._pictures()
        yield from self._velocity()
        for node in ("guard", "tracker", "follower"):
            status = self._statuses.get(f"{self.get_namespace().rstrip('/')}/{node}")
            if status is None:
                yield Finding(f"{node} is not running", "start `./run robot` or robot.launch.py")
            elif status.level != DiagnosticStatus.OK:
                yield Finding(f"{node}: {status.message}", "mend the above, or read its log")
            else:
                yield Finding(f"{node}: {status.message}")

    def _stream(self, kind: type, topic: str) -> Iterator[Finding]:
        name, heard = self._name(topic), np.array(self._arrivals[topic])
        if not len(heard):
            wanted = f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"
            if types := {p.topic_type for p in self.get_publishers_info_by_topic(name)} - {wanted}:
                yield Finding(f"{name} is a {min(types)}", f"name a {wanted} topic in the profile")
            elif self.count_publishers(name):
                yield Finding(f"{name} is silent", "its driver runs: check the cable and the power")
            else:
                like = [n for n, types in self.get_topic_names_and_types() if wanted in types]
                like = [n for n in like if self.count_publishers(n)]
                mend = "start its driver, or name its topic in the profile"
                yield Finding(
                    f"{name} is silent: nobody publishes it",
                    mend + f"; there is {', '.join(like)}" * bool(like),
                )
            return
        rate = (len(heard) - 1) / max(float(heard[-1, 0] - heard[0, 0]), 1.0)
        mend = "use a cable or compressed images, and close other programs"
        yield Finding(
            f"{name} comes at {rate:.0f} Hz" + (": too low a rate" if rate < LOWEST_RATE else ""),
            mend * (rate < LOWEST_RATE),
        )
        offset = float(np.median(heard[:, 0] - heard[:, 1]))
        if heard[-1, 1] and abs(offset) > self._guard.timeout / 2:
            problem = f"{name} has a clock offset or delay of {offset:+.2f} s"
            yield Finding(problem, "synchronise the machines' clocks, with chrony")

    def _pictures(self) -> Iterator[Finding]:
        try:
            if colour := self._last.get(self._colour[1]):
                to_bgr(colour)
            if message := self._last.get(self._depth[1]):
                depth, floor = to_metres(message), Floor(self._guard.camera)
                floor.view(depth, None)
                if np.isfinite(depth).mean() < 0.05:
                    yield Finding(
                        "there is no valid depth",
                        "uncover the camera, check its 12 V supply, and avoid sunlight",
                    )
                elif floor.tilt is None:
                    yield Finding(
                        "the depth image shows no floor", "face open floor, and check camera.height"
                    )
        except ValueError as error:
            yield Finding(str(error), "choose another of the driver's topics in the profile")

    def _velocity(self) -> Iterator[Finding]:
        name = self._name("cmd_vel")
        readers = self.get_subscriptions_info_by_topic(name)
        if not readers:
            yield Finding(
                f"nobody is subscribed to {name}",
                "start the base's driver, or name its velocity topic in the profile",
            )
        for reader in readers:
            stamped = reader.topic_type.endswith("Stamped")
            if stamped != self._guard.stamped:
                yield Finding(
                    f"{reader.node_name} takes {name} as {reader.topic_type}",
                    f"set the guard's parameter stamped to {str(stamped).lower()}",
                )
            offered = QoSProfile(depth=1, deadline=Infinite, liveliness_lease_duration=Infinite)
            offered.liveliness = LivelinessPolicy.AUTOMATIC
            verdict, reason = qos_check_compatible(offered, reader.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                yield Finding(
                    f"QoS mismatch with {reader.node_name} on {name}: {reason}",
                    "make it subscribe as volatile, with no deadline",
                )
            elif stamped == self._guard.stamped:
                yield Finding(f"{reader.node_name} takes {name}")


def _examine(args: Arguments, interrupted: threading.Event) -> Iterator[Finding]:
    profile = load_profile(args.profile)
    values = parameter_values(args, profile)
    yield from check_models(values)
    if "ros1_bridge" in profile.drivers:
        yield from check_ros1(settings_from(BridgeSettings, values["ros1_bridge"]))
    doctor = Doctor(namespace_of(args), profile, settings_from(GuardSettings, values["guard"]))
    end = time.monotonic() + LISTENING
    while time.monotonic() < end and not interrupted.is_set():
        rclpy.spin_once(doctor, timeout_sec=0.1)
    yield from doctor.findings()


def main() -> None:
    parser = argparse.ArgumentParser("./run doctor", description=__doc__)
    args = parse(parser, only=("profile", "namespace", "params_file", "ros1_master"))

    def examine() -> int:
        problems = 0
        with ros_until_signal() as interrupted:
            for finding in _examine(args, interrupted):
                print(finding, flush=True)
                problems += bool(finding.mend)
        print(f"{problems} to mend" if problems else "Ready to follow")
        return int(problems > 0)

    sys.exit(exit_status(examine))


if __name__ == "__main__":
    main()
