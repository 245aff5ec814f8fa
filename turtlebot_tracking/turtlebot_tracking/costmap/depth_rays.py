"""What one depth image says about obstacles, free space and the floor."""

import math
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.source import (
    SELF_MARGIN,
    FloorObservation,
    FloorState,
    Observation,
    Ray,
)
from turtlebot_tracking.robot_model import Footprint, RobotModel, footprint_gap
from turtlebot_tracking.sensing.camera import DepthView
from turtlebot_tracking.sensing.floor import FIT_RANGE

COLUMNS, ROWS = 160, 160  # at least; a larger image is thinned
HEADROOM = 0.06  # m
DEEPEST = 0.07  # m below the floor; more is a drop
FLATNESS = 0.012  # m by which level floor may be off its plane
TILT_ERROR = 0.006  # rad
# At a flatter angle a glossy floor is a mirror: it gives no depth, or depth below itself.
GRAZING = math.radians(13)
HOLE = math.radians(9)  # a narrower stripe without depth is a shadow or one of the robot's poles
WIDEST_OCCLUDER = math.radians(20)  # that floor on both sides can vouch for
LEVEL_STRETCH = 0.15  # m of floor in a column; the foot of a wall gives less
HIDDEN_FLOOR = 0.8  # m of the nearest floor that a part of the robot may hide
BORDER = 0.025  # of slope at the sides; a pose error could move a thing that far out of view
NEAR_SLACK = 0.1  # m beyond the camera's least range, in which a thing may still give no depth
MARK_ERROR = 0.025  # m by which a thing may be beside the place where it was marked
SPECKLE = 0.001  # of the image; a smaller patch that touches nothing at its depth is noise
SAME_SURFACE = 0.05  # relative difference in depth between neighbours
PROBES = (0.4, 0.6, 0.8)  # of the camera's height; the floor returns a ray through these
NONE = np.float32(1e3)  # m; stands for no reading, so that the nearest reading wins
UNREAD, OWN_BODY, RAISED, LEVEL, SUNKEN, DROP = range(6)  # what a pixel shows


class _Camera(NamedTuple):
    """A `DepthView` as plain numbers, for the compiled loops."""

    origin: tuple[float, ...]
    right: tuple[float, ...]
    down: tuple[float, ...]
    forward: tuple[float, ...]
    pinhole: tuple[float, ...]  # fx, fy, cx and cy, in pixels of the thinned image
    field: tuple[float, ...]
    near: float
    far: float
    blind_zone: float


def _camera(view: DepthView, size: tuple[int, int]) -> _Camera:
    settings = view.camera
    lowest_ray = view.tilt.pitch + math.atan(view.field[3])
    by_range = math.sqrt(max(settings.depth_near**2 - settings.height**2, 0))
    right, down, forward = map(tuple, view.axes.tolist())
    return _Camera(
        tuple(view.origin.tolist()),
        right,
        down,
        forward,
        tuple(float(share * count) for share, count in zip(view.intrinsics, size * 2, strict=True)),
        view.field,
        float(settings.depth_near),
        float(settings.depth_far),
        float(max(settings.height / math.tan(lowest_ray), by_range)),
    )


def depth_observation(view: DepthView, robot: RobotModel, pose: Pose) -> Observation:
    rows, columns = view.depth.shape
    down, across = max(1, rows // ROWS), max(1, columns // COLUMNS)
    size = columns // across, rows // down
    camera, filled = _camera(view, size), np.fmin(view.depth, NONE, dtype=np.float32)
    # Along a row the floor's depth hardly changes, so the nearest of several columns keeps a
    # thin pole and invents nothing.
    depth = _despeckled(_nearest(filled, 1, across, size))
    around = _nearest(filled, 2 * down + 1, 2 * across + 1, size)
    top = max(robot.height, view.camera.height) + HEADROOM
    kinds, hits, floor_ends = _classify(camera, depth, robot.shape, float(robot.step_height), top)
    side = min(
        1.1 * max(-view.field[0], view.field[1]) * (FIT_RANGE + camera.origin[2] / 2), FIT_RANGE
    )
    fan = view.origin[:2] + np.array([[0, -0.5], [0, 0.5], [FIT_RANGE, side], [FIT_RANGE, -side]])
    beyond = _floor_beyond(camera, depth, kinds, floor_ends)
    floor = FloorObservation(
        partial(_floor_states, camera, kinds, floor_ends), fan, beyond, camera.blind_zone
    )
    stripe = _blind_stripe(camera, kinds, robot.half_width)
    obstruction = "there is no depth straight ahead: something may be close" * bool(stripe.any())
    rays = partial(_rays, camera, kinds, around, floor_ends)
    # An image with no floor at all may be a fault of the camera, and places nothing.
    too_near = _too_near(camera, stripe & floor_ends.any())
    return Observation(
        pose, hits, rays, floor, obstruction, _probe_heights(camera, robot), too_near
    )


def _probe_heights(camera: _Camera, robot: RobotModel) -> tuple[float, ...]:
    """A camera that is tilted up needs a higher one, to look over the floor by its bumper."""
    at_bumper = 1 - (robot.outline[:, 0].max() - camera.origin[0]) / camera.blind_zone
    shares = (*PROBES, at_bumper) if PROBES[-1] < at_bumper < 1 else PROBES
    return tuple(float(share * camera.origin[2]) for share in shares)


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


@compiled
def _slopes(camera: _Camera, row: int, column: int) -> tuple[float, float]:
    fx, fy, cx, cy = camera.pinhole
    return (column + 0.5 - cx) * (1 / fx), (row + 0.5 - cy) * (1 / fy)


@compiled
def _point(camera: _Camera, row: int, column: int, depth: float) -> tuple[float, float, float]:
    right, down = _slopes(camera, row, column)
    origin, a, b, c = camera.origin, camera.right, camera.down, camera.forward
    return (
        origin[0] + (right * a[0] + down * b[0] + c[0]) * depth,
        origin[1] + (right * a[1] + down * b[1] + c[1]) * depth,
        origin[2] + (right * a[2] + down * b[2] + c[2]) * depth,
    )


@compiled
def _project(
    camera: _Camera, x: float, y: float, z: float, border: float
) -> tuple[int, int, float]:
    """A point's row, column and depth. The row is -1 if it is out of view."""
    x, y, z = x - camera.origin[0], y - camera.origin[1], z - camera.origin[2]
    a, b, c = camera.right, camera.down, camera.forward
    depth = x * c[0] + y * c[1] + z * c[2]
    right, down = (x * a[0] + y * a[1] + z * a[2]) / depth, (x * b[0] + y * b[1] + z * b[2]) / depth
    first, last, top, bottom = camera.field
    if depth > 0.1 and first + border < right < last - border and top + 0.01 < down < bottom - 0.01:
        fx, fy, cx, cy = camera.pinhole
        return int(down * fy + cy), int(right * fx + cx), depth
    return -1, -1, depth


@compiled
def _range(camera: _Camera, x: float, y: float) -> float:
    return math.sqrt((x - camera.origin[0]) ** 2 + (y - camera.origin[1]) ** 2)


@compiled
def _classify(
    camera: _Camera, depth: Array, footprint: Footprint, lowest: float, top: float
) -> tuple[Array, Array, Array]:
    """What each pixel shows, the hits, and the depth of the farthest floor in each column."""
    kinds, floor_ends = np.zeros(depth.shape, np.uint8), np.zeros(depth.shape[1])
    hits, count = np.empty((depth.size, 3)), 0
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            read = depth[row, column]
            if math.isnan(read):
                continue
            x, y, z = _point(camera, row, column, read)
            if x < footprint.radius + SELF_MARGIN and footprint_gap(footprint, x, y) < SELF_MARGIN:
                kinds[row, column] = OWN_BODY
            elif abs(z) < FLATNESS + TILT_ERROR * read:
                kinds[row, column], floor_ends[column] = LEVEL, max(floor_ends[column], read)
            elif z < 0:
                kinds[row, column] = DROP if z < -DEEPEST - TILT_ERROR * read else SUNKEN
            else:
                kinds[row, column], distance = RAISED, _range(camera, x, y)
                if lowest + TILT_ERROR * distance < z < top and distance < FIT_RANGE:
                    hits[count, 0], hits[count, 1], hits[count, 2] = x, y, z
                    count += 1
    return kinds, hits[:count].copy(), floor_ends


@compiled
def _rays(camera: _Camera, kinds: Array, around: Array, floor_ends: Array, points: Array) -> Array:
    rays, height = np.zeros(len(points), np.int8), camera.origin[2]
    for i in range(len(points)):
        row, column, own = _project(camera, points[i, 0], points[i, 1], points[i, 2], BORDER)
        # Three times a Kinect's noise (Nguyen et al. 2012), and a cell.
        if row < 0 or around[row, column] <= own + 0.045 + 0.006 * own**2:
            continue
        # No reading means free space only if free space would give none, a thing here would give
        # one, and nothing too near to measure covers this column.
        misses_floor = own * height > 0.9 * camera.far * (height - points[i, 2])
        if around[row, column] < NONE:
            if own > camera.near + NEAR_SLACK or _is_read_around(camera, kinds, row, column, own):
                rays[i] = Ray.PASSES
        elif misses_floor and camera.near + NEAR_SLACK < own < min(
            0.9 * camera.far, floor_ends[column]
        ):
            rays[i] = Ray.NO_RETURN
    return rays


@compiled
def _is_read_around(camera: _Camera, kinds: Array, row: int, column: int, depth: float) -> bool:
    """A pole that is too near to measure shows only as pixels with no depth."""
    fx, _, cx, _ = camera.pinhole
    reach = math.ceil(MARK_ERROR * fx / depth)
    first = max(column - reach, math.ceil((camera.field[0] + BORDER) * fx + cx))
    last = min(column + reach, int((camera.field[1] - BORDER) * fx + cx) - 1)
    return bool(kinds[row, first : last + 1].all())  # UNREAD is 0


@compiled
def _floor_states(camera: _Camera, kinds: Array, floor_ends: Array, places: Array) -> Array:
    states, holes = np.zeros(len(places), np.int8), _holes(camera, kinds)
    steep = max(camera.origin[2] / math.tan(GRAZING), camera.blind_zone + 0.4)
    for i in range(len(places)):
        row, column, own = _project(camera, places[i, 0], places[i, 1], 0.0, 0.01)
        distance = _range(camera, places[i, 0], places[i, 1])
        if row < 0 or distance >= FIT_RANGE:
            continue
        if kinds[row, column] == LEVEL:
            if own <= floor_ends[column]:  # the foot of a wall is level too, and hides the rest
                states[i] = FloorState.LEVEL
        elif distance < steep and own < camera.far:
            if kinds[row, column] == DROP:
                states[i] = FloorState.DROP
            elif holes[row, column]:
                states[i] = FloorState.NO_RETURN
    return states


@compiled
def _holes(camera: _Camera, kinds: Array) -> Array:
    """No depth from the image's bottom up is no hole: that is the robot, or something too near."""
    holes, read_below = np.zeros(kinds.shape, np.bool_), np.zeros(kinds.shape[1], np.bool_)
    for row in range(len(kinds) - 1, -1, -1):
        for column in range(kinds.shape[1]):
            holes[row, column] = kinds[row, column] == UNREAD and read_below[column]
            read_below[column] |= kinds[row, column] > OWN_BODY
        _keep_wide_runs(camera, holes[row])
    return holes


@compiled
def _keep_wide_runs(camera: _Camera, row: Array) -> None:
    """Clears the runs that are narrower than `HOLE`."""
    width, start = round(HOLE * camera.pinhole[0]) | 1, 0
    for end in range(len(row) + 1):
        if end == len(row) or not row[end]:
            if 0 < end - start < width:
                row[start:end] = False
            start = end + 1


@compiled
def _floor_beyond(camera: _Camera, depth: Array, kinds: Array, floor_ends: Array) -> list[Array]:
    """Runs of columns in which the first thing seen is a stretch of level floor."""
    runs, places = [], np.empty((kinds.shape[1], 2))
    start = count = last_column = 0
    is_broken = False
    for column in range(kinds.shape[1]):
        row = len(kinds) - 1
        while row > 0 and kinds[row, column] <= OWN_BODY:
            row -= 1
        is_broken |= kinds[row, column] >= SUNKEN
        if kinds[row, column] != LEVEL or floor_ends[column] - depth[row, column] <= LEVEL_STRETCH:
            continue
        x, y, _ = _point(camera, row, column, depth[row, column])
        if _range(camera, x, y) < camera.blind_zone + HIDDEN_FLOOR:
            if is_broken or column - last_column > WIDEST_OCCLUDER * camera.pinhole[0]:
                runs.append(places[start:count])
                start = count
            places[count, 0], places[count, 1] = x, y
            count, last_column, is_broken = count + 1, column, False
    runs.append(places[start:count])
    return [run for run in runs if len(run) > 2]


@compiled
def _too_near(camera: _Camera, stripe: Array) -> Array:
    """Points in those columns, just inside the least range, that a ray to the floor can clear."""
    (x, y, height), depth = camera.origin, camera.near - NEAR_SLACK / 2
    points = np.empty((stripe.sum(), len(PROBES) - 1, 3))
    for i, column in enumerate(np.flatnonzero(stripe)):
        left = y - depth * _slopes(camera, 0, int(column))[0]
        for j, share in enumerate(PROBES[1:]):
            points[i, j] = x + depth, left, share * height
    return points.reshape(-1, 3)


@compiled
def _blind_stripe(camera: _Camera, kinds: Array, half_width: float) -> Array:
    """Something nearer than the camera measures shows only as a wide stripe with no depth."""
    (first, last, top, bottom), height = camera.field, camera.origin[2]
    unread, floor_rows = np.zeros(kinds.shape[1], np.int32), 0
    for row in range(len(kinds)):
        down = _slopes(camera, row, 0)[1]
        descent = -(down * camera.down[2] + camera.forward[2])
        if descent * camera.near < height < descent * FIT_RANGE and top < down < bottom:
            floor_rows += 1
            for column in range(kinds.shape[1]):
                unread[column] += kinds[row, column] == UNREAD
    stripe = np.zeros(kinds.shape[1], np.bool_)
    for column in range(kinds.shape[1]):
        right = _slopes(camera, 0, column)[0]
        is_ahead = abs(camera.origin[1] - right * camera.near) < half_width and first < right < last
        stripe[column] = is_ahead and unread[column] > 0.9 * floor_rows
    _keep_wide_runs(camera, stripe)
    return stripe
