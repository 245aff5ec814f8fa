"""Where a target that has vanished could be."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import CLEAR, GLIMPSED, UNKNOWN, Grid
from turtlebot_tracking.following.controller import BODY, Person
from turtlebot_tracking.following.planner import STRIDE, Planner

REACH = 6.5  # m round the place where the target was last seen
BRISK, STROLL = 1.3, 0.6  # m/s
WALKS_ON = 2.5  # m that a walker typically goes before they stop and wait
DRIFT = 0.05  # m/s by which that grows less certain
STAYS = 30.0  # how much likelier than any other place it is that one who stood is still there
STAYS_FOR = 6.0  # s
PERSISTENCE = 1.3  # how strongly a walker keeps their direction, as in a von Mises distribution
VIEW = np.arange(0.3, 4.5, 0.12)  # m along a ray
SCREEN = 0.9  # m across, from which an obstacle is taken to hide a person
FORESIGHT = 3.0  # s until the robot can have looked anywhere
TURNS_BACK = 0.03  # how likely a place on their earlier way is, beside the likeliest
SEEN_IN, UNSURE_IN = 0.2, 0.8  # s of looking that rule out empty floor, and any other place
RETURNS_IN = 60.0  # s in which they may have come to a place that was empty


class Belief:
    def __init__(self, place: Array, velocity: Array, building: Grid, half_view: float) -> None:
        self._place, self._velocity, self.half_view = place, velocity, half_view
        self.bounds = building.place(building.index(np.array([place - REACH, place + REACH])))
        self._frame = building.window(*self.bounds)
        self._unsearched = np.ones(self._frame.cells[::STRIDE, ::STRIDE].shape, np.float32)
        self._opaque = np.zeros(self._unsearched.shape, bool)
        self._watched, self._age = self._opaque, 0.0  # what was in view just after the loss

    def sight(self, origins: Array, headings: Array) -> tuple[tuple[Array, Array], Array]:
        """The coarse cells along rays (origins, headings, steps), and which of them are visible."""
        cell = STRIDE * self._frame.resolution
        starts = ((origins - self._frame.corner) @ (1, 1j) / cell).astype(np.complex64)
        steps = (np.exp(1j * headings)[:, None] * VIEW / cell).astype(np.complex64)
        points = starts[:, None, None] + steps
        rows = points.imag.astype(np.int32).clip(0, len(self._opaque) - 1)
        columns = points.real.astype(np.int32).clip(0, len(self._opaque.T) - 1)
        return (rows, columns), ~np.logical_or.accumulate(self._opaque[rows, columns], 2)

    def look(self, building: Grid, pose: Pose, people: Sequence[Person], elapsed: float) -> None:
        """Rule out what is in view. Somebody there could be the target, not yet recognised."""
        part = building.window(*self.bounds).cells
        self._opaque = self._screens(part, people)[::STRIDE, ::STRIDE] > 0
        headings = pose.yaw + 0.9 * self.half_view * np.linspace(-1, 1, 45)
        (rows, columns), visible = self.sight(pose.place[None], headings)
        in_view = np.zeros(self._opaque.shape, np.uint8)
        in_view[rows[visible], columns[visible]] = 1
        # Floor that the camera has not confirmed may lie behind a wall that it cannot measure.
        rates = np.where(part[::STRIDE, ::STRIDE] == CLEAR, 1 / SEEN_IN, 1 / UNSURE_IN)
        rates *= cv2.dilate(in_view, np.ones((3, 3), np.uint8))
        self._age += elapsed
        if self._age < FORESIGHT / 2:
            self._watched = self._watched | (rates > 0)
        radius = round(2 * BODY / (STRIDE * self._frame.resolution))
        for person in (person for person in people if person.is_seen):
            centre = (self._frame.index(person.place) // STRIDE).tolist()
            cv2.circle(rates, centre, radius, 1 / UNSURE_IN, -1)
        self._unsearched *= np.exp(-rates * elapsed)
        self._unsearched += (1 - self._unsearched) * elapsed / RETURNS_IN

    def _screens(self, cells: Array, people: Sequence[Person]) -> Array:
        """What hides a person: walls, large furniture and other people, but not a chair."""
        solid = cv2.dilate((cells >= GLIMPSED).view(np.uint8), np.ones((3, 3), np.uint8))
        _, pieces, boxes, _ = cv2.connectedComponentsWithStats(solid)
        is_large = np.hypot(boxes[:, 2], boxes[:, 3]) * self._frame.resolution > SCREEN
        solid &= is_large[pieces]
        for person in people:
            centre = self._frame.index(person.place).tolist()
            cv2.circle(solid, centre, round(BODY / self._frame.resolution), 1, -1)
        return solid

    def _walking_distances(self, planner: Planner, walkable: Array, unknown: Array) -> Array:
        """Round walls. What is unknown may hold more, and where it watched nobody crossed."""
        effort = 1 + 0.3 * unknown + 4 * planner.likely_wall[::STRIDE, ::STRIDE] + 2 * self._watched
        search = MCP_Geometric(np.where(walkable, effort, 40.0))
        walked = search.find_costs([planner.coarse(self._place)])[0]
        beginning = walked[walkable & ~self._watched].min(initial=1e9)
        return (walked - beginning).clip(0) * STRIDE * planner.grid.resolution

    def probabilities(self, planner: Planner, unseen: float) -> Array:
        """For each coarse cell, how likely the target will be there."""
        walkable = planner.room[::STRIDE, ::STRIDE] > BODY - planner.grid.resolution
        unknown = planner.grid.cells[::STRIDE, ::STRIDE] == UNKNOWN
        walked = self._walking_distances(planner, walkable, unknown)
        speed, time = np.hypot(*self._velocity), unseen + FORESIGHT
        walking = min(speed / STROLL, 1.0)
        offsets = planner.coarse_places() - self._place
        cosines = offsets @ self._velocity / (np.linalg.norm(offsets, axis=2) * speed + 1e-6)
        spread = WALKS_ON / 2 + DRIFT * unseen
        prior = np.exp(PERSISTENCE * walking * (cosines - 1) - np.abs(walked - WALKS_ON) / spread)
        stays = STAYS * (1 - walking) * math.exp(-unseen / STAYS_FOR)
        prior += stays * np.exp(-np.linalg.norm(offsets, axis=2) / (2 * BODY))
        trail = planner.distances(planner.walked)[::STRIDE, ::STRIDE] < BODY
        prior += TURNS_BACK * trail
        belief = prior * walkable * (walked < BRISK * time) * self._unsearched
        return belief / max(belief.sum(), 1e-12)
