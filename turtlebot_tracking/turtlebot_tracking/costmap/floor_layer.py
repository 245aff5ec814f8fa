"""Where there is floor, and where there is a drop, in a window that moves with the robot."""

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import BLOCKED, CLEAR, RESOLUTION, UNCHECKED, UNKNOWN, Grid
from turtlebot_tracking.costmap.source import FloorObservation, FloorState
from turtlebot_tracking.robot_model import RobotModel

CELLS = 200
RECENTRE_AT = 10  # cells off centre
VOID_AFTER = 3  # looks with no return that close the floor...
VOID_DELAY = 2.0  # ...once it has not been seen for this many seconds
EDGE_MARGIN = 0.12  # m kept from a drop, on top of the guard's margin
SLIVER = 0.24  # m; a narrower gap between seen floor is too small to fall into
SUPPORT_INSET = 0.06  # m inside the outline, where the floor surely carries the robot


def _disc(diameter: float) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(diameter / RESOLUTION) | 1,) * 2)


class FloorLayer:
    def __init__(self, robot: RobotModel, pose: Pose) -> None:
        self._robot = robot
        inset = np.minimum(SUPPORT_INSET / np.hypot(*robot.outline.T), 0.5)
        self._support = robot.outline * (1 - inset[:, None])
        self._first = np.floor(pose.place / RESOLUTION).astype(int) - CELLS // 2
        self._seen_at = np.full((CELLS, CELLS), -np.inf)
        self._supported = np.zeros((CELLS, CELLS), np.uint8)  # seen, or between seen floor
        self._doubt = np.zeros((CELLS, CELLS), np.uint8)  # a drop from VOID_AFTER up
        # Whoever put the robot down left it room to turn.
        centre, radius = self._indices(pose.place).tolist(), robot.outer_radius / RESOLUTION
        cv2.circle(self._supported, centre, round(radius), 1, -1)

    def _indices(self, places: Array) -> Array:
        return np.floor(places / RESOLUTION).astype(int) - self._first

    def grid(self, since: float) -> Grid:
        """Floor that was last seen before `since` is unchecked."""
        cells = np.full((CELLS, CELLS), UNKNOWN, np.int8)
        square = np.ones((round(SLIVER / RESOLUTION) | 1,) * 2, np.uint8)
        # Round, so that how far the robot creeps does not depend on which way it faces.
        layers = (
            (self._supported > 0, square, UNCHECKED),
            (self._seen_at > since, _disc(SLIVER), CLEAR),
        )
        for known, sliver, value in layers:
            cells[cv2.morphologyEx(known.view(np.uint8), cv2.MORPH_CLOSE, sliver) > 0] = value
        if (drops := self._doubt >= VOID_AFTER).any():
            cells[cv2.dilate(drops.view(np.uint8), _disc(2 * EDGE_MARGIN)) > 0] = BLOCKED
        return Grid(cells, self._first * RESOLUTION)

    def update(self, time: float, pose: Pose, floor: FloorObservation) -> None:
        self._centre_on(pose)
        window, places = self._cells_in(floor.view, pose)
        states = floor.states(places.reshape(-1, 2)).reshape(places.shape[:2])
        unread = (states == FloorState.NO_RETURN) & (time - self._seen_at[window] > VOID_DELAY)
        doubt = self._doubt[window] + unread + np.uint8(VOID_AFTER) * (states == FloorState.DROP)
        self._doubt[window] = np.minimum(doubt, VOID_AFTER)
        self._confirm(time, window, states == FloorState.LEVEL)
        window, places = self._cells_in(self._robot.outline, pose)
        gaps = self._robot.gaps(places @ np.array([1, 1j]))
        # Under the rim there may be an edge. But known floor under the flanks is empty.
        flanks = (gaps < 0) & (np.abs(places[..., 0]) < SUPPORT_INSET) & (self._doubt[window] == 0)
        self._confirm(
            time, window, (gaps < -SUPPORT_INSET) | flanks & (self._supported[window] > 0)
        )
        # No straight edge can pass between the floor under the robot and level floor beyond.
        for run in floor.beyond:
            corners = self._indices(pose.to_world(np.vstack([run, self._support])))
            cv2.fillConvexPoly(self._supported, cv2.convexHull(corners.astype(np.int32)), 1)

    def _confirm(self, time: float, window: tuple[slice, slice], level: Array) -> None:
        self._seen_at[window][level] = time
        self._supported[window][level] = 1
        self._doubt[window][level] = 0

    def _cells_in(self, corners: Array, pose: Pose) -> tuple[tuple[slice, slice], Array]:
        """The window round an area, and its places (rows, columns, 2) in the base's frame."""
        indices = self._indices(pose.to_world(corners))
        (left, top), (right, bottom) = np.clip([indices.min(0), indices.max(0) + 1], 0, CELLS)
        x, y = (self._first + 0.5) * RESOLUTION - pose.place
        places = (x + RESOLUTION * np.arange(left, right)) + 1j * (
            y + RESOLUTION * np.arange(top, bottom)[:, None]
        )
        local = (places * np.exp(-1j * pose.yaw)).astype(np.complex64)
        return np.s_[top:bottom, left:right], local[..., None].view(np.float32)

    def _centre_on(self, pose: Pose) -> None:
        shift = self._indices(pose.place) - CELLS // 2
        if np.abs(shift).max() < RECENTRE_AT:
            return
        moves = shift[::-1].clip(-CELLS, CELLS)
        source = tuple(slice(max(n, 0), CELLS + min(n, 0)) for n in moves)
        target = tuple(slice(max(-n, 0), CELLS - max(n, 0)) for n in moves)
        for layer, blank in ((self._seen_at, -np.inf), (self._supported, 0), (self._doubt, 0)):
            kept = layer[source].copy()
            layer[:] = blank
            layer[target] = kept
        self._first = self._first + shift
