"""ROS parameters from a settings dataclass."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from tracking_util.files import replacing
from tracking_util.settings import SettingError, build, settings_of

T = TypeVar("T")
ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")
KEPT_VARIABLE = "TRACKING_KEPT_PARAMETERS"  # a folder that lasts as long as the launch


def declare(node: Node, kind: type, values: Mapping[str, object] | None = None) -> None:
    """Loosely typed, so that a wrong value is explained by `read` and does not crash the node."""
    for name, item in settings_of(kind, values=values):
        if node.has_parameter(name):
            continue
        limits = "{:g} to {:g}".format(*item.limits) if item.limits else ", ".join(item.choices)
        descriptor = ParameterDescriptor(
            description=item.description,
            additional_constraints=f"{limits} {item.unit}".strip(),
            dynamic_typing=True,
        )
        node.declare_parameter(name, item.default, descriptor)


def values_of(node: Node) -> dict[str, object]:
    # rclpy has no public way to see the overrides that matched no declared name.
    given = {**node._parameter_overrides, **node.get_parameters_by_prefix("")}
    return {name: p.value for name, p in given.items() if not name.startswith(ROS_OWN)}


def read(node: Node, kind: type[T]) -> T:
    """Also declares the chosen plug-ins' parameters, and drops those of plug-ins not chosen."""
    known = dict(settings_of(kind, values=values_of(node)))
    for name in values_of(node).keys() - known.keys() - node._parameter_overrides.keys():
        node.undeclare_parameter(name)
    declare(node, kind, values_of(node))
    return build(kind, values_of(node))


def changed(node: Node, kind: type[T], changes: Mapping[str, object]) -> T:
    """The settings of a running node after `changes`, which are checked as at the start."""
    known = dict(settings_of(kind, values=values_of(node)))
    if fixed := [name for name in changes if name not in known or not known[name].live]:
        raise SettingError(f"{fixed[0]} is read at configure: deactivate and clean up first")
    return build(kind, {**values_of(node), **changes})


def _kept_file(node: str) -> Path | None:
    folder = os.environ.get(KEPT_VARIABLE)
    return Path(folder, f"{node}.json") if folder else None


def keep(node: Node, changes: Mapping[str, object]) -> None:
    """Save its values with `changes`, for the process that takes its place if it dies."""
    if path := _kept_file(node.get_name()):
        try:
            with replacing(path) as partial:
                partial.write_text(json.dumps({**values_of(node), **changes}))
        except OSError as error:  # a full disk must not keep anyone from lowering a limit
            node.get_logger().error(f"a restart would lose the changed parameters: {error}")


def restore(node: Node) -> None:
    """Take over what `keep` saved, in place of the launch's values. Call it before `declare`."""
    if (path := _kept_file(node.get_name())) and path.exists():
        overrides, kept = node._parameter_overrides, json.loads(path.read_text())
        for name in [name for name in overrides if not name.startswith(ROS_OWN)]:
            del overrides[name]
        overrides |= {name: Parameter(name, value=value) for name, value in kept.items()}
