"""The followers that a scenario can be run with."""

from collections.abc import Callable
from importlib.metadata import entry_points

from rclpy.node import Node
from rclpy.parameter import Parameter

from tracking_bringup.container import COMPONENTS
from tracking_bringup.manager import LifecycleManager
from tracking_simulation.turtlebot import FRAME_PERIOD

PLUGINS = "tracking_simulation.systems"  # an entry point names a function that returns nodes


def _stack(**changes: dict[str, object]) -> list[Node]:
    changes["tracker"] = {"detector_delay": FRAME_PERIOD, **changes.get("tracker", {})}
    nodes = []
    for name, component in COMPONENTS.items():
        values = {"use_sim_time": True, **changes.get(name, {})}
        overrides = [Parameter(key, value=value) for key, value in values.items()]
        nodes.append(component(parameter_overrides=overrides, start_parameter_services=False))
    return [*nodes, LifecycleManager()]


def _paper() -> list[Node]:
    return _stack(
        tracker={"model": "classic", "long_term": False}, follower={"controller": "zones"}
    )


def available() -> dict[str, Callable[[], list[Node]]]:
    return {
        "ours": _stack,
        "paper": _paper,
        **{p.name: p.load() for p in entry_points(group=PLUGINS)},
    }
