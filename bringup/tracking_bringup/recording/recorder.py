"""The recorder node: what the nodes were given, and what they did, as a bag."""

import itertools
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from rcl_interfaces.msg import ParameterEvent
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message, serialize_message

from tracking_bringup.nodes.container import COMPONENTS
from tracking_bringup.nodes.settings import RecorderSettings
from tracking_bringup.recording.bag_writer import PARAMETER_FILE, PROFILE, BagWriter
from tracking_bringup.recording.spooler import GB, Spooler, check_free_space
from tracking_bringup.recording.topics import Role, Topic, topics_for
from tracking_util.errors import InputError
from tracking_util.ros.diagnostics import Report
from tracking_util.ros.lifecycle import ManagedNode, silent
from tracking_util.ros.shared_topics import listen_to_images
from tracking_util.ros.spinning import run
from turtlebot_tracking.io.bag_readers import parameters_in

Values = Mapping[str, Mapping[str, Any]]  # by node, then by dotted name
QUEUE = 100  # messages of each topic
ANY_PUBLISHER = QoSProfile(depth=QUEUE, reliability=ReliabilityPolicy.BEST_EFFORT)
QOS = {
    Role.EVENT: QoSProfile(depth=QUEUE),
    Role.LATCHED: QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}


def recorder_parameters(values: Values, profile: Path | None) -> dict[str, str]:
    """What the recorder must be told about the nodes that it records."""
    sections = {
        node: {"ros__parameters": own}
        for node in COMPONENTS
        if (own := {n: v for n, v in values.get(node, {}).items() if n != "use_sim_time"})
    }
    return {
        "record.parameters": yaml.safe_dump(sections),
        "record.profile": str(profile.absolute()) if profile else "",
    }


def _new_folder(parent: Path, name: str) -> Path:
    """Never one that exists. Only its owner may read it, since it holds pictures of people."""
    for suffix in itertools.chain([""], (f"_{number}" for number in itertools.count(2))):
        with suppress(FileExistsError):
            (folder := parent / f"{name}{suffix}").mkdir(mode=0o700)
            break
    return folder


class RecorderNode(ManagedNode[RecorderSettings]):
    """Each activation starts a bag. A recording that has to end never stops the robot."""

    def __init__(self, *, announces: bool = True, **options: Any) -> None:
        """It need not say where the bag is if its caller will move it."""
        self._announces = announces
        super().__init__("recorder", RecorderSettings, **options)

    def load(self) -> None:
        settings = self.settings.record
        self._topics = topics_for(parameters_in(settings.parameters))
        self._texts = {PARAMETER_FILE: settings.parameters}
        if settings.profile:
            self._texts[PROFILE] = yaml.safe_dump(
                yaml.safe_load(Path(settings.profile).read_bytes())
            )
        self._parent = Path(settings.folder).expanduser().absolute()
        self._parent.mkdir(parents=True, exist_ok=True)
        check_free_space(self._parent, settings.min_free)

    def connect(self) -> None:
        settings = self.settings.record
        self.folder = _new_folder(self._parent, settings.name or time.strftime("%Y-%m-%d_%H-%M-%S"))
        bag = BagWriter(self.folder, self._texts)
        self.spooler = Spooler(bag, self.folder, settings.max_size, settings.min_free)
        self.at_deactivation(self.spooler.close)
        self._is_simulated = bool(self.get_parameter("use_sim_time").value)
        self._untimed: deque[tuple[Topic, bytes]] = deque(maxlen=QUEUE)
        self._has_warned = False
        for topic in self._topics:
            self._subscribe(topic)
        if self._announces:
            self.get_logger().info(f"recording to {self.folder}")

    def report(self) -> Report:
        spooler = self.spooler
        values = {"size [GB]": f"{spooler.size / GB:.2f}", "dropped images": str(spooler.dropped)}
        if not spooler.ending:
            slow = "; the disk is too slow for every image" if spooler.dropped else ""
            return Report(f"recording to {self.folder}{slow}", not slow, values)
        message = f"the recording in {self.folder} has ended: {spooler.ending}"
        if not self._has_warned:
            self._has_warned = True
            self.get_logger().warning(message)
        return Report(message, False, values)

    def _subscribe(self, topic: Topic) -> None:
        if topic.role is Role.IMAGE:
            listen_to_images(self, topic.kind, topic.name, partial(self._on_image, topic))
            return
        keep = partial(self._on_parameters if topic.role is Role.PARAMETERS else self._keep, topic)
        qos = QOS.get(topic.role, ANY_PUBLISHER)
        # A robot in a namespace publishes its transforms either there or at the top.
        names = [topic.name, topic.name[1:]] if topic.name.startswith("/tf") else [topic.name]
        for name in sorted(set(map(self.resolve_topic_name, names))):
            subscription = self.create_subscription(
                topic.kind, name, keep, qos, raw=True, event_callbacks=silent()
            )
            self.at_deactivation(partial(self.destroy_subscription, subscription))

    def _on_image(self, topic: Topic, message: Any) -> None:
        if not self.spooler.ending:
            self._keep(topic, serialize_message(message))

    def _on_parameters(self, topic: Topic, data: bytes) -> None:
        """Only our three nodes' changes: other nodes' parameters may hold secrets."""
        event = deserialize_message(data, ParameterEvent)
        namespace, _, node = event.node.rpartition("/")
        is_ours = node in COMPONENTS and namespace == self.get_namespace().rstrip("/")
        if is_ours and event.changed_parameters:
            self._keep(topic, data)

    def _keep(self, topic: Topic, data: bytes) -> None:
        self._untimed.append((topic, data))
        now = self.get_clock().now().nanoseconds  # 0 until a simulator's clock has started
        while now and self._untimed:
            topic, data = self._untimed.popleft()
            self.spooler.put(topic, now, data, wait=self._is_simulated)


@contextmanager
def recording(bag: Path, values: Values, profile: Path | None = None) -> Iterator[RecorderNode]:
    """An active recorder, for nodes in lockstep. `bag` must be new, as in a `ResultFolder`'s."""
    if bag.exists():
        raise InputError(f"{bag} exists, and a recording never replaces anything")
    own = {**values.get("recorder", {}), **recorder_parameters(values, profile)}
    own |= {"record.folder": str(bag.parent), "record.name": bag.name, "use_sim_time": True}
    overrides = [Parameter(name, value=value) for name, value in own.items()]
    node = RecorderNode(
        announces=False, parameter_overrides=overrides, start_parameter_services=False
    )
    for transition in (node.trigger_configure, node.trigger_activate):
        if transition() != TransitionCallbackReturn.SUCCESS:
            raise InputError(node.inactive_reason)
    try:
        yield node
    finally:
        node.wind_down()


def main() -> None:
    run(RecorderNode)
