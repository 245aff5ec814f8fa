"""Masks and distances on a grid."""

from collections.abc import Iterable

import cv2
import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.costmap.grid import Grid


def drawn(grid: Grid, shapes: Iterable[Array], radius: float) -> Array:
    """A mask of the cells within `radius` of any of the places or lines."""
    mask = np.zeros(grid.cells.shape, np.uint8)
    lines = [grid.index(np.vstack([shape, shape])).astype(np.int32) for shape in shapes]
    cv2.polylines(mask, lines, False, 1, max(round(2 * radius / grid.resolution), 1))
    return mask.view(bool)


def distances(grid: Grid, mask: Array) -> Array:
    """In metres, from each cell to the nearest one in `mask`."""
    cells = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)
    return np.minimum(cells, 1e3) * grid.resolution
