"""Say what is missing between here and a moving robot, and how to mend it. It sends no velocity."""

import argparse
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.duration import Infinite
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import LivelinessPolicy, QoSCompatibility, QoSProfile, qos_check_compatible
from sensor_msgs.msg import LaserScan

from tracking_bringup.arguments import parse
from tracking_bringup.description import Arguments, namespace_of, parameter_values
from tracking_bringup.findings import Finding, check_models, check_ros1
from tracking_bringup.parameter_values import settings_from
from tracking_bringup.profiles import Profile, load_profile
from tracking_bringup.ros1.node import BridgeSettings
from tracking_interfaces.msg import Hazards
from tracking_util.commands import exit_status
from tracking_util.diagnostics import Report
from tracking_util.errors import InputError
from tracking_util.images import image_topic
from tracking_util.large import listen_to_large
from tracking_util.lifecycle import ManagedNode
from tracking_util.qos import EVERY
from tracking_util.spinning import ros_until_signal
from turtlebot_tracking.nodes.guard_inputs import GuardInputs
from turtlebot_tracking.nodes.streams import CameraStream
from turtlebot_tracking.safety.guard import Guard, GuardSettings

LISTENING = 4.0  # s
DISCOVERY = 3.0  # s
SPARE = 1.6  # messages that must come within a time-out


class Doctor(ManagedNode[GuardSettings]):
    """It runs a guard of its own that is never armed, so its checks are the guard's."""

    def __init__(self, namespace: str, profile: Profile, values: dict[str, Any]) -> None:
        super().__init__(
            "doctor",
            GuardSettings,
            namespace=namespace,
            cli_args=["--ros-args", *profile.remappings()],
            parameter_overrides=[Parameter(name, value=value) for name, value in values.items()],
        )
        self._arrivals: dict[str, list[float]] = defaultdict(list)
        self._statuses: dict[str, DiagnosticStatus] = {}

    def connect(self) -> None:
        settings = self.settings
        self._colour, self._depth = (
            image_topic(kind, compressed=settings.camera.compressed) for kind in ("color", "depth")
        )
        self._guard = Guard(settings)
        self._guard_inputs = GuardInputs(self, self._guard, lambda: None)
        self._colour_stream = CameraStream(self, "color", lambda *_: None, period=0.5)
        self._inputs = [self._colour, self._depth, (Odometry, "odom")]
        self._inputs += [(Hazards, "hazards")] * settings.require_hazards
        self._inputs += [(LaserScan, "scan")] * settings.scan.enabled
        self.listen(DiagnosticArray, "/diagnostics", self._on_diagnostics, EVERY)
        for kind, topic in self._inputs[2:]:
            self.listen(kind, topic, partial(self._hear, topic), EVERY)
        for kind, topic in self._inputs[:2]:
            listen_to_large(self, kind, topic, partial(self._hear, topic))

    def report(self) -> Report:
        return Report("examining")

    def _hear(self, topic: str, _: Any) -> None:
        self._arrivals[topic].append(time.monotonic())

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        self._statuses |= {status.name: status for status in message.status}

    def _name(self, topic: str) -> str:
        return str(self.resolve_topic_name(topic))

    def findings(self) -> Iterator[Finding]:
        for kind, topic in self._inputs:
            yield from self._stream(kind, topic)
        yield from self._sensors()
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
        name, heard = self._name(topic), self._arrivals[topic]
        if not heard:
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
        rate = (len(heard) - 1) / max(heard[-1] - heard[0], 1.0)
        timeout = self.settings.scan.timeout if topic == "scan" else self.settings.timeout
        if rate * timeout < SPARE:
            mend = "use a cable or compressed images, and close other programs"
            yield Finding(f"{name} comes at {rate:.0f} Hz: too low a rate", mend)
        else:
            yield Finding(f"{name} comes at {rate:.0f} Hz")

    def _sensors(self) -> Iterator[Finding]:
        """What is wrong with the messages that do come."""
        colour, depth = self._colour_stream, self._guard_inputs.depth
        problems = [*self._guard.problems(self.now()), colour.problem]
        for problem in filter(None, problems):
            cause, _, mend = problem.partition("; ")
            yield Finding(cause, mend or "check that sensor, and its topic in the profile")
        for warning in filter(None, (colour.warning, depth.warning)):
            yield Finding(warning, "calibrate the camera, and give its driver the calibration")
        if (obstruction := self._guard.obstruction()) and obstruction not in problems:
            yield Finding(obstruction, "uncover the camera, and let it face a metre of open floor")
        elif self._guard.grid and not obstruction:
            yield Finding("the depth image shows the floor")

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
            if stamped != self.settings.stamped:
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
            elif stamped == self.settings.stamped:
                yield Finding(f"{reader.node_name} takes {name}")


def _live_parameters(namespace: str) -> dict[str, Any]:
    """The running guard's, which may differ from the files'; empty if it does not answer."""
    node = Node("doctor_parameters", namespace=namespace)

    def ask(kind: Any, name: str, **fields: object) -> Any:
        client = node.create_client(kind, f"guard/{name}")
        if not client.wait_for_service(DISCOVERY):
            return None
        answer = client.call_async(kind.Request(**fields))
        rclpy.spin_until_future_complete(node, answer, timeout_sec=DISCOVERY)
        return answer.result()

    try:
        listed = ask(ListParameters, "list_parameters")
        names = listed.result.names if listed else []
        got = names and ask(GetParameters, "get_parameters", names=names)
        values = map(parameter_value_to_python, got.values if got else [])
        return dict(zip(names, values, strict=False))
    finally:
        node.destroy_node()


def _examine(args: Arguments, interrupted: threading.Event) -> Iterator[Finding]:
    profile = load_profile(args.profile)
    values = parameter_values(args)
    yield from check_models(values)
    if "ros1_bridge" in profile.drivers:
        yield from check_ros1(settings_from(BridgeSettings, values["ros1_bridge"]))
    if live := _live_parameters(namespace_of(args)):
        yield Finding("using the running guard's parameters")
    doctor = Doctor(namespace_of(args), profile, live or values["guard"])
    executor = SingleThreadedExecutor()
    executor.add_node(doctor)
    doctor.trigger_configure()
    if not (doctor.configured and doctor.trigger_activate() and doctor.active):
        raise InputError(doctor.inactive_reason)
    end = time.monotonic() + LISTENING
    while time.monotonic() < end and not interrupted.is_set():
        executor.spin_once(timeout_sec=0.1)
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
