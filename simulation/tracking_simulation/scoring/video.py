"""A run's video: the robot's view, beside the truth and the robot's thoughts from above."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from tracking_simulation.engines.episode import Episode
from tracking_simulation.people.walkers import BODY
from tracking_simulation.scoring.moment import Moment
from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.scenario import Scenario
from tracking_util.arrays import Array, Image
from tracking_util.media.video import writing_video
from turtlebot_tracking.costmap.grid import GLIMPSED
from turtlebot_tracking.tracking.overlay import annotated

PANEL = (640, 480)
Colour = tuple[int, int, int]  # BGR
ROBOT, TARGET, STRANGER = (200, 110, 30), (60, 160, 40), (40, 130, 240)
OBSTACLE, BELIEF, VIEW, TEXT = (60, 60, 230), (205, 65, 180), (230, 190, 150), (40, 40, 40)


class TopView:
    def __init__(self, scenario: Scenario, truth: Sequence[str] = ()) -> None:
        room, self._hardware = scenario.room, scenario.hardware
        self._scale = 0.92 * min(PANEL[0] / room.length, PANEL[1] / room.width)
        self._centre = np.array([room.x, room.y])
        self._plan = np.full((*PANEL[::-1], 3), 248, np.uint8)
        for block in sorted(scenario.obstacles, key=lambda b: (b.top > 0, -b.bottom)):
            shade = 95 if block.top and block.bottom <= self._hardware.height else 215
            cv2.fillConvexPoly(self._plan, self._pixels(block.outline()), (shade,) * 3, cv2.LINE_AA)
        if truth:
            _write(self._plan, f"given the truth for {', '.join(truth)}", PANEL[1] - 6)

    def _pixels(self, places: Array) -> Array:
        offsets = (places - self._centre) * (self._scale, -self._scale)
        return np.rint(offsets + np.array(PANEL) / 2).astype(np.int32)

    def _disc(self, image: Image, place: Array, radius: float, colour: Colour) -> None:
        size = max(round(radius * self._scale), 1)
        cv2.circle(image, self._pixels(place).tolist(), size, colour, -1, cv2.LINE_AA)

    def _dots(self, image: Image, places: Array, colour: Colour) -> None:
        columns, rows = self._pixels(places).clip(0, np.array(PANEL) - 2).T
        for down, right in np.ndindex(2, 2):
            image[rows + down, columns + right] = colour

    def _lines(self, image: Image, lines: Array, colour: Colour, width: int = 1) -> None:
        cv2.polylines(image, list(self._pixels(lines)), False, colour, width, cv2.LINE_AA)

    def draw(self, moment: Moment, episode: Episode) -> Image:
        self._disc(self._plan, moment.robot.place, 0, ROBOT)
        if moment.walkers[0] is not None:
            self._disc(self._plan, moment.walkers[0], 0, TARGET)
        image, half = self._plan.copy(), math.tan(self._hardware.field_of_view / 2)
        cone = 1.6 * np.array([[[1, half], [0, 0], [1, -half]]])
        self._lines(image, self._hardware.camera_pose(moment.robot).to_world(cone), VIEW)
        for index, place in enumerate(moment.walkers):
            if place is not None:
                self._disc(image, place, BODY, STRANGER if index else TARGET)
        if costmap := episode.outputs.costmap:
            marks = costmap.places_of(costmap.cells >= GLIMPSED)
            self._dots(image, episode.in_world(marks), OBSTACLE)
        if sketch := episode.outputs.sketch:
            self._dots(image, episode.in_world(sketch.belief), BELIEF)
            self._lines(image, episode.in_world(sketch.predictions), TEXT)
            self._lines(image, episode.in_world(sketch.route[None]), ROBOT, 2)
        outline = moment.robot.to_world(self._hardware.base.outline)
        cv2.fillPoly(image, [self._pixels(outline)], ROBOT, cv2.LINE_AA)
        speed = f"{moment.command.linear:.2f} m/s"
        _write(image, f"{moment.time:4.1f} s  {speed}  {moment.phase}  {moment.reason}", 14)
        return image


def _write(image: Image, text: str, row: int) -> None:
    cv2.putText(image, text, (8, row), cv2.FONT_HERSHEY_SIMPLEX, 0.45, TEXT, 1, cv2.LINE_AA)


def _robots_view(episode: Episode) -> Image:
    outputs = episode.outputs
    note = f"{outputs.reported[0]:.2f} m" if outputs.reported else ""
    bgr = episode.picture[..., ::-1]
    return cv2.resize(
        annotated(bgr, outputs.status, outputs.box, f"{note}  {outputs.state}"), PANEL
    )


@contextmanager
def filming(
    scenario: Scenario, path: Path, truth: Sequence[str]
) -> Iterator[Callable[[Moment, Episode], None]]:
    top = TopView(scenario, truth)

    def film(moment: Moment, episode: Episode) -> None:
        views = [_robots_view(episode)] if episode.frame.labels is None else []
        write(np.hstack([*views, top.draw(moment, episode)]))

    with writing_video(path, 1 / FRAME_PERIOD, fast=True) as write:
        yield film
