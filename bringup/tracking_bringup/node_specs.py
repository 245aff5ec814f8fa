"""Every node that bring-up can start."""

from collections.abc import Mapping
from typing import NamedTuple

from matting_service.nodes.settings import MattingSettings
from tracking_bringup.nodes.settings import BridgeSettings, ManagerSettings, RecorderSettings
from tracking_util.settings import Setting, settings_of
from turtlebot_tracking.console.settings import ConsoleSettings
from turtlebot_tracking.following.follower import FollowerSettings
from turtlebot_tracking.nodes.tracker_settings import TrackerSettings
from turtlebot_tracking.safety.guard import GuardSettings


class NodeSpec(NamedTuple):
    package: str  # its executable has the node's name
    settings: type | None = None
    managed: bool = True

    def parameters(self, choices: Mapping[str, object]) -> dict[str, Setting]:
        """With those of the plug-ins that `choices` name."""
        return dict(settings_of(self.settings, values=choices)) if self.settings else {}


# In the order of bringing up. The recorder is first, so that it misses nothing, and matting is
# last, because following does not need it.
NODES = {
    "recorder": NodeSpec("tracking_bringup", RecorderSettings),
    "guard": NodeSpec("turtlebot_tracking", GuardSettings),
    "tracker": NodeSpec("turtlebot_tracking", TrackerSettings),
    "follower": NodeSpec("turtlebot_tracking", FollowerSettings),
    "ros1_bridge": NodeSpec("tracking_bringup", BridgeSettings),
    "console": NodeSpec("turtlebot_tracking", ConsoleSettings),
    "matting": NodeSpec("matting_service", MattingSettings),
    "kobuki_hazards": NodeSpec("tracking_bringup", managed=False),
    "create3_hazards": NodeSpec("tracking_bringup", managed=False),
    "odometry_tf": NodeSpec("tracking_bringup", managed=False),
    "lifecycle_manager": NodeSpec("tracking_bringup", ManagerSettings, managed=False),
}
