"""Profiles, which fit the nodes to one robot. Needs no ROS in the source tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tracking_bringup.documents import read_yaml
from tracking_bringup.nodes.signals import COMMANDS
from tracking_bringup.parameter_values import Layer, Values, file_layers, flat, resolve
from tracking_util.errors import InputError
from tracking_util.ros.transports import TRANSPORTS, image_topic_name
from tracking_util.share import share_folder

STREAMS = [
    f"camera/{kind}/{part}" for kind in ("color", "depth") for part in ("image_raw", "camera_info")
]
NAME = {"type": "string", "pattern": r"^/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*$"}
PROFILE = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "description": {"type": "string"},
        "turtlebot2": {"type": "boolean"},
        "drivers": {
            "type": "array",
            "items": {"enum": ["ros1_bridge", "kobuki_hazards", "create3_hazards", "odometry_tf"]},
        },
        "topics": {
            "type": "object",
            "additionalProperties": False,
            "properties": dict.fromkeys(
                [
                    *STREAMS,
                    "odom",
                    "cmd_vel",
                    "hazards",
                    "scan",
                    "sensors/core",
                    "hazard_detection",
                    "battery_state",
                    "button",
                    "interface_buttons",
                    "dock_status",
                    "cmd_audio",
                    "cmd_lightring",
                    *(f"commands/{name}" for name in COMMANDS),
                ],
                NAME,
            ),
        },
        "parameters": {"type": "object"},
    },
}


@dataclass(frozen=True)
class Profile:
    path: Path
    drivers: list[str]
    topics: dict[str, str]
    parameters: Layer
    is_turtlebot2: bool  # only then is our URDF published

    def topic(self, name: str) -> str:
        """What one of the nodes' topics is called on this robot."""
        parent, _, transport = name.rpartition("/")
        if parent in self.topics:
            return f"{self.topics[parent]}/{transport}"
        return self.topics.get(name, name)

    def remappings(self) -> list[str]:
        """As ROS command-line arguments."""
        compressed = [image_topic_name(kind, compressed=True) for kind in TRANSPORTS]
        names = dict.fromkeys([*STREAMS, *compressed, *self.topics])
        renamed = (f"{name}:={self.topic(name)}" for name in names if self.topic(name) != name)
        return [word for rule in renamed for word in ("-r", rule)]


def shipped() -> dict[str, Path]:
    folder = share_folder("tracking_bringup") / "config" / "profiles"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_profile(name: str) -> Profile:
    path = shipped().get(name, Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"profile {name!r} is neither a file nor one of {', '.join(shipped())}")
    document = read_yaml(path, PROFILE)
    parameters = Layer(str(path), dict(flat(document.get("parameters", {}))))
    drivers = document.get("drivers", [])
    has_kobuki = bool({"ros1_bridge", "kobuki_hazards"} & set(drivers))
    is_turtlebot2 = document.get("turtlebot2", has_kobuki)
    return Profile(path, drivers, document.get("topics", {}), parameters, is_turtlebot2)


def node_parameters(
    profile: str = "",
    params_file: str = "",
    namespace: str = "",
    *,
    under: Sequence[Layer] = (),
    over: Sequence[Layer] = (),
) -> Values:
    """Every node's checked values. The file overrides the profile, and either may be left out."""
    layers = [load_profile(profile).parameters] if profile else []
    layers += file_layers(Path(params_file).expanduser(), namespace) if params_file else []
    return resolve([*under, *layers, *over])
