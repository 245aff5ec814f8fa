"""Where a target that has vanished could be, and from where the camera would see most of that."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d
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
OPEN_FOR = 2.5  # m that a view typically reaches into what is not on the map
FORESIGHT = 3.0  # s until the robot can have looked anywhere
TURNS_BACK = 0.05  # how likely a place on their earlier way is, beside the likeliest
SEEN_IN, UNSURE_IN = 0.2, 1.5  # s of looking that rule out empty floor, and any other place
RETURNS_IN = 60.0  # s in which they may have come to a place that was empty
DIRECTIONS = np.linspace(0, math.tau, 36, endpoint=False)
SPACING = 5  # coarse cells between the viewpoints that are tried
PACE, TURN_RATE, GLANCE = 0.5, 1.0, 5.0  # m/s, rad/s and s, for the time that a view takes
AT_VIEWPOINT = 0.25  # m
NEXT_VIEWS = 0.3  # the worth of what it could see from the same place by turning on
LOYALTY = 1.4  # how much better another viewpoint must be before the robot changes its mind


class Viewpoint(NamedTuple):
    place: Array
    heading: float


class Search:
    def __init__(self, place: Array, velocity: Array, building: Grid, half_view: float) -> None:
        self._place, self._velocity, self._half_view = place, velocity, half_view
        self.bounds = np.array([place - REACH, place + REACH])
        self._frame = building.window(*self.bounds)
        self._unsearched = np.ones(self._frame.cells[::STRIDE, ::STRIDE].shape, np.float32)
        self._opaque = np.zeros(self._unsearched.shape, bool)
        self._watched, self._age = self._opaque, 0.0  # what was in view just after the loss
        self.viewpoint: Viewpoint | None = None

    def _sight(self, origins: Array, headings: Array) -> tuple[tuple[Array, Array], Array]:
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
        headings = pose.yaw + 0.9 * self._half_view * np.linspace(-1, 1, 45)
        (rows, columns), visible = self._sight(pose.place[None], headings)
        in_view = np.zeros(self._opaque.shape, np.uint8)
        in_view[rows[visible], columns[visible]] = 1
        # Floor that the camera has not confirmed may lie behind a wall that it cannot measure.
        rates = np.where(part[::STRIDE, ::STRIDE] == CLEAR, 1 / SEEN_IN, 1 / UNSURE_IN)
        rates *= cv2.dilate(in_view, np.ones((3, 3), np.uint8))
        self._age += elapsed
        if self._age < FORESIGHT / 2:
            self._watched = self._watched | (rates > 0)
        radius = round(2 * BODY / (STRIDE * self._frame.resolution))
        for person in (person for person in people if person.unseen < SEEN_IN):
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

    def belief(self, planner: Planner, unseen: float) -> Array:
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

    def has_arrived(self, pose: Pose) -> bool:
        return not self.viewpoint or math.dist(pose.place, self.viewpoint.place) < AT_VIEWPOINT

    def choose(self, planner: Planner, pose: Pose, unseen: float) -> None:
        """The viewpoint that rules out the most for the time that it takes."""
        belief, travel = self.belief(planner, unseen), planner.travel_costs()
        lattice = np.zeros(belief.shape, bool)
        lattice[::SPACING, ::SPACING] = True
        places = planner.coarse_places()[lattice & planner.stopping_places() & (travel < 4 * REACH)]
        places = places[np.hypot(*(places - pose.place).T) > 1.5 * AT_VIEWPOINT]
        # Once there, only what it sees from where it really stands counts.
        held = (
            [pose.place if self.has_arrived(pose) else self.viewpoint.place]
            if self.viewpoint
            else []
        )
        places = np.vstack([*held, pose.place, places])
        cells, visible = self._sight(places, DIRECTIONS)
        unknown = planner.grid.cells[::STRIDE, ::STRIDE] == UNKNOWN
        haze = (unknown + 8 * planner.likely_wall[::STRIDE, ::STRIDE]).astype(np.float32)
        reaches = np.exp(haze[cells].cumsum(2) * np.float32((VIEW[0] - VIEW[1]) / OPEN_FOR))
        along_rays = (belief[cells] * visible * reaches) @ VIEW
        in_view = round(2 * self._half_view / DIRECTIONS[1]) - 1 | 1
        gains = uniform_filter1d(along_rays, in_view, mode="wrap")
        if self.viewpoint:
            gains[0, round(self.viewpoint.heading / DIRECTIONS[1])] *= LOYALTY
        times = self._times(places, travel, pose)
        directions = (gains / times).argmax(1)
        first = np.arange(len(places)), directions
        rates = (gains[first] + NEXT_VIEWS * along_rays.sum(1) / in_view) / times[first]
        rates[0] *= 1 if self.has_arrived(pose) else LOYALTY
        best = rates.argmax()
        direction = directions[best]
        self.viewpoint = Viewpoint(places[best], float(DIRECTIONS[direction]))

    def _times(self, places: Array, travel: Array, pose: Pose) -> Array:
        """(places, directions): to turn towards a place, drive there, and turn to look."""
        offsets = (places - pose.place) @ (1, 1j)
        columns, rows = (self._frame.index(places) // STRIDE).T
        rows, columns = rows.clip(0, len(travel) - 1), columns.clip(0, travel.shape[1] - 1)
        headings = np.where(np.abs(offsets) > BODY, np.angle(offsets), pose.yaw)
        turns = np.abs(np.angle(np.exp(1j * (headings - pose.yaw))))[:, None]
        turns = turns + np.abs(np.angle(np.exp(1j * (DIRECTIONS - headings[:, None]))))
        return travel[rows, columns, None] / PACE + turns / TURN_RATE + GLANCE
