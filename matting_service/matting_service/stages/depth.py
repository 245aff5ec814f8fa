"""What a depth image says about which pixels belong to the subject."""

import cv2
import numpy as np

from tracking_util.arrays import Array, Depth

OWN_DEPTH_RANGE = 0.3  # m from the subject's distance, within their body
APART = 0.7  # m from it, beyond an arm's reach
SUPPORT, DENIAL = 1.5, 8.0  # log odds
MISALIGNMENT = 0.012  # of the mask's size, by which depth and colour may disagree


def depth_evidence(depth: Depth, logits: Array) -> Array:
    """Log odds to add to `logits`, which have the same size. They are 0 where depth is unknown."""
    readings = depth[(logits > 0) & np.isfinite(depth)]
    if len(readings) < 0.3 * max((logits > 0).sum(), 1):
        return np.zeros_like(logits)  # too near for the camera, so the readings are the room's
    gap = np.abs(depth - np.median(readings))
    window = np.ones((1 + 2 * round(MISALIGNMENT * max(logits.shape)),) * 2, np.uint8)
    near, apart = (
        cv2.erode(side.astype(np.float32), window) for side in (gap < OWN_DEPTH_RANGE, gap > APART)
    )
    return SUPPORT * near - DENIAL * apart
