"""ROS parameters from a settings dataclass."""

from typing import TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from tracking_util.settings import build, settings_of

T = TypeVar("T")
ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")


def declare(node: Node, kind: type) -> None:
    """Loosely typed, so that a wrong value is explained by `read` and does not crash the node."""
    for name, item in settings_of(kind):
        limits = "{:g} to {:g}".format(*item.limits) if item.limits else ", ".join(item.choices)
        descriptor = ParameterDescriptor(
            description=item.description,
            additional_constraints=f"{limits} {item.unit}".strip(),
            dynamic_typing=True,
        )
        node.declare_parameter(name, item.default, descriptor)


def read(node: Node, kind: type[T]) -> T:
    # rclpy has no public way to see the overrides that matched no declared name.
    given = {**node._parameter_overrides, **node.get_parameters_by_prefix("")}
    return build(kind, {name: p.value for name, p in given.items() if not name.startswith(ROS_OWN)})
