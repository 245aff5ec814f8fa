"""The followers that a scenario can be run with."""

from importlib.metadata import EntryPoints, entry_points
from typing import Any

from tracking_bringup.parameter_values import Layer, Values, settings_from
from tracking_bringup.profiles import node_parameters
from tracking_simulation.provenance import SIMULATED
from tracking_simulation.timing import FRAME_PERIOD
from turtlebot_tracking.following.follower import FollowerSettings
from turtlebot_tracking.tracking.pipeline import TrackingSettings

OURS = {
    "ours": [],
    "lidar": [Layer("the system", {"scan.enabled": True})],
    "paper": [
        Layer("the system", {"model": "classic", "long_term": False}, "tracker"),
        Layer("the system", {"controller": "zones"}, "follower"),
        Layer("the system", {"base.blind_reverse": True}),
    ],
}
GIVES_UP = Layer("the scenario", {"patience": 25.0}, "follower")  # within `ending: stopped`'s 30 s
# How the simulated robot is connected, whatever a real robot's profile says. The world waits for
# the nodes, so only a plug-in that hangs may fail by the clock on the wall.
WIRING = Layer(
    "the simulator",
    {
        "use_sim_time": True,
        "stamped": False,
        "camera.compressed": False,
        "camera.depth_left": 0.0,
        "tf_frame": "",
        **dict.fromkeys(["time_limit", "controller_time_limit", "source_time_limit"], 60.0),
    },
)
DEFAULTS = Layer("the simulator", {"detector_delay": FRAME_PERIOD})


def others() -> EntryPoints:
    """Each names a function that returns nodes."""
    return entry_points(group="tracking_simulation.systems")


def modules(system: str) -> list[str]:
    return [] if system in OURS else [others()[system].module]


def parameters(
    system: str = "ours",
    profile: str = "",
    params_file: str = "",
    document: dict[str, Any] | None = None,
) -> Values:
    """`document` is the scenario's."""
    document, under = document or {}, [DEFAULTS, *OURS.get(system, [])]
    under += [GIVES_UP] * (document.get("ending") == "stopped")
    laser = OURS["lidar"] * document.get("robot", {}).get("lidar", False)
    return node_parameters(profile, params_file, under=[*under, *laser], over=[WIRING])


def description(system: str, values: Values) -> dict[str, Any]:
    """The parameters are those that the user or the scenario has set."""
    if system not in OURS:
        return {"controller": system, "tracker": system, "parameters": {}}
    chosen = {n: v for n, v in values["tracker"].items() if n in ("tracker", "long_term")}
    ours = (WIRING.values | DEFAULTS.values).items()
    given = {node: [i for i in values[node].items() if i not in ours] for node in SIMULATED}
    return {
        "controller": settings_from(FollowerSettings, values["follower"]).controller.name,
        "tracker": settings_from(TrackingSettings, chosen).chosen_tracker.name,
        "parameters": {node: dict(items) for node, items in given.items() if items},
    }
