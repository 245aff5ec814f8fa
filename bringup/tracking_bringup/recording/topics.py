"""Which topics a recording holds, and what they are called in the bag."""

import importlib.util
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rcl_interfaces.msg import ParameterEvent
from sensor_msgs.msg import BatteryState, CameraInfo, LaserScan
from std_msgs.msg import Empty, String
from std_srvs.srv import Trigger

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import GuardState, Hazards, People, Target
from tracking_interfaces.srv import Disarm, SelectTarget
from tracking_util.ros.images import image_topic
from tracking_util.ros.introspection import event_topic

SELECT, ARM, STOP, DISARM, CLEAR = "select_target", "arm", "stop", "disarm", "clear_costmap"
GOAL, CANCEL, RESULT = (f"follow/_action/{n}" for n in ("send_goal", "cancel_goal", "get_result"))
SERVICES: dict[str, Any] = {
    SELECT: SelectTarget,
    GOAL: Follow.Impl.SendGoalService,
    ARM: Trigger,
    STOP: Trigger,
    DISARM: Disarm,
    CLEAR: Trigger,
    CANCEL: Follow.Impl.CancelGoalService,
    RESULT: Follow.Impl.GetResultService,
}


class Role(Enum):
    IMAGE = auto()
    INPUT = auto()
    LATCHED = auto()  # an input that is sent once
    REQUEST = auto()  # for velocity, from the follower or from another program
    EVENT = auto()  # of a service or of the action
    PARAMETERS = auto()
    OUTPUT = auto()


class Topic(NamedTuple):
    name: str  # as the nodes call it, before any remapping
    kind: Any
    role: Role

    @property
    def bag_name(self) -> str:
        """Velocities are renamed, so that `ros2 bag play` cannot drive a robot."""
        return ("/recorded/" if self.name.startswith("cmd_vel") else "/") + self.name.lstrip("/")


def topics_for(values: Mapping[str, Mapping[str, Any]]) -> list[Topic]:
    """For nodes with these parameters. Messages that come together are kept in this order."""
    guard, tracker = values.get("guard", {}), values.get("tracker", {})
    forms = sorted({bool(own.get("camera.compressed")) for own in (guard, tracker)})
    images = (image_topic(kind, compressed=form) for kind in ("depth", "color") for form in forms)
    return [
        *_transforms(),
        Topic("odom", Odometry, Role.INPUT),
        Topic("hazards", Hazards, Role.INPUT),
        Topic("scan", LaserScan, Role.INPUT),
        Topic("keep_alive", Empty, Role.INPUT),
        Topic("camera/depth/camera_info", CameraInfo, Role.INPUT),
        Topic("camera/color/camera_info", CameraInfo, Role.INPUT),
        *(Topic(name, kind, Role.IMAGE) for kind, name in images),
        Topic("/parameter_events", ParameterEvent, Role.PARAMETERS),
        *(Topic(event_topic(name), kind.Event, Role.EVENT) for name, kind in SERVICES.items()),
        Topic("cmd_vel_requested", Twist, Role.REQUEST),
        Topic("cmd_vel_requested/stamped", TwistStamped, Role.REQUEST),
        Topic("cmd_vel", TwistStamped if guard.get("stamped") else Twist, Role.OUTPUT),
        Topic("target", Target, Role.OUTPUT),
        Topic("people", People, Role.OUTPUT),
        Topic("free_space", OccupancyGrid, Role.OUTPUT),
        Topic("guard/state", GuardState, Role.OUTPUT),
        Topic("follow/_action/feedback", Follow.Impl.FeedbackMessage, Role.OUTPUT),
        Topic("alert", String, Role.OUTPUT),
        Topic("battery_state", BatteryState, Role.OUTPUT),
        Topic("/diagnostics", DiagnosticArray, Role.OUTPUT),
    ]


def _transforms() -> list[Topic]:
    if not importlib.util.find_spec("tf2_msgs"):
        return []
    from tf2_msgs.msg import TFMessage

    return [Topic("/tf_static", TFMessage, Role.LATCHED), Topic("/tf", TFMessage, Role.OUTPUT)]
