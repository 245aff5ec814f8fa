"""What is stored for each small box of space in which a source has had a return."""

import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from turtlebot_tracking.costmap.grid import RESOLUTION

VOXEL_HEIGHT = 2 * RESOLUTION  # m
RESTING_TIME = 1.0  # s in one place, after which a thing no longer counts as moving
GLIMPSE = 0.45  # s; a walker's leg stays no longer in one place
VOXEL = np.dtype(
    [
        ("key", "i8"),
        ("x", "f8"),  # its latest return, in the odometry frame
        ("y", "f8"),
        ("z", "f8"),
        ("first_hit", "f8"),
        ("last_hit", "f8"),
        ("layers", "u4"),  # a bit for each voxel's height that the leg has here; 0 if it is no leg
        ("support", "i1"),  # hits less misses
        ("is_hit", "?"),  # by the latest reading
        ("appeared", "?"),  # a ray passed through it not long before its first hit
        ("left_behind", "?"),  # what stood on it has gone, and it has not been hit since
        ("arrived", "?"),  # it came on to floor that had been seen empty
        ("transient", "?"),  # it arrived, and is a leg or a foot
        ("released", "?"),  # it is transient, and a sensor has since looked through the leg
    ],
    align=True,
)


@compiled
def is_glimpse(voxel: np.record) -> bool:
    return voxel.last_hit - voxel.first_hit < GLIMPSE


@compiled
def cell_of(voxel: np.record, corner: Array) -> tuple[int, int]:
    """Row and column in a grid with that corner, which they may lie outside."""
    row = math.floor((voxel.y - corner[1]) / RESOLUTION)
    return row, math.floor((voxel.x - corner[0]) / RESOLUTION)
