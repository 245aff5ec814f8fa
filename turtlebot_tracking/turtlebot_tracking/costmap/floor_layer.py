"""Where there is floor, and where there is a drop, in a window that moves with the robot."""

import math
from functools import cache

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import (
    BLOCKED,
    CLEAR,
    RESOLUTION,
    SCANNED,
    UNCHECKED,
    UNKNOWN,
    Grid,
)
from turtlebot_tracking.costmap.source import FloorObservation, FloorState, Observation, Ray
from turtlebot_tracking.robot_model import Footprint, RobotModel, footprint_gap

CELLS = 200
RECENTRE_AT = 10  # cells off centre
VOID_AFTER = 3  # readings with no return that close the floor...
VOID_DELAY = 2.0  # ...once it has not been seen for this many seconds
NARROWEST_PIT = 0.24  # m; a narrower gap between seen floor is too small to fall into
SUPPORT_INSET = 0.06  # m inside the outline, where the floor surely carries the robot
SCAN_REACH = 0.6  # m beyond the footprint, in which sensors look for upright things
KNEE_HEIGHT = 0.5  # m; a ray that passes higher up says too little of what stands on the floor


@cache
def _kernel(shape: int, width: float) -> Array:
    return cv2.getStructuringElement(shape, (round(width / RESOLUTION) | 1,) * 2)


class FloorLayer:
    def __init__(self, robot: RobotModel, drop_margin: float) -> None:
        self._robot, self._drop_margin = robot, drop_margin
        inset = np.minimum(SUPPORT_INSET / np.hypot(*robot.outline.T), 0.5)
        self._support = robot.outline * (1 - inset[:, None])
        self._first = np.zeros(2, int)  # the column and row, in the odometry frame, of cell (0, 0)
        self._is_placed = False
        self.seen_at = np.full((CELLS, CELLS), -np.inf)
        self.scanned_at = self.seen_at.copy()  # when nothing upright was seen to stand there
        self._supported = np.zeros((CELLS, CELLS), np.uint8)  # seen, or between seen floor
        self._drop_count = np.zeros((CELLS, CELLS), np.uint8)  # a drop from VOID_AFTER up

    @property
    def corner(self) -> Array:
        return self._first * RESOLUTION

    def _indices(self, places: Array) -> Array:
        return np.floor(places / RESOLUTION).astype(int) - self._first

    def grid(self, seen_since: float, scanned_since: float) -> Grid:
        floor = cv2.morphologyEx(
            self._supported, cv2.MORPH_CLOSE, _kernel(cv2.MORPH_RECT, NARROWEST_PIT)
        )
        # Round, so that how far the robot creeps does not depend on which way it faces.
        seen = (self.seen_at > seen_since).view(np.uint8)
        seen = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, _kernel(cv2.MORPH_ELLIPSE, NARROWEST_PIT))
        if (drops := (self._drop_count >= VOID_AFTER).view(np.uint8)).any():
            drops = cv2.dilate(drops, _kernel(cv2.MORPH_ELLIPSE, 2 * self._drop_margin))
        return Grid(_values(floor, self.scanned_at > scanned_since, seen, drops), self.corner)

    def update(self, time: float, pose: Pose, floor: FloorObservation) -> None:
        layers = self.seen_at, self._supported, self._drop_count
        cells, places = _cells_round(floor.view, pose, self._first)
        _record_floor(*layers, cells, floor.states(places), time)
        cells, places = _cells_round(self._robot.outline, pose, self._first)
        _record_footprint(*layers, cells, places, self._robot.shape, time)
        # No straight edge can pass between the floor under the robot and level floor beyond.
        for run in floor.beyond:
            corners = self._indices(pose.to_world(np.concatenate([run, self._support])))
            cv2.fillConvexPoly(self._supported, cv2.convexHull(corners.astype(np.int32)), 1)

    def scan(self, time: float, observation: Observation) -> None:
        """Look for upright things in the blind zone, above floor that the reading does not show."""
        if heights := [height for height in observation.heights if height <= KNEE_HEIGHT]:
            reach = self._robot.outer_radius + SCAN_REACH
            cells, points = _columns(
                self.seen_at, self._first, observation.pose, reach, time, np.array(heights, float)
            )
            _record_scan(self.scanned_at, cells, observation.rays(points), time)

    def move_to(self, pose: Pose) -> None:
        shift = self._indices(pose.place) - CELLS // 2
        if not self._is_placed:
            self._first, self._is_placed = self._first + shift, True
            # Whoever put the robot down left it room to turn.
            radius = round(self._robot.outer_radius / RESOLUTION)
            cv2.circle(self._supported, (CELLS // 2, CELLS // 2), radius, 1, -1)
        elif max(map(abs, shift)) >= RECENTRE_AT:
            self._shift(shift)

    def _shift(self, shift: Array) -> None:
        moves = shift[::-1].clip(-CELLS, CELLS)
        source = tuple(slice(max(n, 0), CELLS + min(n, 0)) for n in moves)
        target = tuple(slice(max(-n, 0), CELLS - max(n, 0)) for n in moves)
        for layer, blank in (
            (self.seen_at, -np.inf),
            (self.scanned_at, -np.inf),
            (self._supported, 0),
            (self._drop_count, 0),
        ):
            kept = layer[source].copy()
            layer[:] = blank
            layer[target] = kept
        self._first = self._first + shift


@compiled
def _cells_round(corners: Array, pose: Pose, first: Array) -> tuple[Array, Array]:
    """The cells (n, 2) in the box round an area of the base's frame, and their places in it."""
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    left = top = CELLS
    right = bottom = 0
    for ahead, aside in corners:
        column = math.floor((pose.x + cos * ahead - sin * aside) / RESOLUTION) - first[0]
        row = math.floor((pose.y + sin * ahead + cos * aside) / RESOLUTION) - first[1]
        left, right = min(left, max(column, 0)), max(right, min(column + 1, CELLS))
        top, bottom = min(top, max(row, 0)), max(bottom, min(row + 1, CELLS))
    count, i = max(right - left, 0) * max(bottom - top, 0), 0
    cells, places = np.empty((count, 2), np.int16), np.empty((count, 2), np.float32)
    for row in range(top, bottom):
        for column in range(left, right):
            x = (first[0] + column + 0.5) * RESOLUTION - pose.x
            y = (first[1] + row + 0.5) * RESOLUTION - pose.y
            cells[i, 0], cells[i, 1] = row, column
            places[i, 0], places[i, 1] = cos * x + sin * y, cos * y - sin * x
            i += 1
    return cells, places


@compiled
def _record_floor(
    seen_at: Array, supported: Array, drop_count: Array, cells: Array, states: Array, time: float
) -> None:
    for i in range(len(cells)):
        cell = cells[i, 0], cells[i, 1]
        if states[i] == FloorState.LEVEL:
            seen_at[cell], supported[cell], drop_count[cell] = time, 1, 0
        elif states[i] == FloorState.DROP:
            drop_count[cell] = VOID_AFTER
        elif states[i] == FloorState.NO_RETURN and time - seen_at[cell] > VOID_DELAY:
            drop_count[cell] = min(drop_count[cell] + 1, VOID_AFTER)


@compiled
def _record_footprint(
    seen_at: Array,
    supported: Array,
    drop_count: Array,
    cells: Array,
    places: Array,
    footprint: Footprint,
    time: float,
) -> None:
    """Under the rim there may be an edge. But known floor under the flanks is empty."""
    for i in range(len(cells)):
        cell, gap = (cells[i, 0], cells[i, 1]), footprint_gap(footprint, places[i, 0], places[i, 1])
        is_flank = gap < 0 and abs(places[i, 0]) < SUPPORT_INSET
        if gap < -SUPPORT_INSET or (is_flank and supported[cell] and not drop_count[cell]):
            seen_at[cell], supported[cell], drop_count[cell] = time, 1, 0


@compiled
def _columns(
    seen_at: Array, first: Array, pose: Pose, reach: float, time: float, heights: Array
) -> tuple[Array, Array]:
    """The cells within reach that were not seen at `time`, and points over them."""
    square = np.array([(reach, reach), (reach, -reach), (-reach, reach), (-reach, -reach)])
    around, places = _cells_round(square, pose, first)
    most, count = len(around) * len(heights), 0
    cells, points = np.empty((most, 2), np.int16), np.empty((most, 3))
    for i in range(len(around)):
        (row, column), (x, y) = (around[i, 0], around[i, 1]), (places[i, 0], places[i, 1])
        if x * x + y * y < reach**2 and seen_at[row, column] != time:
            for height in heights:
                cells[count, 0], cells[count, 1] = row, column
                points[count, 0], points[count, 1], points[count, 2] = x, y, height
                count += 1
    return cells[:count], points[:count]


@compiled
def _record_scan(scanned_at: Array, cells: Array, rays: Array, time: float) -> None:
    for i in range(len(cells)):
        if rays[i] == Ray.PASSES:
            scanned_at[cells[i, 0], cells[i, 1]] = time


@compiled
def _values(floor: Array, scanned: Array, seen: Array, drops: Array) -> Array:
    cells = np.empty(floor.shape, np.int8)
    for row in range(CELLS):
        for column in range(CELLS):
            value = SCANNED if scanned[row, column] else UNCHECKED
            value = value if floor[row, column] else UNKNOWN
            value = CLEAR if seen[row, column] else value
            cells[row, column] = BLOCKED if drops[row, column] else value
    return cells
