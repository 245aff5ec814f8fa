"""The parameters of this package's nodes. Imports no ROS."""

from dataclasses import dataclass, field

from tracking_util.settings import SettingError, setting

SHORTEST_SILENCE = 2.0  # s, which is two heartbeats


@dataclass(frozen=True)
class ManagerSettings:
    node_names: str = setting("guard tracker follower", "The nodes, in the order of bringing up")
    autostart: bool = setting(True, "Bring them up as soon as they appear")
    heartbeat_timeout: float = setting(
        6.0, "Silence after which a node is killed and started again; 0 for never", "s", (0, 600)
    )

    def __post_init__(self) -> None:
        if 0 < self.heartbeat_timeout < SHORTEST_SILENCE:
            raise SettingError(
                f"parameter heartbeat_timeout must be 0, or at least {SHORTEST_SILENCE:g} s"
            )


@dataclass(frozen=True)
class BridgeSettings:
    master: str = setting("", "The ROS 1 master's URI; empty for ROS_MASTER_URI, or this machine")
    color_topic: str = setting("/camera/rgb/image_raw", "Colour, with its `camera_info` beside it")
    depth_topic: str = setting(
        "/camera/depth_registered/image_raw", "Depth, with its `camera_info` beside it"
    )
    odometry_topic: str = setting(
        "/odom", "Odometry, whose stamps show the offset of the robot's clock"
    )
    sensors_topic: str = setting(
        "/mobile_base/sensors/core", "Kobuki's hazards, battery and buttons"
    )
    velocity_topic: str = setting("/cmd_vel_mux/input/navi", "Where velocity goes")
    commands_namespace: str = setting(
        "/mobile_base/commands", "Where Kobuki's `led1`, `led2` and `sound` topics are"
    )
    transport: str = setting("raw", "How images cross the network", choices=("raw", "compressed"))


@dataclass(frozen=True)
class RecordSettings:
    folder: str = setting("output/recordings", "Each recording gets a new folder in this one")
    name: str = setting("", "The name of that new folder; empty for the date and time")
    max_size: float = setting(10.0, "Size at which a recording ends", "GB", (0.005, 10_000))
    min_free: float = setting(1.0, "Free disk space at which it ends", "GB", (0, 10_000))
    parameters: str = setting("", "The other nodes' parameters as YAML; the launch sets it")
    profile: str = setting("", "The profile's file, to copy; the launch sets it")


@dataclass(frozen=True)
class RecorderSettings:
    record: RecordSettings = field(default_factory=RecordSettings)
