"""Every node that bring-up can start."""

from typing import NamedTuple

from matting_service.node import MattingSettings
from tracking_bringup.manager import ManagerSettings
from tracking_bringup.ros1.node import BridgeSettings
from tracking_util.settings import settings_of
from turtlebot_tracking.console.settings import ConsoleSettings
from turtlebot_tracking.following.follower import FollowerSettings
from turtlebot_tracking.nodes.tracker import TrackerSettings
from turtlebot_tracking.safety.guard import GuardSettings


class Member(NamedTuple):
    package: str  # its executable has the node's name
    settings: type | None = None
    managed: bool = True

    @property
    def parameters(self) -> list[str]:
        return [name for name, _ in settings_of(self.settings)] if self.settings else []


# In the order of bringing up. Matting is last, because it may have to download its models.
ROSTER = {
    "guard": Member("turtlebot_tracking", GuardSettings),
    "tracker": Member("turtlebot_tracking", TrackerSettings),
    "follower": Member("turtlebot_tracking", FollowerSettings),
    "ros1_bridge": Member("tracking_bringup", BridgeSettings),
    "console": Member("turtlebot_tracking", ConsoleSettings),
    "matting": Member("matting_service", MattingSettings),
    "kobuki_hazards": Member("tracking_bringup", managed=False),
    "create3_hazards": Member("tracking_bringup", managed=False),
    "odometry_tf": Member("tracking_bringup", managed=False),
    "lifecycle_manager": Member("tracking_bringup", ManagerSettings, managed=False),
}
