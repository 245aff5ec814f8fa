"""Letting each region decide on its pixels."""

import numpy as np

from tracking_util.arrays import Alpha, Array


def _region_means(values: Array, regions: Array) -> Array:
    flat = regions.ravel()
    means = np.bincount(flat, values.ravel()) / np.maximum(np.bincount(flat), 1)
    return means.astype(np.float32)[regions]


def hard_vote(mask: Alpha, regions: Array, theta: float) -> Alpha:
    """The paper's: 1 where a region's share of foreground is above theta, 0 below 1 - theta."""
    share = _region_means(mask > 0.5, regions)
    return np.where(share > theta, np.float32(1), np.where(share < 1 - theta, np.float32(0), mask))


def soft_vote(alpha: Alpha, regions: Array, strength: float) -> Alpha:
    """Pull a pixel towards its region's mean, by as much as it is unsure and the region is sure."""
    mean = _region_means(alpha, regions)
    pull = strength * 4 * alpha * (1 - alpha) * np.abs(2 * mean - 1)
    return alpha + pull * (mean - alpha)
