"""The costmap as a grid of cells, which is what the guard and the follower read."""

from dataclasses import dataclass

import numpy as np

from tracking_util.arrays import Array

RESOLUTION = 0.04  # m

# The values of a nav_msgs/OccupancyGrid.
UNKNOWN = -1  # there may be no floor
CLEAR = 0
SCANNED = 10  # there is floor, and nothing upright stands on it, but something low may
UNCHECKED = 20  # there is floor, but nobody has seen lately that it is empty
VACATED = 50  # something upright came and has probably gone, but no sensor has looked since
GLIMPSED = 80  # an obstacle that has been seen only briefly
MOVING = 90  # something has just appeared where there was free space
BLOCKED = 100  # an obstacle or a drop


@dataclass(frozen=True)
class Grid:
    cells: Array  # int8; rows go along y and columns along x of the odometry frame
    corner: Array  # of cell (0, 0)
    resolution: float = RESOLUTION

    def index(self, places: Array) -> Array:
        """Column and row."""
        return np.floor((places - self.corner) / self.resolution).astype(int)

    def place(self, indices: Array) -> Array:
        return self.corner + (indices + 0.5) * self.resolution

    def places_of(self, chosen: Array) -> Array:
        """The centres (n, 2) of the cells that are true in `chosen`."""
        return self.place(np.argwhere(chosen)[:, ::-1])

    def window(self, low: Array, high: Array) -> "Grid":
        """The part between two corners, unknown where it is beyond this grid."""
        (left, top), (right, bottom) = self.index(low).tolist(), (self.index(high) + 1).tolist()
        cells = np.full((bottom - top, right - left), UNKNOWN, np.int8)
        known = self.cells[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        cells[max(-top, 0) :, max(-left, 0) :][: known.shape[0], : known.shape[1]] = known
        return Grid(cells, self.corner + np.multiply((left, top), self.resolution), self.resolution)
