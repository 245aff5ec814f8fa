"""The guard's sensor subscriptions, which the doctor shares so that it makes the same checks."""

from collections.abc import Callable
from functools import partial

from std_msgs.msg import Header

from tracking_interfaces.msg import Hazards
from tracking_util.arrays import Depth
from tracking_util.pose import Pose
from tracking_util.ros.lifecycle import ManagedNode
from tracking_util.ros.qos import EVERY
from turtlebot_tracking.costmap.depth_source import DepthReading
from turtlebot_tracking.costmap.scan_source import Scan
from turtlebot_tracking.nodes.mountings import Mountings
from turtlebot_tracking.nodes.streams import CameraStream, OdometryStream, ScanStream, Stream
from turtlebot_tracking.safety.guard import DEPTH, ODOMETRY, SCAN, Guard, GuardSettings

DEPTH_PERIOD = 0.085  # s; a 30 Hz camera is mapped at 10 Hz


class GuardInputs:
    def __init__(
        self, node: ManagedNode[GuardSettings], guard: Guard, heard: Callable[[], None]
    ) -> None:
        """`heard` is called after each message that the guard was given."""
        self._node, self._guard, self._heard = node, guard, heard
        self._mountings = Mountings(node)
        self.odometry = OdometryStream(node, self._on_odometry)
        self.depth = CameraStream(node, "depth", self._on_depth, DEPTH_PERIOD)
        streams: dict[str, Stream] = {ODOMETRY: self.odometry, DEPTH: self.depth}
        if node.settings.scan.enabled:
            streams[SCAN] = ScanStream(node, self._mountings, self._on_scan)
        for name, stream in streams.items():
            stream.on_problem = partial(guard.hear_problem, name)
        node.listen(Hazards, "hazards", self._on_hazards, EVERY)

    def _on_odometry(self, time: float, pose: Pose) -> None:
        self._guard.hear_odometry(self._node.now(), time, pose)
        self._heard()

    def _on_depth(self, time: float, depth: Depth, header: Header) -> None:
        camera = self._mountings.camera(self._node.settings.camera, header.frame_id)
        reading = DepthReading(depth, self.depth.intrinsics, camera)
        self._guard.hear_reading(DEPTH, self._node.now(), time, reading)
        self._heard()

    def _on_scan(self, time: float, scan: Scan) -> None:
        self._guard.hear_reading(SCAN, self._node.now(), time, scan)
        self._heard()

    def _on_hazards(self, message: Hazards) -> None:
        sensors = {
            "bumper": message.bumper,
            "cliff": message.cliff,
            "wheel drop": message.wheel_drop,
        }
        triggered = [name for name, state in sensors.items() if state]
        self._guard.hear_hazards(self._node.now(), triggered)
        self._heard()
