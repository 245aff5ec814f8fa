"""What belongs to the building: marks of the costmap that were seen away from people."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import (
    BLOCKED,
    GLIMPSED,
    MOVING,
    RESOLUTION,
    UNCHECKED,
    UNKNOWN,
    Grid,
)
from turtlebot_tracking.following.controller import BODY, LEGS
from turtlebot_tracking.following.smooth.visibility import AT_WALL, View, is_in_view

CELL = 2 * RESOLUTION
SIZE, WINDOW = 400, 200  # cells that are kept, and that are planned on
SHORTEST_WALL = 1.0  # m across
OCCUPIED, MOST_ODDS = 1.0, 3.0  # log odds
FLOOR, MARKED, OF_PERSON = 1, 2, 4  # flags: floor is known; there is a mark; it came with somebody


class Building(NamedTuple):
    """A square of the map."""

    corner: Array
    resolution: float
    clearance: Array  # m to the nearest wall
    unknown: Array
    opaque: Array  # the cells at walls; people show above and between smaller things
    of_people: Array  # where a mark came with somebody

    def coarser(self) -> "Building":
        halved = (np.ascontiguousarray(layer[::2, ::2]) for layer in self[2:])
        return Building(self.corner - self.resolution / 2, 2 * self.resolution, *halved)


def distances(mask: Array, resolution: float) -> Array:
    """In metres, from each cell to the nearest one in `mask`."""
    cells = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)
    return np.minimum(cells, SIZE) * np.float32(resolution)


class StaticMap:
    def __init__(self) -> None:
        self._first = np.full(2, -SIZE // 2)
        self._odds = np.zeros((SIZE, SIZE), np.float32)
        self._flags = np.zeros((SIZE, SIZE), np.uint8)

    def update(
        self, costmap: Grid, pose: Pose, view: View, people: Array, seen: Array, gain: float
    ) -> None:
        """`people` (n, 2) are all who are known, and `seen` those in view. `gain` is log odds."""
        self._centre_on(pose.place)
        layers = self._odds, self._flags, self._first * CELL
        _merge(*layers, costmap.cells, costmap.corner, costmap.resolution, pose, view, people, gain)
        floor = np.zeros_like(self._flags)
        for place in seen:
            if math.dist(place, pose[:2]) < view.far:  # no wall stands between, or under them
                ends = (np.floor(np.array([pose.place, place]) / CELL) - self._first).astype(int)
                cv2.line(floor, *ends.tolist(), FLOOR)
                cv2.circle(floor, ends[1].tolist(), int(BODY / CELL), FLOOR, -1)
        self._flags |= floor

    def _centre_on(self, place: Array) -> None:
        shift = np.floor(place / CELL).astype(int) - self._first - SIZE // 2
        if max(map(abs, shift)) > SIZE // 16:
            self._odds, self._flags = (_part(a, shift, SIZE) for a in (self._odds, self._flags))
            self._first = self._first + shift

    def around(self, place: Array) -> Building:
        first = 2 * np.floor(place / (2 * CELL)).astype(int) - WINDOW // 2
        odds, flags = (_part(a, first - self._first, WINDOW) for a in (self._odds, self._flags))
        # Floor is seen in patches between a walker's legs, so only a stretch counts as unknown.
        unknown = cv2.morphologyEx((flags & FLOOR) ^ FLOOR, cv2.MORPH_OPEN, None).view(bool)
        clearance = distances(odds >= OCCUPIED, CELL)
        _, parts, boxes, _ = cv2.connectedComponentsWithStats((clearance < AT_WALL).view(np.uint8))
        is_wall = boxes[:, 2:4].max(1) * CELL > SHORTEST_WALL
        return Building(
            first * CELL, CELL, clearance, unknown, is_wall.take(parts), flags >= OF_PERSON
        )


def _part(layer: Array, first: Array, size: int) -> Array:
    (left, top), part = first.tolist(), np.zeros((size, size), layer.dtype)
    kept = layer[max(top, 0) : max(top + size, 0), max(left, 0) : max(left + size, 0)]
    part[max(-top, 0) :, max(-left, 0) :][: kept.shape[0], : kept.shape[1]] = kept
    return part


def with_presumed_walls(
    costmap: Grid, building: Building, pose: Pose, view: View, reach: float
) -> Grid:
    """In the blind zone, a wall or a pillar probably goes on for `reach` into unseen space."""
    near = costmap.window(pose.place - view.floor_from, pose.place + view.floor_from)
    places = near.places_of((near.cells == UNKNOWN) | (near.cells == UNCHECKED))
    cells = tuple(((places - building.corner) // CELL).astype(int).clip(0, WINDOW - 1).T[::-1])
    is_wall = building.unknown[cells] & (building.clearance[cells] < reach)
    is_wall &= np.hypot(*(places - pose.place).T) < view.floor_from
    marked = costmap.cells.copy()
    columns, rows = costmap.index(places[is_wall]).T
    marked.put(rows * marked.shape[1] + columns, GLIMPSED, mode="clip")
    return replace(costmap, cells=marked)


@compiled
def is_near(people: Array, x: float, y: float, reach: float) -> bool:
    for i in range(len(people)):
        if (people[i, 0] - x) ** 2 + (people[i, 1] - y) ** 2 < reach**2:
            return True
    return False


@compiled
def _is_in_sight(
    flags: Array, corner: Array, pose: Pose, view: View, x: float, y: float, near: float, far: float
) -> bool:
    if not is_in_view(pose, view, x, y, near, far):
        return False
    steps = int(math.hypot(x - pose.x, y - pose.y) / CELL * 1.5)
    for step in range(steps - 2):
        column = int((pose.x + (x - pose.x) * step / steps - corner[0]) / CELL)
        row = int((pose.y + (y - pose.y) * step / steps - corner[1]) / CELL)
        if flags[row, column] & MARKED:
            return False
    return True


@compiled
def _merge(
    odds: Array,
    flags: Array,
    corner: Array,
    cells: Array,
    cells_corner: Array,
    resolution: float,
    pose: Pose,
    view: View,
    people: Array,
    gain: float,
) -> None:
    """A mark that came with somebody counts only once it is seen without them."""
    eye = flags, corner, pose, view
    left = round((cells_corner[0] - corner[0]) / resolution)
    top = round((cells_corner[1] - corner[1]) / resolution)
    for row in range(max((top + 1) // 2, 0), min((top + cells.shape[0]) // 2, SIZE)):
        for column in range(max((left + 1) // 2, 0), min((left + cells.shape[1]) // 2, SIZE)):
            i, j = 2 * row - top, 2 * column - left
            value = max(cells[i, j], cells[i, j + 1], cells[i + 1, j], cells[i + 1, j + 1])
            x = corner[0] + (column + 0.5) * CELL
            y = corner[1] + (row + 0.5) * CELL
            flag = flags[row, column]
            if value >= GLIMPSED:
                flag |= MARKED
                # A toe may stick out farther than that, but it does not continue a wall.
                is_joined = (
                    odds[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].max()
                    >= OCCUPIED
                )
                if value == MOVING or is_near(people, x, y, LEGS if is_joined else LEGS + BODY):
                    if odds[row, column] <= OCCUPIED and is_near(people, x, y, BODY):
                        odds[row, column] = 0
                    if odds[row, column] < OCCUPIED:
                        flag |= OF_PERSON
                elif not flag & OF_PERSON or _is_in_sight(*eye, x, y, view.floor_from, view.far):
                    most = MOST_ODDS if value == BLOCKED else max(OCCUPIED, odds[row, column])
                    odds[row, column] = min(odds[row, column] + gain, most)
            else:
                if flag & MARKED:  # a ray has passed through it
                    odds[row, column], flag = 0, flag & FLOOR
                if is_seen := value != UNKNOWN and value != UNCHECKED:
                    odds[row, column] = max(odds[row, column] - gain, 0)
                # A wall would show just beyond the least range, though the floor does not.
                is_near_robot = abs(x - pose.x) + abs(y - pose.y) < 2 * view.floor_from
                if is_seen or (
                    is_near_robot and _is_in_sight(*eye, x, y, view.near, view.floor_from)
                ):
                    flag |= FLOOR
            flags[row, column] = flag
