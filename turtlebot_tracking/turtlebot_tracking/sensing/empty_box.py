"""Whether a box shows only floor or wall."""

import numpy as np

from tracking_util.boxes import Box
from turtlebot_tracking.sensing.camera import DepthView, Intrinsics

BESIDE = 0.15  # rad on each side of the box, where the background is measured
FLAT = 0.04  # m by which floor and wall may stray from their plane, at 1 m; it grows with range
LEAST_SHARE = 0.06  # of the box, that a thing fills


def is_empty(box: Box, shape: tuple[int, ...], colour: Intrinsics, view: DepthView) -> bool:
    """`box` is in a colour image of `shape`. One that is mostly without depth may hold anything."""
    corners = np.array([box.x, box.right]), np.array([box.y, box.bottom])
    sides, ends = colour.slopes(*corners, shape)
    wider = np.concatenate([sides, sides + np.array([-BESIDE, BESIDE])])
    height, width = view.depth.shape
    across, along = view.intrinsics.pixels(wider, ends, view.depth.shape)
    left, right, first, last = across.clip(0, width - 1).astype(int)
    top, bottom = along.clip(0, height - 1).astype(int)
    rows, columns = slice(top, bottom + 1), slice(left, right + 1)
    depth = view.depth[rows, columns]
    if (known := np.isfinite(depth)).mean() < 0.5:
        return False
    # On a plane, the inverse of depth is linear along a row of the image.
    share = (np.arange(left, right + 1) - first) / max(last - first, 1)
    plane = 1 / ((1 - share) / view.depth[rows, first, None] + share / view.depth[rows, last, None])
    is_bare = np.abs(depth - plane) < FLAT * np.maximum(depth, 1)
    is_bare &= first > 0 and last < width - 1  # at the image's side, the plane may be the thing
    is_bare |= np.abs(view.points(rows, columns)[..., 2]) < FLAT
    return bool(np.mean(~is_bare[known]) < LEAST_SHARE)
