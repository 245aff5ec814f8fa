"""The costmaps so far, joined into a map of the part of the building that has been seen."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import (
    BLOCKED,
    CLEAR,
    GLIMPSED,
    MOVING,
    UNCHECKED,
    UNKNOWN,
    Grid,
)
from turtlebot_tracking.following.controller import BODY, LEGS
from turtlebot_tracking.following.shapes import distances, drawn

REACH = 12.0  # m round the robot; farther back, odometry has drifted by a door's width
RECENTRE_AT = 2.0  # m
OPEN = 0.3  # m across; wider than odometry shifts a wall between two looks
OPEN_FOR = 12  # m of driving; later, odometry may have shifted a wall on to that floor
IDLE_DRIFT = 0.2  # m of driving that do as much harm to odometry as a second does
TOO_NEAR, BLIND_ZONE, PLAIN_SIGHT, WELL_RANGED = 0.45, 0.7, 2.5, 3.8  # m from the robot
WALL_GOES_ON = 0.4  # m into what has not been seen
SHOES = 0.3  # m from somebody who stands
TRAIL_SPACING = 0.15  # m
STAYING = MOVING + 1  # on a way, but it was still there when nobody was near it


def is_fixed(cells: Array) -> Array:
    """What was only glimpsed is often somebody who has walked on since."""
    return cells == BLOCKED


class Company(NamedTuple):
    """The places of the people in view."""

    everyone: Sequence[Array] = ()
    walkers: Sequence[Array] = ()


class BuildingMap:
    """Where the floor has been open, or somebody has walked, there is a way.

    Such floor is known even if the camera has not seen it. A mark there is only passing, and so is
    one that came with somebody, until it is seen to stay without them.
    """

    def __init__(self, half_view: float) -> None:
        self._half_view, self._driven = half_view, 0.0
        self._centre = np.full(2, math.inf)

    def _centre_on(self, place: Array, costmap: Grid) -> None:
        if np.isinf(self._centre).any():
            self.grid = costmap
            # For each cell, the whole metres for which it still counts as a way.
            self._ways = replace(costmap, cells=np.zeros_like(costmap.cells))
        self._centre, corners = place, (place - REACH, place + REACH)
        self.grid, self._ways = self.grid.window(*corners), self._ways.window(*corners)
        self._ways.cells[self._ways.cells == UNKNOWN] = 0

    def update(self, costmap: Grid, pose: Pose, people: Company, driven: float) -> None:
        """`driven` is in metres since the last update."""
        if math.dist(pose.place, self._centre) > RECENTRE_AT:
            self._centre_on(pose.place, costmap)
        metres, self._driven = divmod(self._driven + driven, 1)
        if metres:
            self._ways.cells[self._ways.cells > 0] -= 1
        first = self.grid.index(costmap.place(np.zeros(2))).clip(0)
        rows, columns = costmap.cells.shape
        covered = np.s_[first[1] : first[1] + rows, first[0] : first[0] + columns]
        part, ways = self.grid.cells[covered], self._ways.cells[covered]
        new = costmap.window(self.grid.place(first), self.grid.place(first + part.shape[::-1] - 1))
        self._merge(new, part, ways, pose, people)

    def _merge(self, new: Grid, part: Array, ways: Array, pose: Pose, people: Company) -> None:
        """`part` and `ways` are the map's own cells under `new`."""
        # From afar the foot of a wall passes for floor, and a wall for something that just came.
        near = drawn(new, [pose.place], PLAIN_SIGHT)
        square = np.ones((round(OPEN / new.resolution) | 1,) * 2, np.uint8)
        is_open = cv2.erode(((new.cells == CLEAR) & near).view(np.uint8), square) > 0
        ranged = [at for at in people.walkers if math.dist(at, pose.place) < WELL_RANGED]
        walked = drawn(new, ranged, 0.75 * BODY) | drawn(new, ranged, BODY) & (part < GLIMPSED)
        ways[is_open | walked] = OPEN_FOR
        in_plain_sight = self._in_view(new, pose, BLIND_ZONE, PLAIN_SIGHT)
        is_alone = in_plain_sight & ~drawn(new, people.everyone, 2 * LEGS)
        stays = (part == STAYING) | is_alone & is_fixed(new.cells)
        came = (part < GLIMPSED) & near & (new.cells == MOVING)
        came |= ~is_fixed(part) & (drawn(new, ranged, LEGS) | drawn(new, people.everyone, SHOES))
        was_passing = (part == MOVING) | (part == STAYING)
        # The costmap forgets what is far. And floor that it has only inferred may carry a wall.
        is_news = (new.cells != UNKNOWN) | was_passing
        np.copyto(part, new.cells, where=is_news & ~((new.cells == UNCHECKED) & (part == UNKNOWN)))
        part[part == MOVING] = BLOCKED
        passing = (part >= GLIMPSED) & ((ways > 0) | (came | was_passing) & ~stays)
        part[passing] = np.where(stays[passing], STAYING, MOVING)
        overlooked = self._in_view(new, pose, TOO_NEAR, BLIND_ZONE)  # a wall there would show
        sights = [np.array([pose.place, at]) for at in ranged]
        is_unwalled = (ways > 0) | overlooked | drawn(new, sights, BODY / 2)
        part[(part == UNKNOWN) & is_unwalled] = UNCHECKED

    def _in_view(self, part: Grid, pose: Pose, near: float, far: float) -> Array:
        side = math.tan(0.8 * self._half_view)
        corners = np.outer([near, far, far, near], [1, side])
        corners[2:, 1] *= -1
        mask = np.zeros(part.cells.shape, np.uint8)
        cv2.fillConvexPoly(mask, part.index(pose.to_world(corners)).astype(np.int32), 1)
        return mask.view(bool)

    def with_walls(self, part: Grid, place: Array) -> Grid:
        """A part of a map, with marks where a wall may go on, too near `place` to be seen."""
        last = np.array(part.cells.shape[::-1]) - 1
        known = self.grid.window(part.place(0 * last), part.place(last))
        unseen = (known.cells == UNKNOWN) & drawn(known, [place], BLIND_ZONE)
        if not (unseen := cv2.erode(unseen.view(np.uint8), None) > 0).any():
            return part
        walls = is_fixed(known.cells)
        goes_on = unseen & (distances(known, walls) < WALL_GOES_ON)
        return replace(part, cells=np.where(goes_on, np.int8(MOVING), part.cells))

    def bounds(self) -> Array:
        """The lowest and the highest corner of what is known."""
        places = self.grid.places_of(self.grid.cells != UNKNOWN)
        places = np.vstack([places, self._centre])
        return np.array([places.min(0), places.max(0)])


class Trail:
    """The last few metres that somebody has covered."""

    def __init__(self, length: float) -> None:
        self._places: deque[Array] = deque(maxlen=round(length / TRAIL_SPACING))

    def add(self, place: Array) -> None:
        if not self._places or math.dist(place, self._places[-1]) > TRAIL_SPACING:
            self._places.append(place)

    @property
    def places(self) -> Array:
        return np.array(self._places).reshape(-1, 2)
