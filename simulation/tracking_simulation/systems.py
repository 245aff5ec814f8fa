"""The followers that a scenario can be run with."""

from importlib.metadata import entry_points

from rclpy.node import Node
from rclpy.parameter import Parameter

from tracking_bringup.container import COMPONENTS
from tracking_bringup.manager import LifecycleManager
from tracking_bringup.parameter_values import Layer, Values
from tracking_bringup.profiles import node_parameters
from tracking_simulation.turtlebot import FRAME_PERIOD

OTHERS = "tracking_simulation.systems"  # an entry point names a function that returns nodes
OURS = {
    "ours": [],
    "lidar": [Layer("the system", {"scan.enabled": True})],
    "paper": [
        Layer("the system", {"model": "classic", "long_term": False}, "tracker"),
        Layer("the system", {"controller": "zones"}, "follower"),
    ],
}
# The world waits for the nodes, so a busy machine must not count as a slow plug-in.
DEFAULTS = Layer(
    "the simulator",
    {"detector_delay": FRAME_PERIOD, "controller_time_limit": 3.0, "source_time_limit": 3.0},
)
# How the simulated robot is connected, whatever a real robot's profile says.
WIRING = Layer(
    "the simulator",
    {"use_sim_time": True, "stamped": False, "camera.compressed": False, "tf_frame": ""},
)


def names() -> list[str]:
    return [*OURS, *(point.name for point in entry_points(group=OTHERS))]


def parameters(system: str, profile: str, params_file: str, *, has_lidar: bool) -> Values:
    under = [DEFAULTS, *OURS.get(system, []), *OURS["lidar"] * has_lidar]
    return node_parameters(profile, params_file, under=under, over=[WIRING])


def nodes(system: str, values: Values) -> list[Node]:
    if system not in OURS:
        return entry_points(group=OTHERS)[system].load()()
    stack = []
    for name, component in COMPONENTS.items():
        overrides = [Parameter(key, value=value) for key, value in values[name].items()]
        stack.append(component(parameter_overrides=overrides, start_parameter_services=False))
    return [*stack, LifecycleManager()]
