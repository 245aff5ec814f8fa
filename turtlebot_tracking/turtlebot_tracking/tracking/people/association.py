"""The best assignment of detections to tracks, and how probable the other assignments are."""

import lap  # SciPy's solver would add 45 MB to the node
import numpy as np

from tracking_util.arrays import Array


def best_assignment(odds: Array) -> tuple[float, list[tuple[int, int]]]:
    """Of log odds (tracks, detections). A track may go unseen, and a detection be new, at zero."""
    columns = lap.lapjv(-np.maximum(odds, 0), extend_cost=True)[1].tolist() if odds.size else []
    pairs = [pair for pair in enumerate(columns) if pair[1] >= 0 and odds[pair] > 0]
    return sum(odds[pair] for pair in pairs), pairs


def outcomes(odds: Array, row: int) -> Array:
    """The probabilities that this track's person is each detection, and lastly none of them.

    Each is weighed by the best assignment of the other tracks that goes with it.
    """
    others = odds.copy()
    others[row] = 0
    total, pairs = best_assignment(others)
    totals = np.append(odds[row], 0) + total
    for _, column in pairs:
        without = others.copy()
        without[:, column] = 0
        totals[column] = odds[row, column] + best_assignment(without)[0]
    weights = np.exp(totals - totals.max())
    return weights / weights.sum()
