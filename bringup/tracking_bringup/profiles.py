"""Profiles, which fit the nodes to one robot, and users' parameter files."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ament_index_python import get_package_share_path

from tracking_bringup.documents import read_yaml
from tracking_bringup.node_specs import NODES
from tracking_util.errors import InputError
from tracking_util.images import TRANSPORTS, image_topic
from tracking_util.settings import SettingError, build, unknown

T = TypeVar("T")
Values = dict[str, dict[str, Any]]  # by node, then by dotted name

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
                ],
                NAME,
            ),
        },
        "parameters": {"type": "object"},
    },
}


@dataclass(frozen=True)
class Profile:
    drivers: list[str] = field(default_factory=list)
    topics: dict[str, str] = field(default_factory=dict)
    values: Values = field(default_factory=dict)
    is_turtlebot2: bool = False  # only then is our URDF published

    def topic(self, name: str) -> str:
        """What one of the nodes' topics is called on this robot."""
        parent, _, transport = name.rpartition("/")
        if parent in self.topics:
            return f"{self.topics[parent]}/{transport}"
        return self.topics.get(name, name)

    def remappings(self) -> list[str]:
        """As ROS command-line arguments."""
        compressed = [image_topic(kind, compressed=True)[1] for kind in TRANSPORTS]
        names = dict.fromkeys([*STREAMS, *compressed, *self.topics])
        renamed = (f"{name}:={self.topic(name)}" for name in names if self.topic(name) != name)
        return [word for rule in renamed for word in ("-r", rule)]


def shipped() -> dict[str, Path]:
    folder = get_package_share_path("tracking_bringup") / "config" / "profiles"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def _flat(tree: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif f"{prefix}{name}" == "base.footprint" and isinstance(value, list):
            yield "base.footprint", json.dumps(value, default=str)  # ROS has no nested lists
        else:
            yield f"{prefix}{name}", value


def spread(shared: dict[str, Any]) -> Values:
    """Give each parameter to every node that has it."""
    values: Values = {node: {} for node in NODES}
    for name, value in _flat(shared):
        owners = [n for n, m in NODES.items() if name in (*m.parameters, "use_sim_time")]
        if not owners:
            raise unknown(name, [known for m in NODES.values() for known in m.parameters])
        for node in owners:
            values[node][name] = value
    return values


def settings_from(kind: type[T], own: dict[str, Any]) -> T:
    """A node's settings. `use_sim_time` is ROS's parameter, not one of them."""
    return build(kind, {name: value for name, value in own.items() if name != "use_sim_time"})


def merged(*layers: Values) -> Values:
    """Later layers win."""
    return {
        node: {name: value for layer in layers for name, value in layer.get(node, {}).items()}
        for node in NODES
    }


def load_profile(name: str) -> Profile:
    path = shipped().get(name, Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"profile {name!r} is neither a file nor one of {', '.join(shipped())}")
    document = read_yaml(path, PROFILE)
    try:
        values = spread(document.get("parameters", {}))
    except SettingError as error:
        raise InputError(f"{path}: {error}") from None
    drivers = document.get("drivers", [])
    has_kobuki = bool({"ros1_bridge", "kobuki_hazards"} & set(drivers))
    return Profile(
        drivers, document.get("topics", {}), values, document.get("turtlebot2", has_kobuki)
    )


def _sections(tree: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(tree, dict):
        raise SettingError(f"{name.strip('/')} is not under a node's `ros__parameters:`")
    for key, branch in tree.items():
        if key == "ros__parameters" and isinstance(branch or {}, dict):
            yield name, branch or {}
        else:
            yield from _sections(branch, f"{name}/{str(key).strip('/')}")


def load_parameters(path: Path, namespace: str) -> Values:
    """A ROS parameter file. A node's bare name counts in any namespace, as it does in Nav2."""
    shared, own = [], []
    try:
        for name, section in _sections(read_yaml(path, {"type": "object"}), ""):
            scope, _, node = name.rpartition("/")
            if node not in (*NODES, "*", "**"):
                raise SettingError(f"there is no node {node!r}; there are {', '.join(NODES)}")
            if scope.strip("/") not in ("", "*", "**", namespace):
                continue  # another robot's
            if node in NODES:
                own.append({node: dict(_flat(section))})
            else:
                shared.append(spread(section))
    except SettingError as error:
        raise InputError(f"{path}: {error}") from None
    return merged(*shared, *own)
