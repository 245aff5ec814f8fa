"""The way to a place: clear of obstacles and people, over known floor or the target's trail."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from tracking_util.arrays import Array
from turtlebot_tracking.costmap.grid import BLOCKED, GLIMPSED, MOVING, UNKNOWN, Grid
from turtlebot_tracking.following.controller import BODY

STRIDE = 2  # cells of the map to one of the coarser cells on which ways are found
COMFORT = 0.22  # m of room that is kept beside the base where there is a choice
LEGS = 0.45  # m round a person in which obstacles are their own legs
NEAR = 1.0  # m within which it steers round passing marks too, unless they are on the trail
BLIND_ZONE = 0.8  # m
WALL_GOES_ON = 0.45  # m into what has not been seen
STRAY = 0.6  # m; two sightings that are farther apart say nothing about the floor between
# Costs of a metre, on top of 1 for roomy floor.
UNSEEN_COST, TIGHT_COST, WAITING_COST, CLOSED_COST = 2.0, 4.0, 2.0, 300.0
TURN_COST = 0.6  # for each squared radian between the heading and a place nearby


class Route(NamedTuple):
    aim: Array  # the farthest place on the way that can be driven to in a straight line
    length: float
    direct: bool
    free: float = math.inf  # m that can be driven, if there is no way through
    is_shut: bool = False  # by something that will not move on


class Scene(NamedTuple):
    """What explains the marks on the map, and who needs room."""

    robot: Array
    heading: float
    trail: Array  # (n, 2): where the target walked
    walkers: Sequence[Array]  # places whose marks will move on
    lanes: Sequence[Array]  # each (2, 2): where somebody is, and will be soon
    personal_space: float
    waited: float = 0.0  # s for somebody to move on; the longer, the more a detour is worth


def _along(start: Array, end: Array, values: Array) -> Array:
    """The values on the line between two cells, each given as column and row."""
    columns, rows = np.rint(np.linspace(start, end, np.abs(end - start).max() + 1)).astype(int).T
    return values[rows, columns]


class Planner:
    """For one part of the map, from where the robot is. `width` is the least room it needs."""

    def __init__(self, part: Grid, scene: Scene, width: float) -> None:
        self.grid, self.width, self._scene = part, width, scene
        steps = np.stack([scene.trail[:-1], scene.trail[1:]], 1)
        steps = steps[np.linalg.norm(steps[:, 1] - steps[:, 0], axis=1) < STRAY]
        self.walked = self.drawn(steps, BODY)
        marks = (part.cells >= GLIMPSED) & ~self.drawn(scene.walkers, LEGS)
        # What was only glimpsed where somebody walked was most likely that person.
        passing = (part.cells == MOVING) | (part.cells < BLOCKED) & self.walked
        passing |= self.drawn([lane[0] for lane in scene.lanes], LEGS)
        near = self.drawn([scene.robot], NEAR) & (~self.walked | (scene.waited > 0))
        self.room = self.distances(marks & ~passing)  # from what will stay
        present = self.distances(marks & (~passing | near | (part.cells == BLOCKED)))
        self._comfort = np.minimum(present, width + COMFORT)
        if scene.lanes:
            gaps = self.distances(self.drawn(scene.lanes, 0)) - BODY - scene.personal_space
            self._comfort = np.minimum(self._comfort, np.maximum(gaps + COMFORT, width + 0.02))
        unseen = (part.cells == UNKNOWN) & ~self.walked & ~self.drawn([scene.robot], BLIND_ZONE)
        self.likely_wall = unseen & (self.room < WALL_GOES_ON)
        # Floor is seen in patches between a walker's legs; only a stretch of unseen floor counts.
        self._unseen = cv2.erode(unseen.view(np.uint8), np.ones((5, 5), np.uint8)) > 0

    def drawn(self, shapes: Iterable[Array], radius: float) -> Array:
        """A mask of the cells within `radius` of any of the places or lines."""
        mask = np.zeros(self.grid.cells.shape, np.uint8)
        lines = [self.grid.index(np.vstack([shape, shape])).astype(np.int32) for shape in shapes]
        cv2.polylines(mask, lines, False, 1, max(round(2 * radius / self.grid.resolution), 1))
        return mask.view(bool)

    def distances(self, mask: Array) -> Array:
        """In metres, from each cell to the nearest one in `mask`."""
        cells = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)
        return np.minimum(cells, 1e3) * self.grid.resolution

    def cell(self, place: Array) -> Array:
        """Column and row, on the rim for a place outside."""
        return self.grid.index(place).clip(0, np.array(self.room.shape[::-1]) - 1)

    def coarse(self, place: Array) -> tuple[int, int]:
        """Row and column among the coarser cells."""
        column, row = self.cell(place) // STRIDE
        return int(row), int(column)

    def coarse_places(self) -> Array:
        """(rows, columns, 2)."""
        rows, columns = np.indices(self.room[::STRIDE, ::STRIDE].shape)
        return self.grid.place(STRIDE * np.dstack([columns, rows]))

    def _search(self) -> MCP_Geometric:
        comfort, room, unseen, wall = (
            layer[::STRIDE, ::STRIDE]
            for layer in (self._comfort, self.room, self._unseen, self.likely_wall)
        )
        waiting = WAITING_COST * (1 + self._scene.waited)
        tightness = (self.width + COMFORT - comfort) / COMFORT
        costs = (
            1 + UNSEEN_COST * unseen * (1 + 4 * wall) + TIGHT_COST * np.minimum(tightness, 1) ** 2
        )
        costs += (waiting * (comfort < self.width) + CLOSED_COST * (room < self.width)) * tightness
        # Turning takes time. Counting it also keeps the robot from dithering between two ways.
        offsets = (self.coarse_places() - self._scene.robot) @ (1, 1j)
        turns = np.abs(np.angle(offsets * np.exp(-1j * self._scene.heading)))
        return MCP_Geometric(costs + TURN_COST * turns**2 * (np.abs(offsets) < BLIND_ZONE))

    def travel_costs(self) -> Array:
        """From the robot to each coarse cell, in metres of roomy floor."""
        costs = self._search().find_costs([self.coarse(self._scene.robot)])[0]
        return costs * STRIDE * self.grid.resolution

    def stopping_places(self) -> Array:
        """The coarse cells with known floor and room for the base."""
        known = (self.grid.cells != UNKNOWN) | self.walked
        return (known & (self.room > self.width + self.grid.resolution))[::STRIDE, ::STRIDE]

    def best_stop(self, extra_costs: Array) -> Array:
        """The stopping place with the least cost of travel and `extra_costs`; here if none."""
        costs = np.where(self.stopping_places(), self.travel_costs() + extra_costs, np.inf)
        best = self.coarse_places().reshape(-1, 2)[costs.argmin()]
        return best if np.isfinite(costs.min()) else self._scene.robot

    def route(self, goal: Array) -> Route:
        start, comfort = self._scene.robot, self._comfort
        first, last, distance = self.cell(start), self.cell(goal), math.dist(start, goal)
        line = _along(first, last, comfort)
        if (
            line.min() + 0.01 >= line[0] >= self.width
            and not _along(first, last, self._unseen).any()
        ):
            return Route(goal, distance, direct=True)
        search = self._search()
        search.find_costs([self.coarse(start)], [self.coarse(goal)])
        way = STRIDE * np.array(search.traceback(self.coarse(goal)))[:, ::-1]
        way[0] = first
        room, places = comfort[way[:, 1], way[:, 0]], self.grid.place(way)
        closed = room < min(self.width, room[0]) - self.grid.resolution
        is_shut = bool((closed & (self.room[way[:, 1], way[:, 0]] < self.width)).any())
        free = math.dist(start, places[closed.argmax() - 1]) if closed.any() else math.inf
        aim = self._farthest_straight(way, room)
        if aim == len(way) - 1:
            return Route(goal, distance, True, free, is_shut)
        rest = np.hypot(*np.diff(np.vstack([places[aim:], goal]), axis=0).T).sum()
        return Route(places[aim], math.dist(start, places[aim]) + float(rest), False, free, is_shut)

    def _farthest_straight(self, way: Array, room: Array) -> int:
        aim, narrowest = min(3, len(way) - 1), np.minimum.accumulate(room)
        for index in [*range(aim, len(way), 2), len(way) - 1]:
            line = _along(way[0], way[index], self._comfort)
            # Leaving a tight spot, the room must grow as fast as it does on the planned way.
            planned = np.interp(np.linspace(0, index, len(line)), range(len(way)), room)
            if (line < np.maximum(narrowest[index] - 0.02, planned - 0.08)).any():
                break
            aim = index
        return aim
