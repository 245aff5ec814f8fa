"""Whether depth and colour show the same things in the same places. Imports no ROS.

The sides of things are jumps in depth, and most of them are also edges in colour.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Array, Depth, Image
from turtlebot_tracking.sensing.camera import Intrinsics

WIDTH = 320  # px at which both are compared
DEPTH_EDGE = 0.12  # of the depth, between neighbours
FEWEST_EDGES = 80  # px
SHIFTS = np.arange(-40, 41)  # px
TOLERANCE = 5  # px; a Kinect's edges are this ragged
EDGE_CONTRAST = 1.8  # times the average edge strength of the neighbourhood
CLEARLY = 1.35  # times the score of the pictures as they are


class Alignment(Enum):
    ALIGNED = auto()
    SHIFTED = auto()
    MIRRORED = auto()
    UNKNOWN = auto()


class Comparison(NamedTuple):
    alignment: Alignment
    shift: float = 0.0  # how far right of depth colour shows things, as a share of its width


def compare(
    colour: Image, of_colour: Intrinsics, depth: Depth, of_depth: Intrinsics, depth_left: float
) -> Comparison:
    strength = _colour_edges(colour)
    plain, mirrored = (
        _scores(strength, of_colour, view, of_depth, depth_left) for view in (depth, depth[:, ::-1])
    )
    near = np.abs(SHIFTS) <= TOLERANCE
    as_is, needed = plain[near].max(), max(CLEARLY * plain[near].max(), EDGE_CONTRAST)
    if mirrored.max() > max(needed, CLEARLY * plain.max()):
        return Comparison(Alignment.MIRRORED)
    if plain.max() > needed:
        return Comparison(Alignment.SHIFTED, float(SHIFTS[plain.argmax()] / WIDTH))
    return Comparison(Alignment.ALIGNED if as_is > EDGE_CONTRAST else Alignment.UNKNOWN)


def _resized(image: Array, interpolation: int) -> Array:
    height = round(image.shape[0] * WIDTH / image.shape[1])
    return cv2.resize(np.ascontiguousarray(image), (WIDTH, height), interpolation=interpolation)


def _colour_edges(colour: Image) -> Array:
    """Relative to the neighbourhood, so that a patterned wall does not match everything."""
    small = cv2.GaussianBlur(_resized(colour, cv2.INTER_AREA).astype(np.float32), (0, 0), 1.0)
    slope = np.abs(cv2.Sobel(small, cv2.CV_32F, 1, 0)).max(2)
    return slope / (cv2.blur(slope, (41, 9)) + 4)


def _depth_edges(depth: Depth) -> tuple[Array, Array, Array]:
    """Columns, rows and the nearer depth. A gap is the shadow of its nearer side."""
    rows, columns = np.nonzero((depth > 0) & (depth < math.inf))
    values = depth[rows, columns]
    left, right = values[:-1], values[1:]
    jumps = (rows[:-1] == rows[1:]) & (np.abs(np.log(left / right)) > DEPTH_EDGE)
    at = np.where(left < right, columns[:-1] + 1, columns[1:])
    return at[jumps], rows[1:][jumps] + 0.5, np.minimum(left, right)[jumps]


def _scores(
    strength: Array, of_colour: Intrinsics, depth: Depth, of_depth: Intrinsics, depth_left: float
) -> Array:
    """For each of SHIFTS, the mean strength of colour's edges under depth's."""
    small = _resized(depth, cv2.INTER_NEAREST)
    columns, rows, nearer = _depth_edges(small)
    right, down = of_depth.slopes(columns, rows, small.shape)
    x, y = of_colour.pixels(right - depth_left / nearer, down, strength.shape)
    seen = (x >= 0) & (x < WIDTH) & (y >= 0) & (y < len(strength))
    if np.count_nonzero(seen) < FEWEST_EDGES:
        return np.zeros(len(SHIFTS))
    padded = np.pad(strength, ((0, 0), (SHIFTS[-1], SHIFTS[-1])), constant_values=1)
    shifted = x[seen].astype(int) + SHIFTS[:, None] + SHIFTS[-1]
    return padded[y[seen].astype(int), shifted].mean(1)
