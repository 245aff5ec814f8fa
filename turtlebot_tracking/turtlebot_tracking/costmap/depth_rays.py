"""What one depth image says about obstacles, free space and the floor."""

import math
from dataclasses import replace

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.source import (
    SELF_MARGIN,
    FloorObservation,
    FloorState,
    Observation,
    Ray,
)
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import DepthView
from turtlebot_tracking.sensing.floor import REACH

COLUMNS, ROWS = 160, 160  # at least; a larger image is thinned
LOWEST = 0.04  # m; the base rolls over less
HEADROOM = 0.06  # m
DEEPEST = 0.07  # m below the floor; more is a drop
TILT_ERROR = 0.006  # rad
# At a flatter angle a glossy floor is a mirror: it gives no depth, or depth below itself.
GRAZING = math.radians(13)
HOLE = math.radians(9)  # a narrower stripe without depth is a shadow or one of the robot's poles
WIDEST_OCCLUDER = math.radians(20)  # that floor on both sides can vouch for
LEVEL_STRETCH = 0.15  # m of floor in a column; the foot of a wall gives less
COVERED = 0.8  # m of the nearest floor that a part of the robot may hide
BORDER = 0.025  # of slope at the sides; a pose error could move a thing that far out of view
SPECKLE = 0.001  # of the image; a smaller patch that touches nothing at its depth is noise
SAME_SURFACE = 0.05  # relative difference in depth between neighbours
NONE = np.float32(1e3)  # m; stands for no reading, so that the nearest reading wins


class DepthRays:
    def __init__(self, full: DepthView, robot: RobotModel) -> None:
        self._robot = robot
        rows, columns = full.depth.shape
        down, across = max(1, rows // ROWS), max(1, columns // COLUMNS)
        size = columns // across, rows // down
        filled = np.fmin(full.depth, NONE)
        # Along a row the floor's depth hardly changes, so the nearest of several columns keeps a
        # thin pole and invents nothing.
        thinned = _nearest(filled, 1, across, size)
        self._view = view = replace(full, depth=_despeckled(thinned))
        self._points = view.points(slice(None), slice(None))
        self._own = np.zeros(thinned.shape, bool)
        close = self._points[..., 0] < robot.outer_radius + SELF_MARGIN
        self._own[close] = robot.gaps(self._points[close, :2] @ np.array([1, 1j])) < SELF_MARGIN
        self._points[self._own] = view.depth[self._own] = np.nan
        self._around = _nearest(filled, 2 * down + 1, 2 * across + 1, size)
        self._unread = np.isnan(view.depth)
        self._ranges = np.hypot(*np.moveaxis(self._points[..., :2] - view.origin[:2], -1, 0))
        self._level = _is_level(self._points[..., 2], view.depth)
        self._floor_seen_to = np.where(self._level, view.depth, 0).max(0)  # in each column
        self._per_radian = view.intrinsics.fx * size[0]
        lowest_ray = view.tilt.pitch + math.atan(view.field[3])
        by_range = math.sqrt(max(view.camera.depth_near**2 - view.camera.height**2, 0))
        self._blind_zone = max(view.camera.height / math.tan(lowest_ray), by_range)

    def observation(self, pose: Pose) -> Observation:
        view, points = self._view, self._points
        top = max(self._robot.height, view.camera.height) + HEADROOM
        heights, ranges = points[..., 2], self._ranges
        hit = (heights > LOWEST + TILT_ERROR * ranges) & (heights < top) & (ranges < REACH)
        side = min(float(self._spread(np.array(REACH))), REACH)
        fan = view.origin[:2] + np.array([[0, -0.5], [0, 0.5], [REACH, side], [REACH, -side]])
        floor = FloorObservation(self._floor_states, fan, self._floor_beyond(), self._blind_zone)
        obstruction = "there is no depth straight ahead: something may be close" * self._is_blind()
        return Observation(pose, points[hit], self._rays, floor, obstruction)

    def _project(self, points: Array, border: float) -> tuple[Array, tuple[Array, Array], Array]:
        """Whether each point is in view, its row and column, and its own depth."""
        right, down, own = self._view.sight(points)
        left_end, right_end, top, bottom = self._view.field
        in_view = (right > left_end + border) & (right < right_end - border) & (own > 0.1)
        in_view &= (down > top + 0.01) & (down < bottom - 0.01)
        columns, rows = self._view.intrinsics.pixels(
            right * in_view, down * in_view, self._unread.shape
        )
        return in_view, (rows.astype(int), columns.astype(int)), own

    def _rays(self, points: Array) -> Array:
        camera = self._view.camera
        in_view, pixels, own = self._project(points, BORDER)
        read = self._around[pixels]
        # Three times a Kinect's noise (Nguyen et al. 2012), and a cell.
        passes = in_view & (read > own + 0.045 + 0.006 * own**2)
        # No reading means free space only if free space would give none, a thing here would give
        # one, and nothing too near to measure covers this column.
        misses_floor = own * camera.height > 0.9 * camera.depth_far * (camera.height - points[:, 2])
        measurable = (own > camera.depth_near + 0.1) & (own < 0.9 * camera.depth_far)
        uncovered = self._floor_seen_to[pixels[1]] > own
        kinds = [passes & (read < NONE), passes & misses_floor & measurable & uncovered]
        return np.select(kinds, [Ray.PASSES, Ray.NO_RETURN], Ray.NOTHING)

    def _floor_states(self, places: Array) -> Array:
        view, states = self._view, np.zeros(len(places), np.int8)
        ahead, left = (places - view.origin[:2]).T
        ranges = np.sqrt(ahead**2 + left**2)
        within = np.flatnonzero((ranges < REACH) & (np.abs(left) < self._spread(ahead)))
        on_floor = np.zeros((len(within), 3), np.float32)
        on_floor[:, :2] = places[within]
        in_view, pixels, own = self._project(on_floor, 0.01)
        steep = max(view.camera.height / math.tan(GRAZING), self._blind_zone + 0.4)
        # No depth from the image's bottom up is a part of the robot, or something too near.
        above_reading = np.maximum.accumulate(~self._unread[::-1], 0)[::-1]
        void = self._wide(self._unread & above_reading & ~self._own, HOLE)
        shown = np.int8(FloorState.NO_RETURN) * void
        shown[self._points[..., 2] < -DEEPEST - TILT_ERROR * view.depth] = FloorState.DROP
        shown[self._level] = FloorState.LEVEL
        found = shown[pixels]
        judged = (found == FloorState.LEVEL) | (ranges[within] < steep) & (
            own < view.camera.depth_far
        )
        states[within] = found * (in_view & judged)
        return states

    def _spread(self, ahead: Array) -> Array:
        """How far to the side the floor can be in view."""
        view = self._view
        return 1.1 * max(-view.field[0], view.field[1]) * (ahead + view.camera.height / 2)

    def _floor_beyond(self) -> list[Array]:
        """Runs of columns in which the first thing seen is a stretch of level floor."""
        columns = np.arange(self._unread.shape[1])
        first = len(self._unread) - 1 - (~self._unread[::-1]).argmax(0), columns
        stretch = self._floor_seen_to - self._view.depth[first]
        near = self._ranges[first] < self._blind_zone + COVERED
        level = self._level[first] & (stretch > LEVEL_STRETCH) & near
        sunken = ~self._level[first] & (self._points[..., 2][first] < 0)
        found = np.flatnonzero(level)
        apart = np.diff(found) > WIDEST_OCCLUDER * self._per_radian
        apart |= np.diff(np.cumsum(sunken)[found]) > 0
        runs = np.split(self._points[first][found, :2], np.flatnonzero(apart) + 1)
        return [run for run in runs if len(run) > 2]

    def _is_blind(self) -> bool:
        """Something nearer than the camera measures shows only as a wide stripe with no depth."""
        view, (rows, columns) = self._view, self._unread.shape
        right, down = view.intrinsics.slopes(
            np.arange(columns) + 0.5, np.arange(rows) + 0.5, (rows, columns)
        )
        descent = -view.rays(np.zeros(rows), down)[:, 2] / view.camera.height
        on_floor = (descent * REACH > 1) & (descent * view.camera.depth_near < 1)
        on_floor &= (down > view.field[2]) & (down < view.field[3])
        beside = np.abs(view.origin[1] - right * view.camera.depth_near)
        ahead = (
            (beside < self._robot.half_width) & (right > view.field[0]) & (right < view.field[1])
        )
        unread = (self._unread & ~self._own)[on_floor].sum(0) > 0.9 * on_floor.sum()
        return bool(self._wide((unread & ahead)[None], HOLE).any())

    def _wide(self, mask: Array, angle: float) -> Array:
        """The parts of `mask` that are at least that wide."""
        kernel = np.ones((1, round(angle * self._per_radian) | 1), np.uint8)
        return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, kernel, borderValue=0) > 0


def _nearest(depth: Array, rows: int, columns: int, size: tuple[int, int]) -> Array:
    """The least depth in a window round each pixel of a smaller image."""
    for window, smaller in (((rows, 1), (depth.shape[1], size[1])), ((1, columns), size)):
        least = cv2.erode(depth, np.ones(window, np.uint8)) if max(window) > 1 else depth
        depth = cv2.resize(least, smaller, interpolation=cv2.INTER_NEAREST_EXACT)
    return depth


def _despeckled(depth: Array) -> Array:
    """With NaN for no reading. A small thing on the floor stays, since it touches the floor."""
    steps = (1000 * np.log(depth)).astype(np.int16)
    gone = int(1000 * np.log(NONE))
    cv2.filterSpeckles(steps, gone, round(SPECKLE * depth.size), 1000 * SAME_SURFACE)
    return np.where(steps < gone, depth, np.float32("nan"))


def _is_level(heights: Array, depth: Array) -> Array:
    return np.abs(heights) < 0.012 + TILT_ERROR * depth
