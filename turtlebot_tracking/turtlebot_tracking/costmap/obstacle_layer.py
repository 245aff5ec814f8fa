"""The obstacles that one source has seen, as voxels. Only a ray through a voxel clears it."""

import math
from collections import deque

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import RESOLUTION
from turtlebot_tracking.costmap.source import Observation, Ray

SIZE = np.array([RESOLUTION, RESOLUTION, 2 * RESOLUTION])
KEY_WEIGHTS = np.array([1 << 36, 1 << 8, 1])
RANGE = 5.0  # m from the robot, beyond which obstacles are forgotten
MOST_MISSES = 3  # rays with no return, in a row, that clear a voxel
SETTLING = 1.0  # s in one place, after which a thing no longer counts as moving
GLIMPSE = 0.45  # s; a walker's leg stays no longer in one place
VIEWPOINT_SPACING, VIEWPOINT_AGE = 0.3, 10.0  # m and s
NEAR = 1.0  # m
FOOT, SHIN = 0.12, 0.1  # m that a foot sticks out of a leg, and m of height that make a leg
SIDEWAYS = np.outer([-1, 0, 1], [0, RESOLUTION, 0])
VOXEL = np.dtype(
    [
        ("key", "i8"),
        ("point", "f8", 3),  # its latest return, in the odometry frame
        ("first_hit", "f8"),
        ("last_hit", "f8"),
        ("support", "i1"),  # hits less misses, up to MOST_MISSES
        ("appeared", "?"),  # a ray passed through it not long before its first hit
        ("left_behind", "?"),  # what stood on it has gone, and it has not been hit since
    ]
)


def _local(pose: Pose, points: Array) -> Array:
    return np.column_stack([pose.to_local(points[:, :2]), points[:, 2]])


def _left_behind(points: Array, is_gone: Array) -> Array:
    """Which points lie under something upright that has gone, as feet do under legs."""
    near, found = np.hypot(*points.T[:2]) < NEAR, np.zeros(len(points), bool)
    if not (near & is_gone).any():
        return found
    gone, rest = points[near & is_gone], points[near]
    beside = np.abs(rest[:, None, :2] @ (1, 1j) - gone[:, :2] @ (1, 1j)) < FOOT
    top = np.where(beside, gone[:, 2], -np.inf).max(1)
    bottom = np.where(beside, gone[:, 2], np.inf).min(1)
    found[near] = (top - bottom > SHIN) & (rest[:, 2] < bottom + SIZE[2] / 2)
    return found


class ObstacleLayer:
    def __init__(self) -> None:
        self._voxels = np.zeros(0, VOXEL)
        self._history: deque[tuple[float, Observation]] = deque()
        # What is now too near, or at the edge of the view, was in plain sight from a little back.
        self._viewpoints: deque[tuple[float, Observation]] = deque(maxlen=3)

    @property
    def places(self) -> Array:
        return self._voxels["point"][:, :2]

    @property
    def last_hits(self) -> Array:
        return self._voxels["last_hit"]

    @property
    def glimpsed(self) -> Array:
        return self._voxels["last_hit"] - self._voxels["first_hit"] < GLIMPSE

    @property
    def moving(self) -> Array:
        """Whether each voxel came into free space and was seen only briefly, or was left behind."""
        voxels = self._voxels
        is_brief = voxels["last_hit"] - voxels["first_hit"] < SETTLING
        return voxels["appeared"] & is_brief | voxels["left_behind"]

    def update(self, time: float, observation: Observation) -> None:
        pose, voxels = observation.pose, self._voxels
        points = np.column_stack([pose.to_world(observation.hits[:, :2]), observation.hits[:, 2]])
        keys, first = np.unique(
            np.floor(points / SIZE).astype(int) @ KEY_WEIGHTS, return_index=True
        )
        _, again, known = np.intersect1d(voxels["key"], keys, True, return_indices=True)
        local = _local(pose, voxels["point"])
        rays = observation.rays(local)
        rays[again] = Ray.NOTHING
        voxels["left_behind"] |= _left_behind(local, rays == Ray.PASSES)
        voxels["left_behind"][again] = False
        voxels["support"] -= rays == Ray.NO_RETURN
        voxels["support"][again] = np.minimum(voxels["support"][again] + 1, MOST_MISSES)
        voxels["point"][again], voxels["last_hit"][again] = points[first[known]], time
        kept = (rays != Ray.PASSES) & (voxels["support"] > 0) & (np.hypot(*local.T[:2]) < RANGE)
        new = np.zeros(len(keys) - len(known), VOXEL)
        new["key"], new["point"] = np.delete(keys, known), points[np.delete(first, known)]
        new["first_hit"], new["last_hit"], new["support"] = time, time, 1
        new["appeared"] = self._was_free(time, pose, new["point"])
        self._voxels = np.concatenate([voxels[kept], new], dtype=VOXEL)
        self._history.append((time, observation))
        while abs(time - self._history[0][0]) > SETTLING:
            self._history.popleft()
        viewpoints = self._viewpoints
        if not viewpoints or math.dist(pose[:2], viewpoints[-1][1].pose[:2]) > VIEWPOINT_SPACING:
            viewpoints.append((time, observation))

    def _was_free(self, time: float, pose: Pose, points: Array) -> Array:
        """With the cells on both sides, so that a pole which odometry has shifted is not new."""
        free, near = np.zeros(len(points), bool), np.hypot(*(points[:, :2] - pose.place).T) < NEAR
        recent = list(self._history)[:: len(self._history) // 2 + 1]
        witnesses = [(earlier, ~free) for _, earlier in recent]
        witnesses += [
            (earlier, near) for at, earlier in self._viewpoints if time - at < VIEWPOINT_AGE
        ]
        for earlier, asked in witnesses:
            if (chosen := asked & ~free).any():
                spread = _local(earlier.pose, points[chosen])[:, None] + SIDEWAYS
                free[chosen] = earlier.rays(spread.reshape(-1, 3)).reshape(-1, 3).all(1)
        return free
