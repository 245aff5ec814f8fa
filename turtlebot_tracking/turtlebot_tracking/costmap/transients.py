"""Upright things that came on to empty floor, and so will probably go again.

Their upright parts are called legs here, and what lies low beside those, feet. Nothing is known of
people: a trolley has legs too. A camera can look through a leg at any distance, even where it sees
no floor, and that tells that the feet have gone as well.
"""

import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.source import Ray
from turtlebot_tracking.costmap.voxels import VOXEL_HEIGHT, cell_of, is_glimpse

OPEN = 2  # cells of empty floor on every side, for the noise of depth and odometry
UPRIGHT = 4  # voxels on top of each other
FOOT_HEIGHT = 0.12  # m
FOOT_LENGTH = 5  # cells from a leg
EDGE = FOOT_LENGTH  # cells at the grid's border, where nothing is judged


@compiled
def _is_inside(row: int, column: int, shape: tuple[int, ...]) -> bool:
    return EDGE <= row < shape[0] - EDGE and EDGE <= column < shape[1] - EDGE


@compiled
def _any_near(cells: Array, row: int, column: int, radius: int) -> bool:
    for down in range(-radius, radius + 1):
        for across in range(-radius, radius + 1):
            if cells[row + down, column + across] and down**2 + across**2 <= radius**2 + 1:
                return True
    return False


@compiled
def note_arrivals(
    voxels: Array, corner: Array, seen_at: Array, scanned_at: Array, time: float, since: float
) -> None:
    """Which new voxels stand where it was empty, and are no part of something that has stayed."""
    fixed = np.zeros(seen_at.shape, np.bool_)
    for voxel in voxels:
        if not voxel.arrived and not is_glimpse(voxel):
            row, column = cell_of(voxel, corner)
            if _is_inside(row, column, fixed.shape):
                fixed[row, column] = True
    for voxel in voxels:
        if voxel.first_hit != time:
            continue
        row, column = cell_of(voxel, corner)
        if not _is_inside(row, column, fixed.shape) or _any_near(fixed, row, column, OPEN):
            continue
        was_empty = True
        for y in range(row - OPEN, row + OPEN + 1):
            for x in range(column - OPEN, column + OPEN + 1):
                was_scanned = voxel.z >= FOOT_HEIGHT and scanned_at[y, x] > since
                was_empty &= seen_at[y, x] > since or was_scanned
        voxel.arrived = was_empty or voxel.appeared


@compiled
def find_legs(voxels: Array, corner: Array, shape: tuple[int, ...]) -> None:
    """Judges afresh each voxel that was just hit, so a box counts again once it stands alone."""
    layers = np.zeros(shape, np.uint32)
    for voxel in voxels:
        if voxel.arrived and not voxel.released:
            row, column = cell_of(voxel, corner)
            if _is_inside(row, column, shape):
                layers[row, column] |= _layer(voxel.z)
    for voxel in voxels:
        if not (voxel.is_hit and voxel.arrived):
            continue
        (row, column), here = cell_of(voxel, corner), 0
        if voxel.z >= FOOT_HEIGHT and _is_inside(row, column, shape):
            for y in range(row - 1, row + 2):
                for x in range(column - 1, column + 2):
                    here |= layers[y, x]
        stacked = here
        for shift in range(1, UPRIGHT):
            stacked &= here >> shift
        voxel.layers, voxel.transient = here if stacked else 0, stacked != 0


@compiled
def find_feet(voxels: Array, corner: Array, shape: tuple[int, ...]) -> None:
    """A foot is released once no leg is left beside it. So is what hangs there, such as a hem."""
    legs = np.zeros(shape, np.bool_)
    for voxel in voxels:
        if voxel.layers and not voxel.released:
            row, column = cell_of(voxel, corner)
            if _is_inside(row, column, shape):
                legs[row, column] = True
    for voxel in voxels:
        is_carried = voxel.z > UPRIGHT * VOXEL_HEIGHT and not voxel.layers
        if voxel.arrived and (voxel.z < FOOT_HEIGHT or is_carried) and not voxel.released:
            row, column = cell_of(voxel, corner)
            if (voxel.is_hit or voxel.transient) and _is_inside(row, column, shape):
                has_leg = _any_near(legs, row, column, FOOT_LENGTH)
                if voxel.is_hit:
                    voxel.transient = has_leg
                else:
                    voxel.released = not has_leg


@compiled
def probes(voxels: Array, pose: Pose, heights: Array) -> tuple[Array, Array]:
    """Points in the base's frame at which to look for legs, and the index of each one's voxel."""
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    points = np.empty((len(voxels) * len(heights), 3))
    owners, count = np.empty(len(points), np.int64), 0
    for i, voxel in enumerate(voxels):
        if voxel.layers and not (voxel.is_hit or voxel.released):
            x, y = voxel.x - pose.x, voxel.y - pose.y
            for height in heights:
                if voxel.layers & _layer(height):
                    points[count, 0], points[count, 1] = cos * x + sin * y, cos * y - sin * x
                    points[count, 2], owners[count] = height, i
                    count += 1
    return points[:count], owners[:count]


@compiled
def release(voxels: Array, owners: Array, rays: Array) -> None:
    for i, owner in enumerate(owners):
        voxels[owner].released |= rays[i] == Ray.PASSES


@compiled
def _layer(height: float) -> int:
    return 1 << min(max(int(height / VOXEL_HEIGHT), 0), 31)
