"""The view from above in a run's video, and the plot of its paths."""

import math
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from tracking_simulation import turtlebot
from tracking_simulation.judge import Moment
from tracking_simulation.scenario import Scenario
from tracking_simulation.walkers import BODY
from tracking_util.arrays import Array, Image

PANEL = (640, 480)
ROBOT, TARGET, STRANGER = (200, 110, 30), (60, 160, 40), (40, 130, 240)  # BGR
OBSTACLE = (60, 60, 230)


class TopView:
    def __init__(self, scenario: Scenario) -> None:
        room = scenario.room
        self._scale = 0.92 * min(PANEL[0] / room.length, PANEL[1] / room.width)
        self._centre = np.array([room.x, room.y])
        self._plan = np.full((*PANEL[::-1], 3), 248, np.uint8)
        for block in [
            *filter(None, [scenario.stairwell]),
            *sorted(scenario.blocks, key=lambda b: -b.bottom),
        ]:
            shade = 215 if block.bottom > turtlebot.HEIGHT or block.kind == "stairwell" else 95
            cv2.fillConvexPoly(self._plan, self._pixels(block.outline()), (shade,) * 3, cv2.LINE_AA)

    def _pixels(self, places: Array) -> Array:
        offsets = (places - self._centre) * (self._scale, -self._scale)
        return np.rint(offsets + np.array(PANEL) / 2).astype(np.int32)

    def _disc(self, image: Image, place: Array, radius: float, colour: tuple[int, ...]) -> None:
        size = max(round(radius * self._scale), 1)
        cv2.circle(image, self._pixels(place).tolist(), size, colour, -1, cv2.LINE_AA)

    def draw(self, moment: Moment, obstacles: Array) -> Image:
        self._disc(self._plan, moment.robot.place, 0, ROBOT)
        if moment.walkers[0] is not None:
            self._disc(self._plan, moment.walkers[0], 0, TARGET)
        image, half = self._plan.copy(), math.tan(turtlebot.FIELD_OF_VIEW / 2)
        cone = moment.robot.to_world(np.array([[1.6, 1.6 * half], [0, 0], [1.6, -1.6 * half]]))
        cv2.polylines(image, [self._pixels(cone)], False, (230, 190, 150), 1, cv2.LINE_AA)
        for index, place in enumerate(moment.walkers):
            if place is not None:
                self._disc(image, place, BODY, STRANGER if index else TARGET)
        columns, rows = self._pixels(obstacles).clip(0, np.array(PANEL) - 2).T
        for down, right in np.ndindex(2, 2):
            image[rows + down, columns + right] = OBSTACLE
        self._disc(image, moment.robot.place, turtlebot.RADIUS, ROBOT)
        caption = f"{moment.time:4.1f} s  {moment.command.linear:.2f} m/s  {moment.reason}"
        cv2.putText(
            image, caption, (8, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (40, 40, 40), 1, cv2.LINE_AA
        )
        return image


def _track(moments: list[Moment], index: int) -> Array:
    places = [moment.walkers[index] for moment in moments]
    return np.array([(math.nan, math.nan) if place is None else place for place in places])


def plot(scenario: Scenario, moments: list[Moment], path: Path) -> None:
    figure = Figure((11, 4.6), layout="constrained")
    axes = figure.subplot_mosaic([["paths", "distance"], ["paths", "speed"]])
    plan, times = axes["paths"], [moment.time for moment in moments]
    for block in scenario.obstacles:
        plan.fill(
            *block.outline().T, color="0.3", alpha=0.2 if block.bottom or not block.top else 1
        )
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
        title=f"{scenario.name}, seed {scenario.seed}",
    )
    plan.legend(loc="upper left")
    axes["distance"].plot(times, np.hypot(*(_track(moments, 0) - robot).T), "C2", label="true")
    measured = [moment.reported[0] if moment.reported else math.nan for moment in moments]
    axes["distance"].plot(times, measured, "C0", linewidth=0.8, label="measured")
    axes["distance"].axhline(scenario.distance, color="0.5", linestyle=":")
    axes["distance"].set(ylabel="distance [m]", ylim=0)
    axes["speed"].plot(times, [m.command for m in moments], label=["forward [m/s]", "turn [rad/s]"])
    axes["speed"].set(xlabel="time [s]", ylabel="command")
    for name in ("distance", "speed"):
        axes[name].legend(ncols=2)
    figure.savefig(path, dpi=100)
