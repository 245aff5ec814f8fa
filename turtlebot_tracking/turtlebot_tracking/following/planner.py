"""The way to a place on the map: clear of obstacles and of those who stand, over known floor."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.costmap.grid import GLIMPSED, UNKNOWN, Grid
from turtlebot_tracking.following.building_map import BLIND_ZONE, STAYING, WALL_GOES_ON, is_fixed
from turtlebot_tracking.following.controller import BODY, LEAST_GAP, LEGS
from turtlebot_tracking.following.shapes import distances, drawn
from turtlebot_tracking.following.ways import Ways

STRIDE = 2  # cells of the map to one of the coarser cells on which ways are found
STRIDE_AHEAD = 2  # of those
COMFORT = 0.26  # m of room that is kept beside the base where there is a choice
WALL, LIKELY_TO_GO_ON = 1.2, 2.0  # m of a straight row of marks, and m beyond its ends
CORNER_PROBES = np.array([0.45j, -0.45j])  # m along and beside a wall, from its end
NEAR = 2.4  # m; somebody who stands farther away may have gone before it matters
# Costs of a metre, on top of 1 for roomy floor.
UNSEEN_COST, WALL_COST, TIGHT_COST, CROWDED_COST = 3.5, 10.0, 4.0, 2.0
STAYING_COST, CLOSED_COST = 30.0, 300.0
# Most who close a way soon move on, so a long detour is worth it only after a long wait.
WAITS, WAITING_COSTS = (2.0, 10.0), (1.5, 20.0)  # s, and the cost of a metre then


class Route(NamedTuple):
    """A navigation function: from each place, how far it is to the goal, and which way."""

    field: Grid  # four layers: the cost to go, the cost of a metre, and the way's x and y
    cost: float  # from the robot
    obstacle: Array | None = None  # the first that closes the way
    is_shut: bool = False  # by something that will not move on


class Scene(NamedTuple):
    """What explains the marks on the map, and who needs room."""

    robot: Array
    walking: Sequence[Array]  # places whose marks will move on
    standing: Sequence[Array]
    personal_space: float
    waited: float = 0.0  # s for somebody to move on; the longer, the more a detour is worth


def _onwards(slopes: Array) -> Array:
    """From each cell, the offset after a few strides downhill, which is steadier than one."""
    strides = STRIDE_AHEAD * slopes / (np.linalg.norm(slopes, axis=2, keepdims=True) + 1e-6)
    cells = np.moveaxis(np.indices(slopes.shape[:2], np.float32)[::-1], 0, 2)
    offsets = strides
    for _ in range(2):
        columns, rows = np.moveaxis(cells + offsets, 2, 0).copy()
        offsets = offsets + cv2.remap(strides, columns, rows, cv2.INTER_LINEAR)
    return offsets


class Planner:
    """For one part of the map, from where the robot is. `width` is the least room it needs."""

    def __init__(self, part: Grid, scene: Scene, width: float, stride: int = STRIDE) -> None:
        self.width, self._scene, self._part = width, scene, part
        self._coarse = np.s_[stride // 2 :: stride, stride // 2 :: stride]
        corner = part.corner + part.resolution / 2 * (1 - stride % 2)
        self.grid = Grid(part.cells[self._coarse], corner, stride * part.resolution)
        # Legs reach farther than a body, but must not explain away the door's frame beside them.
        fixed = is_fixed(part.cells) & ~drawn(part, [*scene.walking, *scene.standing], BODY)
        self._passing = (part.cells >= GLIMPSED) & ~fixed & ~drawn(part, scene.walking, LEGS)
        self._marks = fixed | self._passing
        self.room = distances(part, fixed)[self._coarse]  # from what will stay
        unknown = self.grid.cells == UNKNOWN
        self.likely_wall = unknown & ((self.room < WALL_GOES_ON) | self._in_line_with_walls())
        # Floor is seen in patches between a walker's legs; only a stretch of unseen floor counts.
        self.unseen = cv2.erode(unknown.view(np.uint8), np.ones((3, 3), np.uint8)) > 0

    def _in_line_with_walls(self) -> Array:
        cells = 1 / self.grid.resolution
        walls, least = (self.room < 0.5 / cells).view(np.uint8), round(WALL * cells)
        found = cv2.HoughLinesP(walls, 1, math.radians(3), least, None, least, 1)
        ends = self.grid.place(np.reshape([] if found is None else found, (-1, 2, 2))) @ (1, 1j)
        along = np.exp(1j * np.angle(ends - ends[:, ::-1]))
        # A wall that ends at a corner does not go on across the corridor behind it.
        aside = ends[..., None] + along[..., None] * CORNER_PROBES
        is_corner = (self.room.flat[self.cells(aside)] < 0.1).any(-1)
        longer = ends + LIKELY_TO_GO_ON * along * ~is_corner
        return drawn(self.grid, np.stack([longer.real, longer.imag], -1), WALL_GOES_ON / 2)

    @cached_property
    def places(self) -> Array:
        """(rows, columns, 2)."""
        rows, columns = np.indices(self.room.shape)
        return self.grid.place(np.dstack([columns, rows]))

    @cached_property
    def points(self) -> Array:
        """The places as complex numbers."""
        return self.places @ np.array([1, 1j])

    def cells(self, points: Array) -> Array:
        """Indices into the flattened grid, on the rim for a point outside."""
        indices = self.grid.index(np.stack([points.real, points.imag], -1))
        return np.ravel_multi_index((indices[..., 1], indices[..., 0]), self.room.shape, "clip")

    def cell(self, place: Array) -> tuple[int, int]:
        """Row and column."""
        return divmod(int(self.cells(place @ (1, 1j))), self.room.shape[1])

    @cached_property
    def _gaps_to_people(self) -> Array:
        here = self._scene.robot
        near = [place for place in self._scene.standing if math.dist(place, here) < NEAR]
        return distances(self.grid, drawn(self.grid, near, 0)) - BODY - self.width

    @cached_property
    def room_now(self) -> Array:
        """Also from what was taken for passing, but has stayed with nobody near it."""
        staying = distances(self._part, self._marks & (self._part.cells == STAYING))
        return np.minimum(self.room, staying[self._coarse])

    @cached_property
    def _present_room(self) -> Array:
        """Of passing marks it counts those that stay, or that are too near to be seen again."""
        too_near = drawn(self._part, [self._scene.robot], BLIND_ZONE)
        room = distances(self._part, self._marks & too_near)[self._coarse]
        room = np.minimum(room, self.room_now)
        return np.minimum(room, self._gaps_to_people + self.width - LEAST_GAP / 2)

    def _tightness(self, room: Array) -> Array:
        return ((self.width + COMFORT - room) / COMFORT).clip(0, 1) ** 2

    @cached_property
    def _costs(self) -> Array:
        scene, room = self._scene, self._present_room
        crowding = (1 - self._gaps_to_people / scene.personal_space).clip(self._tightness(room), 1)
        costs = 1 + UNSEEN_COST * self.unseen + WALL_COST * self.likely_wall
        costs += np.maximum(TIGHT_COST * self._tightness(self.room_now), CROWDED_COST * crowding)
        costs += np.interp(scene.waited, WAITS, WAITING_COSTS) * (room < self.width)
        costs += STAYING_COST * (1 - self.room_now / self.width).clip(0)
        return costs + CLOSED_COST * (1 - self.room / self.width).clip(0)

    def ways(self, start: Array) -> Ways:
        """Costs are in metres of roomy floor."""
        return Ways(self._costs, self.cell(start), self.grid.resolution)

    def best_stop(self, extra_costs: Array) -> Array:
        """Known floor with room, at the least cost of travel and `extra_costs`; here if none."""
        fits = (self.grid.cells != UNKNOWN) & (self._present_room > self.width + COMFORT / 4)
        costs = np.where(fits, self.ways(self._scene.robot).costs + extra_costs, np.inf)
        best = self.places.reshape(-1, 2)[costs.argmin()]
        return best if np.isfinite(costs.min()) else self._scene.robot

    def route(self, goal: Array) -> Route:
        ways = self.ways(goal)
        # Steps between cells go in eight directions only, which would bend a straight way.
        sides = np.abs(self.places - self.places[self.cell(goal)])
        stepped = sides.max(2) + (math.sqrt(2) - 1) * sides.min(2)
        to_go = (ways.costs - stepped + np.linalg.norm(self.places - goal, axis=2)).astype("f4")
        slopes = [-cv2.Sobel(to_go, -1, *axis, ksize=3) for axis in ((1, 0), (0, 1))]
        layers = np.dstack([to_go, self._costs, _onwards(np.dstack(slopes))]).astype("f4")
        field = Grid(layers, self.grid.corner, self.grid.resolution)
        return Route(field, ways.costs[self.cell(self._scene.robot)], *self._closure(ways, goal))

    def _closure(self, ways: Ways, goal: Array) -> tuple[Array | None, bool]:
        """The first thing that closes the way from the robot, and whether the way is shut."""
        way = ways.back_from(self.cells(self._scene.robot[None] @ (1, 1j)))[:, 0]
        places, room = self.places.reshape(-1, 2)[way], self._present_room.flat[way]
        closed = room < min(self.width, room[0]) - 0.75 * self.grid.resolution
        closed &= np.hypot(*(places - goal).T) > LEGS
        if not closed.any():
            return None, False
        is_shut = bool((closed & (self.room.flat[way] < self.width)).any())
        # It is what may go that is worth watching, and not the door's frame beside it.
        marks = self._part.places_of(self._marks if is_shut else self._passing)
        things = np.vstack([marks, *self._scene.standing])
        return things[np.hypot(*(things - places[closed.argmax()]).T).argmin()], is_shut
