"""Where people can walk in a building, and what they can see."""

from collections.abc import Iterable

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt
from skimage.graph import MCP_Geometric

from tracking_simulation.worlds.furniture import Block
from tracking_util.arrays import Array
from tracking_util.compiled import compiled

CELL = 0.05  # m
STRIDE = 2  # cells to one of the coarser cells on which paths are found
NARROWEST = 0.3  # m from a walker's centre to an obstacle
ROOMY = 0.7  # m that people keep from obstacles where they can
EYE_HEIGHT = 1.2  # m; lower things do not hide the robot for long
PASSING = 0.62  # m between the centres of two who pass


class FloorPlan:
    def __init__(self, room: Block, obstacles: list[Block]) -> None:
        self._corner = room.outline().min(0)
        self._shape = round(room.width / CELL) + 1, round(room.length / CELL) + 1
        self._open = 1.0 - self._drawn(block for block in obstacles if block.top > EYE_HEIGHT)
        # The last bit of OpenCV's varies from call to call, which decides between equal paths.
        self.clearances = CELL * distance_transform_edt(1 - self._drawn(obstacles))
        coarse = self.clearances[::STRIDE, ::STRIDE]
        tightness = (1 - coarse / ROOMY).clip(0)
        self._costs = 1 + 4 * tightness**2 + 200 * (coarse < NARROWEST) * tightness
        self._costs[coarse < 2 * CELL] = np.inf
        self._places = self.places(STRIDE * np.moveaxis(np.indices(coarse.shape), 0, -1))

    def _drawn(self, blocks: Iterable[Block]) -> Array:
        image = np.zeros(self._shape, np.uint8)
        for block in blocks:
            corners = np.rint((block.outline() - self._corner) / CELL).astype(np.int32)
            cv2.fillConvexPoly(image, corners, 1)
        return image

    def cells(self, places: Array, stride: int = 1) -> tuple[Array, Array]:
        """Rows and columns."""
        index = np.rint((places - self._corner) / (stride * CELL)).astype(int)
        last = (np.array(self._shape) - 1) // stride
        return index[..., 1].clip(0, last[0]), index[..., 0].clip(0, last[1])

    def places(self, cells: Array) -> Array:
        return self._corner + CELL * cells[..., ::-1]

    def clearance(self, start: Array, end: Array | None = None) -> float:
        """From a place, or a straight line, to the nearest obstacle."""
        end = start if end is None else end
        return float(_least_along(self.clearances, self._corner, start, end))

    def sees(self, start: Array, end: Array) -> bool:
        return bool(_least_along(self._open, self._corner, start, end))

    def path(self, start: Array, goal: Array, avoided: Iterable[Array] = ()) -> Array:
        """Places (n, 2) on the easiest way; straight if there is none."""
        costs = self._costs.copy()
        for place in avoided:
            (row, column), reach = self.cells(place, STRIDE), round(PASSING / CELL / STRIDE) + 2
            near = np.s_[max(row - reach, 0) : row + reach, max(column - reach, 0) : column + reach]
            costs[near] += 15 * (np.linalg.norm(self._places[near] - place, axis=-1) < PASSING)
        first, last = (tuple(map(int, self.cells(at, STRIDE))) for at in (start, goal))
        search = MCP_Geometric(costs)
        if not np.isfinite(search.find_costs([first], [last])[0][last]):
            return _line(start, goal)
        return np.vstack([self.places(STRIDE * np.array(search.traceback(last))), goal])


@compiled
def _least_along(cells: Array, corner: Array, start: Array, end: Array) -> float:
    least, steps = np.inf, int(np.hypot(end[0] - start[0], end[1] - start[1]) / CELL) + 1
    for step in range(steps + 1):
        x = end[0] if step == steps else start[0] + step * ((end[0] - start[0]) / steps)
        y = end[1] if step == steps else start[1] + step * ((end[1] - start[1]) / steps)
        row = min(max(int(np.rint((y - corner[1]) / CELL)), 0), cells.shape[0] - 1)
        column = min(max(int(np.rint((x - corner[0]) / CELL)), 0), cells.shape[1] - 1)
        least = min(least, cells[row, column])
    return least


def _line(start: Array, end: Array) -> Array:
    return np.linspace(start, end, int(np.hypot(*(end - start)) / CELL) + 2)


def length_of(path: Array) -> float:
    return float(np.hypot(*np.diff(path, axis=0).T).sum())
