"""The obstacles that one source has seen, as voxels. Only a ray through a voxel clears it."""

import math
from collections import deque

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.costmap import transients
from turtlebot_tracking.costmap.floor_layer import FloorLayer
from turtlebot_tracking.costmap.grid import (
    BLOCKED,
    CLEAR,
    GLIMPSED,
    MOVING,
    RESOLUTION,
    SCANNED,
    UNCHECKED,
    VACATED,
    Grid,
)
from turtlebot_tracking.costmap.settings import CostmapSettings
from turtlebot_tracking.costmap.source import Observation, Ray
from turtlebot_tracking.costmap.transients import FOOT_HEIGHT
from turtlebot_tracking.costmap.voxels import (
    GLIMPSE,
    RESTING_TIME,
    VOXEL,
    VOXEL_HEIGHT,
    cell_of,
    is_glimpse,
)

RANGE = 5.0  # m from the robot, beyond which obstacles are forgotten
MOST_MISSES = 3  # rays with no return, in a row, that clear a voxel
VIEWPOINT_SPACING, VIEWPOINT_AGE = 0.3, 10.0  # m and s
NEAR_RANGE = 1.0  # m
GUESS_ERROR = 0.2  # m by which a thing that is too near to measure may be misplaced
FOOT, SHIN = 0.12, 0.1  # m that a foot sticks out of a leg, and m of height that make a leg


class ObstacleLayer:
    def __init__(self, settings: CostmapSettings) -> None:
        self._settings, self._voxels = settings, np.zeros(0, VOXEL)
        self._history: deque[tuple[float, Observation]] = deque()
        # What is now too near, or at the edge of the view, was in plain sight from a little back.
        self._viewpoints: deque[tuple[float, Observation]] = deque(maxlen=3)
        self._measured_at = -math.inf  # the last reading in which nothing was too near

    def update(self, time: float, observation: Observation, floor: FloorLayer) -> None:
        pose, known = observation.pose, len(self._voxels)
        points = _local(self._voxels, pose, (0.0,))
        rays = observation.rays(points)
        voxels = _mark(self._voxels, self._hits(time, observation), pose, time)
        self._note_appearances(time, pose, voxels[known:])
        since = time - self._settings.floor_memory
        transients.note_arrivals(voxels, floor.corner, floor.seen_at, floor.scanned_at, time, since)
        blind_zone = observation.floor.blind_zone if observation.floor else 0.0
        self._voxels = _clear(voxels, points, rays, max(NEAR_RANGE, blind_zone))
        transients.find_legs(self._voxels, floor.corner, floor.seen_at.shape)
        self._history.append((time, observation))
        while abs(time - self._history[0][0]) > RESTING_TIME:
            self._history.popleft()
        viewpoints = self._viewpoints
        if not viewpoints or math.dist(pose[:2], viewpoints[-1][1].pose[:2]) > VIEWPOINT_SPACING:
            viewpoints.append((time, observation))

    def look_through(self, observation: Observation, floor: FloorLayer) -> None:
        """Release the transient things that any source shows to have gone."""
        heights = np.array(observation.heights, float)
        points, owners = transients.probes(self._voxels, observation.pose, heights)
        rays = observation.rays(points) if len(points) else np.zeros(0, np.int8)
        transients.release(self._voxels, owners, rays)
        transients.find_feet(self._voxels, floor.corner, floor.seen_at.shape)

    def draw(self, grid: Grid, now: float, bumper: bool) -> None:
        _draw(
            self._voxels,
            grid.cells,
            grid.corner,
            now,
            float(self._settings.transient_timeout),
            bumper,
        )

    def _hits(self, time: float, observation: Observation) -> Array:
        """What is too near to measure must be remembered, since the robot can turn away from it."""
        if not len(guesses := observation.too_near):
            self._measured_at = time
            return observation.hits
        has_gone = self._voxels["released"] | self._voxels["left_behind"]
        known = self._voxels[(self._voxels["first_hit"] <= self._measured_at) & ~has_gone]
        places = observation.pose.to_world(guesses[:, :2])
        is_new = [_nearest(known, Pose(x, y)) > GUESS_ERROR for x, y in places.tolist()]
        return np.vstack([observation.hits, guesses[is_new]])

    def _note_appearances(self, time: float, pose: Pose, new: Array) -> None:
        """With the cells on both sides, so that a pole which odometry has shifted is not new."""
        recent = list(self._history)[:: len(self._history) // 2 + 1]
        witnesses = [(earlier, math.inf) for _, earlier in recent]
        witnesses += [
            (seen, NEAR_RANGE) for at, seen in self._viewpoints if time - at < VIEWPOINT_AGE
        ]
        for earlier, reach in witnesses:
            if _nearest(new, pose) < reach:
                points = _local(new, earlier.pose, (-RESOLUTION, 0.0, RESOLUTION))
                _note_appeared(new, earlier.rays(points), pose, reach)


@compiled
def _local(voxels: Array, pose: Pose, sideways: tuple[float, ...]) -> Array:
    """The voxels' points (n * len(sideways), 3) in the base's frame, moved to the left."""
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    points, i = np.empty((len(voxels) * len(sideways), 3)), 0
    for voxel in voxels:
        x, y = voxel.x - pose.x, voxel.y - pose.y
        for shift in sideways:
            points[i, 0], points[i, 1] = cos * x + sin * y, cos * y - sin * x + shift
            points[i, 2] = voxel.z
            i += 1
    return points


@compiled
def _nearest(voxels: Array, pose: Pose) -> float:
    least = math.inf
    for voxel in voxels:
        least = min(least, math.hypot(voxel.x - pose.x, voxel.y - pose.y))
    return least


@compiled
def _note_appeared(new: Array, rays: Array, pose: Pose, reach: float) -> None:
    for i, voxel in enumerate(new):
        if rays[3 * i] and rays[3 * i + 1] and rays[3 * i + 2]:
            voxel.appeared |= math.hypot(voxel.x - pose.x, voxel.y - pose.y) < reach


@compiled
def _slot(table: Array, voxels: Array, key: int) -> int:
    """Where a hash table of indices into `voxels` has that key, or has room for it."""
    slot = (key * 0x2545F4914F6CDD1D >> 40) & (len(table) - 1)
    while table[slot] >= 0 and voxels[table[slot]].key != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@compiled
def _mark(known: Array, hits: Array, pose: Pose, time: float) -> Array:
    """The known voxels, and after them the new ones."""
    voxels, count = np.empty(len(known) + len(hits), VOXEL), len(known)
    table = np.full(4 << int(math.log2(len(voxels) + 1)), -1, np.int32)
    for i in range(count):
        voxels[i] = known[i]
        voxels[i].is_hit = False
        table[_slot(table, voxels, known[i].key)] = i
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    for i in range(len(hits)):
        x = pose.x + cos * hits[i, 0] - sin * hits[i, 1]
        y, z = pose.y + sin * hits[i, 0] + cos * hits[i, 1], hits[i, 2]
        column, row = math.floor(x / RESOLUTION), math.floor(y / RESOLUTION)
        key = (column << 36) + (row << 8) + math.floor(z / VOXEL_HEIGHT)
        slot = _slot(table, voxels, key)
        if table[slot] < 0:
            table[slot], new, count = count, voxels[count], count + 1
            new.key, new.first_hit, new.support, new.layers = key, time, 0, 0
            new.is_hit = new.appeared = new.arrived = new.transient = False
        voxel = voxels[table[slot]]
        if not voxel.is_hit:
            voxel.x, voxel.y, voxel.z, voxel.last_hit = x, y, z, time
            voxel.is_hit, voxel.left_behind, voxel.released = True, False, False
            voxel.support = min(voxel.support + 1, MOST_MISSES)
    return voxels[:count]


@compiled
def _clear(voxels: Array, points: Array, rays: Array, reach: float) -> Array:
    """The voxels that remain. `points` and `rays` are those of the ones that were known.

    Within `reach`, the lowest voxels may be under the view.
    """
    near = [i for i in range(len(points)) if points[i, 0] ** 2 + points[i, 1] ** 2 < reach**2]
    gone = [i for i in near if rays[i] == Ray.PASSES and not voxels[i].is_hit]
    # What lies under something upright that has gone, as feet do under legs, has gone too.
    for i in near:
        voxel, bottom, top = voxels[i], math.inf, -math.inf
        for j in gone:
            other = voxels[j]
            if (other.x - voxel.x) ** 2 + (other.y - voxel.y) ** 2 < FOOT**2:
                bottom, top = min(bottom, other.z), max(top, other.z)
                voxel.left_behind |= not voxel.is_hit and _passed_together(voxel, other)
        is_under = top - bottom > SHIN and voxel.z < bottom + VOXEL_HEIGHT / 2
        voxel.left_behind |= is_under and not voxel.is_hit
    count = 0
    for i, voxel in enumerate(voxels):
        if not voxel.is_hit:
            voxel.support -= rays[i] == Ray.NO_RETURN
            is_far = points[i, 0] ** 2 + points[i, 1] ** 2 >= RANGE**2
            if rays[i] == Ray.PASSES or voxel.support <= 0 or is_far:
                continue
        voxels[count] = voxel
        count += 1
    return voxels[:count]


@compiled
def _passed_together(voxel: np.record, gone: np.record) -> bool:
    """Whether both were only glimpsed, at one time, as parts of one walker's leg would be.

    Close to the camera, no ray can clear the top of a leg or its toes.
    """
    is_in_line = math.hypot(gone.x - voxel.x, gone.y - voxel.y) < RESOLUTION
    is_brief = is_glimpse(voxel) and is_glimpse(gone)
    is_together = abs(voxel.last_hit - gone.last_hit) < GLIMPSE / 2
    return is_brief and is_together and (is_in_line or voxel.z < FOOT_HEIGHT)


@compiled
def _draw(
    voxels: Array, cells: Array, corner: Array, now: float, timeout: float, bumper: bool
) -> None:
    for voxel in voxels:
        row, column = cell_of(voxel, corner)
        if 0 <= row < cells.shape[0] and 0 <= column < cells.shape[1]:
            value = _value(voxel, now - voxel.last_hit > timeout, bumper)
            if value >= VACATED or cells[row, column] >= CLEAR:  # no mark makes floor known
                cells[row, column] = max(cells[row, column], value)


@compiled
def _value(voxel: np.record, is_stale: bool, bumper: bool) -> int:
    """Where something has probably gone, but a low part may remain, it takes a bumper to go on."""
    seen_for = voxel.last_hit - voxel.first_hit
    if voxel.transient and is_stale:
        return SCANNED if voxel.released and bumper else VACATED
    if not (voxel.left_behind or (voxel.appeared and seen_for < RESTING_TIME)):
        return GLIMPSED if is_glimpse(voxel) else BLOCKED
    if not is_stale:
        return MOVING
    return (SCANNED if voxel.left_behind else UNCHECKED) if bumper else GLIMPSED
