"""Print docs/reference.md: each node's topics and parameters, read from the nodes themselves."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

from rclpy.action import get_action_server_names_and_types_by_node
from rclpy.node import Node
from rclpy.parameter import Parameter

from matting_service.nodes.node import MattingNode
from tracking_bringup.description import Arguments
from tracking_bringup.node_specs import NODES
from tracking_bringup.nodes.container import COMPONENTS
from tracking_bringup.nodes.manager import LifecycleManager
from tracking_system_tests.harness import private_ros
from tracking_util.ros.images import image_topic
from tracking_util.ros.transports import TRANSPORTS
from tracking_util.settings import settings_of

HEADING = """# Nodes, topics and parameters

Use this page to look up a topic or a parameter. It is generated from the nodes.

Names are relative to the namespace. Every managed node also has ROS's lifecycle and parameter
services, and reports on `/diagnostics` and `heartbeat` once a second. A parameter that is marked
"live" changes at once with `ros2 param set`. The others are read at `configure`, and cannot be set
again until `cleanup`. A [plug-in](plugins.md) brings parameters of its own.
The follower subscribes to `people` while it has a goal.
"""
STANDARD = (
    "rcl_interfaces",
    "lifecycle_msgs",
    "diagnostic_msgs",
    "type_description",
    "action_msgs",
    "tracking_interfaces/msg/Heartbeat",
)
# These open sockets when they connect, so they are described, not started.
NOTES = {
    "ros1_bridge": "It publishes the camera's topics, `odom`, `hazards`, `battery_state` and "
    "`button`. It subscribes to `cmd_vel`, and turns `alert` into Kobuki's beeps and lights.",
    "console": "It uses `target`, `target/image`, `people`, `odom`, `free_space`, `battery_state`, "
    "`guard/state`, `keep_alive`, `select_target`, `follow`, `disarm` and `matte`. It publishes "
    "`alert`. The first button of `button`, a `sensor_msgs/msg/Joy`, and the service `toggle`, a "
    "`std_srvs/srv/Trigger`, start and pause following.",
    "recorder": "It writes a bag, as [recording](recording.md) describes.",
    "kobuki_hazards": "It turns kobuki_ros's `sensors/core` into `hazards`, `battery_state` and "
    "`button`, and `alert` into Kobuki's beeps and lights.",
    "create3_hazards": "It turns the Create 3's `hazard_detection` into `hazards`, its "
    "`interface_buttons` into `button`, and `alert` into `cmd_audio` and `cmd_lightring`. It "
    "reports `dock_status` on `/diagnostics`.",
    "odometry_tf": "It publishes `odom` as the transform to `base_footprint`.",
}


def _table(columns: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])


def _settings(kind: type, title: str) -> str:
    rows = []
    for name, item in settings_of(kind):
        allowed = "{:g} to {:g}".format(*item.limits) if item.limits else ", ".join(item.choices)
        default = str(item.default).lower() if isinstance(item.default, bool) else item.default
        shown = f"`{default}`" if default != "" else ""
        allowed = ", ".join(filter(None, [f"{allowed} {item.unit}".strip(), "live" * item.live]))
        rows.append([f"`{name}`", shown, allowed, item.description])
    return _table([title, "Default", "Range", "Meaning"], rows)


def _connections(node: Any) -> Iterator[list[str]]:
    own = node.get_name(), node.get_namespace()
    for role, found in (
        ("subscribes", node.get_subscriber_names_and_types_by_node(*own)),
        ("publishes", node.get_publisher_names_and_types_by_node(*own)),
        ("service", node.get_service_names_and_types_by_node(*own)),
        ("action", get_action_server_names_and_types_by_node(node, *own)),
    ):
        for name, (kind,) in sorted(found):
            if "/_" not in name and not kind.startswith(STANDARD):
                yield [f"`{name.removeprefix('/reference/')}`", role, f"`{kind}`"]


def page() -> str:
    """Needs ROS to be running."""
    sections = [HEADING, "## Launch arguments\n", _settings(Arguments, "Argument")]
    # Nodes subscribe to an image only once somebody publishes it.
    camera = Node("camera", namespace="reference")
    for stream in TRANSPORTS:
        camera.create_publisher(*image_topic(stream, compressed=False), 1)
    with tempfile.TemporaryDirectory() as folder:
        own: dict[str, dict[str, object]] = {
            "guard": {"scan.enabled": True},
            "matting": {"folder": folder},
            "lifecycle_manager": {"autostart": False},
        }
        kinds: dict[str, Any] = {
            **COMPONENTS,
            "matting": MattingNode,
            "lifecycle_manager": LifecycleManager,
        }
        for name, member in NODES.items():
            sections.append(f"## {name}\n")
            if name in NOTES:
                sections.append(f"{NOTES[name]}\n")
            else:
                overrides = [Parameter(key, value=v) for key, v in own.get(name, {}).items()]
                node = kinds[name](namespace="reference", parameter_overrides=overrides)
                if member.managed:
                    node.trigger_configure()
                    node.trigger_activate()
                sections.append(_table(["Name", "Role", "Type"], _connections(node)))
                if member.managed:
                    node.wind_down()
                node.destroy_node()
            if member.settings:
                sections.append(_settings(member.settings, "Parameter"))
    camera.destroy_node()
    return "\n".join(sections)


if __name__ == "__main__":
    with private_ros():
        print(page(), end="")
