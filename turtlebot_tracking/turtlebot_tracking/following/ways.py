"""The cheapest ways from one cell of a grid to all others."""

import numpy as np
from skimage.graph import MCP_Geometric

from tracking_util.arrays import Array


def under_way(paths: Array) -> Array:
    """Which steps of the paths (steps, ends) come before their end."""
    return paths != paths[-1]


class Ways:
    """Cells are indices into the flattened grid."""

    def __init__(self, costs: Array, start: tuple[int, int], resolution: float) -> None:
        """`costs` are those of a metre in each cell."""
        search = MCP_Geometric(costs)
        totals, steps = search.find_costs([start])
        self.costs: Array = totals * resolution
        moves = np.asarray(search.offsets, int) @ (costs.shape[1], 1)
        steps = np.asarray(steps).ravel()
        self._previous = np.arange(steps.size) - np.where(steps < 0, 0, moves[steps])

    def back_from(self, ends: Array) -> Array:
        """(steps, ends): the cells that lead from each end back to the start, and then stay."""
        cells = [ends]
        while ((before := self._previous[cells[-1]]) != cells[-1]).any():
            cells.append(before)
        return np.array(cells)

    def towards(self, ends: Array) -> Array:
        """(steps, ends): the cells that lead from the start to each end, and then stay."""
        back = self.back_from(ends)
        lengths = under_way(back).sum(0)
        return np.take_along_axis(back, (lengths - np.arange(len(back))[:, None]).clip(0), 0)
