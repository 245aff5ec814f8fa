"""The costmaps so far, joined into a map of the part of the building that has been seen."""

import math
from collections import deque

import cv2
import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.costmap.grid import CLEAR, GLIMPSED, MOVING, UNKNOWN, Grid

REACH = 12.0  # m round the robot; farther back, odometry has drifted by a door's width
RECENTRE_AT = 2.0  # m
OPEN = 0.3  # m across; wider than odometry shifts a wall between two looks
TRAIL_SPACING = 0.15  # m


class BuildingMap:
    """What is glimpsed on floor that has been open is marked as moving, for it will move on."""

    def __init__(self, costmap: Grid, place: Array) -> None:
        self._centre, self.grid = place, costmap.window(place - REACH, place + REACH)
        self._open = Grid(np.zeros_like(self.grid.cells), self.grid.corner, self.grid.resolution)

    def update(self, costmap: Grid, place: Array) -> None:
        if math.dist(place, self._centre) > RECENTRE_AT:
            self._centre, corners = place, (place - REACH, place + REACH)
            self.grid, self._open = self.grid.window(*corners), self._open.window(*corners)
        first = self.grid.index(costmap.place(np.zeros(2))).clip(0)
        rows, columns = costmap.cells.shape
        covered = np.s_[first[1] : first[1] + rows, first[0] : first[0] + columns]
        part, was_open = self.grid.cells[covered], self._open.cells[covered]
        new = costmap.window(self.grid.place(first), self.grid.place(first + part.shape[::-1] - 1))
        square = np.ones((round(OPEN / new.resolution) | 1,) * 2, np.uint8)
        was_open[cv2.erode((new.cells == CLEAR).view(np.uint8), square) > 0] = 1
        np.copyto(part, new.cells, where=new.cells != UNKNOWN)
        part[(part == GLIMPSED) & (was_open > 0)] = MOVING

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
