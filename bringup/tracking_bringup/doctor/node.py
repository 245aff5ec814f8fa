"""The doctor's checks of the ROS 2 graph and of what the sensors send."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Infinite
from rclpy.parameter import Parameter
from rclpy.qos import LivelinessPolicy, QoSCompatibility, QoSProfile, qos_check_compatible
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from tracking_bringup.doctor.alignment import Alignment, compare
from tracking_bringup.doctor.findings import Finding
from tracking_bringup.doctor.movement import Snapshot
from tracking_bringup.profiles import Profile
from tracking_interfaces.msg import GuardState, Hazards
from tracking_util.arrays import Array
from tracking_util.pose import Pose
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.images import image_topic
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.qos import EVERY
from tracking_util.ros.shared_topics import listen_to_images
from turtlebot_tracking.nodes.guard_inputs import GuardInputs
from turtlebot_tracking.nodes.mountings import Mountings
from turtlebot_tracking.nodes.streams import CameraStream, OdometryStream
from turtlebot_tracking.safety.guard import Guard, GuardSettings
from turtlebot_tracking.sensing.camera import Intrinsics
from turtlebot_tracking.sensing.floor import Floor

MESSAGES_IN_TIMEOUT = 1.6  # messages that must come within a time-out
SCAN_SPARE = 1.15  # a laser turns evenly, and the slowest that is accepted gives 5 Hz
MOST_DELAY = 0.6  # of clock.max_age
SLOW_LINK = "use a gigabit cable or compressed images, and close other programs"
OUR_READERS = ("recorder", "doctor")  # of cmd_vel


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
        self._delays: dict[str, list[float]] = defaultdict(list)
        self._statuses: dict[str, DiagnosticStatus] = {}
        self._was_armed = False

    def connect(self) -> None:
        settings = self.settings
        self._colour, self._depth = (
            image_topic(kind, compressed=settings.camera.compressed) for kind in ("color", "depth")
        )
        self._guard = Guard(settings)
        self._guard_inputs = GuardInputs(self, self._guard, lambda: None)
        self._images: dict[str, tuple[Array, Header]] = {}
        self._cameras = {
            kind: CameraStream(self, kind, partial(self._on_image, kind), period=0.2)
            for kind in ("color", "depth")
        }
        self._mountings, self._floor, self._pose = Mountings(self), Floor(), Pose()
        OdometryStream(self, lambda _, pose: setattr(self, "_pose", pose))
        self._inputs = [self._colour, self._depth, (Odometry, "odom")]
        self._inputs += [(Hazards, "hazards")] * settings.require_hazards
        self._inputs += [(LaserScan, "scan")] * settings.scan.enabled
        self.listen(DiagnosticArray, "/diagnostics", self._on_diagnostics, EVERY)
        self._velocity_kind = TwistStamped if settings.stamped else Twist
        self.listen(self._velocity_kind, "cmd_vel", partial(self._hear, "cmd_vel"), EVERY)
        self.listen(GuardState, "guard/state", self._on_guard, EVERY)
        for kind, topic in self._inputs[2:]:
            self.listen(kind, topic, partial(self._hear, topic), EVERY)
        for kind, topic in self._inputs[:2]:
            listen_to_images(self, kind, topic, partial(self._hear, topic))

    def report(self) -> Report:
        return Report("examining")

    def _hear(self, topic: str, _: Any) -> None:
        self._arrivals[topic].append(time.monotonic())

    def _on_guard(self, state: GuardState) -> None:
        self._was_armed |= state.armed

    def _on_image(self, kind: str, taken: float, pixels: Array, header: Header) -> None:
        self._images[kind] = pixels, header
        self._delays[kind].append(self.now() - taken)

    def snapshot(self) -> Snapshot:
        (colour, _), (depth, header) = self._images["color"], self._images["depth"]
        camera = self._mountings.camera(self.settings.camera, header.frame_id)
        view = self._floor.view(depth, self._cameras["depth"].intrinsics, camera)
        intrinsics = self._cameras["color"].intrinsics or Intrinsics.nominal(camera, colour.shape)
        return Snapshot(self._pose, colour, intrinsics, view)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        self._statuses |= {status.name: status for status in message.status}

    def _name(self, topic: str) -> str:
        return str(self.resolve_topic_name(topic))

    def findings(self, nodes: list[str]) -> Iterator[Finding]:
        for kind, topic in self._inputs:
            yield from self._stream(kind, topic)
        yield from self._sensors()
        yield from self._alignment()
        yield from self._writers()
        yield from self._readers()
        for node in nodes:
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
        if rate * timeout < (SCAN_SPARE if topic == "scan" else MESSAGES_IN_TIMEOUT):
            yield Finding(f"{name} comes at {rate:.0f} Hz: too low a rate", SLOW_LINK)
        elif (pauses := int(np.sum(np.diff(heard) > timeout))) > 1:
            yield Finding(f"{name} paused {pauses} times, and each would stop the robot", SLOW_LINK)
        else:
            yield Finding(f"{name} comes at {rate:.0f} Hz")

    def _sensors(self) -> Iterator[Finding]:
        """What is wrong with the messages that do come."""
        colour, depth = self._cameras["color"], self._cameras["depth"]
        problems = [*self._guard.problems(self.now()), colour.problem]
        for problem in filter(None, problems):
            cause, _, mend = problem.partition("; ")
            yield Finding(cause, mend or "check that sensor, and its topic in the profile")
        for kind, delays in self._delays.items():
            if (delay := np.median(delays)) > MOST_DELAY * self.settings.clock.max_age:
                yield Finding(f"{kind} images take {delay:.1f} s to arrive", SLOW_LINK)
        for warning in filter(None, (colour.warning, depth.warning)):
            yield Finding(warning, "calibrate the camera, and give its driver the calibration")
        if (obstruction := self._guard.obstruction()) and obstruction not in problems:
            yield Finding(obstruction, "uncover the camera, and let it face a metre of open floor")
        elif self._guard.grid and not obstruction:
            yield Finding("the depth image shows the floor")

    def _alignment(self) -> Iterator[Finding]:
        try:
            _, colour, intrinsics, view = self.snapshot()
        except (KeyError, ValueError):  # what is wrong with the images has been said
            return
        found = compare(colour, intrinsics, view.depth, view.intrinsics, view.camera.depth_left)
        if found.alignment is Alignment.MIRRORED:
            yield Finding("depth is a mirror image of colour", "turn off mirroring in the driver")
        elif found.alignment is Alignment.SHIFTED:
            yield Finding(
                f"depth is {abs(found.shift):.0%} of the picture to the side of colour",
                "turn on the driver's depth registration, or set camera.depth_left",
            )
        elif found.alignment is Alignment.ALIGNED:
            yield Finding("depth and colour are aligned")
        else:
            yield Finding("alignment was not checked: for that, stand still 2 m from the camera")

    def _writers(self) -> Iterator[Finding]:
        """A joystick's node sends nothing until somebody uses it, so it can stay."""
        name, kind = self._name("cmd_vel"), self._velocity_kind.__name__
        is_quiet = not (self._arrivals["cmd_vel"] or self._was_armed)
        writers = {w.node_name: w.topic_type for w in self.get_publishers_info_by_topic(name)}
        for writer in sorted(writers.keys() - {"guard"}):
            if is_quiet and writers[writer].endswith(kind):
                yield Finding(f"{writer} can publish {name}, past the guard, but is quiet now")
            else:
                yield Finding(
                    f"{writer} also publishes {name}, past the guard",
                    "close it, or remap its output to cmd_vel_requested",
                )

    def _readers(self) -> Iterator[Finding]:
        name = self._name("cmd_vel")
        readers = self.get_subscriptions_info_by_topic(name)
        readers = [reader for reader in readers if reader.node_name not in OUR_READERS]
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
