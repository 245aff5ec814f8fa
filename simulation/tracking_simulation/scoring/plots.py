"""The plot of a run: the paths, the distance, the commands, and where the time went."""

import math
from pathlib import Path

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from tracking_simulation.scoring.activity import Activity
from tracking_simulation.scoring.moment import Moment
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array


def _track(moments: list[Moment], index: int) -> Array:
    places = [moment.walkers[index] for moment in moments]
    return np.array([(math.nan, math.nan) if place is None else place for place in places])


def plot(scenario: Scenario, moments: list[Moment], spent: list[Activity], path: Path) -> None:
    figure = Figure((12, 6))  # with fixed margins, since fitting them takes longer than drawing
    axes = figure.subplot_mosaic(
        [["paths", name] for name in ("distance", "speed", "activity")],
        gridspec_kw={"left": 0.05, "right": 0.99, "top": 0.95, "bottom": 0.08, "wspace": 0.3},
    )
    plan, times = axes["paths"], [moment.time for moment in moments]
    blocks = scenario.obstacles
    shades = ["0.85" if block.bottom or not block.top else "0.3" for block in blocks]
    plan.add_collection(PolyCollection([block.outline() for block in blocks], color=shades))
    robot = np.array([moment.robot.place for moment in moments])
    plan.plot(*robot.T, "o-", color="C0", markevery=[0], label="robot")
    for index in range(len(scenario.routes)):
        label = ("target", "stranger", None)[min(index, 2)]
        colour = "C1" if index else "C2"
        plan.plot(*_track(moments, index).T, "o--", color=colour, markevery=[0], label=label)
    plan.set(
        aspect="equal",
        xlabel="x [m]",
        ylabel="y [m]",
        title=f"{scenario.name}, seed {scenario.seed}".replace("$", r"\$"),
    )
    plan.legend(loc="upper left")
    axes["distance"].plot(times, np.hypot(*(_track(moments, 0) - robot).T), "C2", label="true")
    measured = [moment.reported[0] if moment.reported else math.nan for moment in moments]
    axes["distance"].plot(times, measured, "C0", linewidth=0.8, label="measured")
    axes["distance"].axhline(scenario.distance, color="0.5", linestyle=":")
    axes["distance"].set(ylabel="distance [m]", ylim=0)
    axes["speed"].plot(times, [m.command for m in moments], label=["forward [m/s]", "turn [rad/s]"])
    axes["speed"].set(ylabel="command")
    kinds = list(Activity)
    axes["activity"].plot(times, list(map(kinds.index, spent)), "|")
    axes["activity"].set_yticks(range(len(kinds)), [k.replace("_", " ") for k in kinds], size=8)
    axes["activity"].set(xlabel="time [s]")
    for name in ("distance", "speed"):
        axes[name].legend(ncols=2, loc="upper left")
    figure.savefig(path, dpi=100, pil_kwargs={"compress_level": 3})
