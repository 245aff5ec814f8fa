"""Moving the footprint along arcs, and finding the cells that it meets. Places are complex."""

import cmath
import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import CLEAR, GLIMPSED, UNKNOWN, VACATED
from turtlebot_tracking.robot_model import Footprint, footprint_gap

SPACING = 0.06  # m between the poses that are checked
# A cell's value, its place in the base's frame, and how near the footprint may come to it.
RIM = np.dtype([("kind", "i8"), ("place", "c16"), ("least", "f8")])


@compiled
def arcs(lengths: tuple[float, float], fan: Array, swing: float) -> Array:
    """Places and headings (n, 2) along two arcs of those lengths, for each two turns in `fan`."""
    steps = [
        math.ceil((abs(lengths[arc]) + swing * np.abs(fan[:, arc]).max()) / SPACING) + 1
        for arc in range(2)
    ]
    poses, i = np.empty((len(fan) * (steps[0] + steps[1]), 2), np.complex128), 0
    for turns in fan:
        place, yaw = 0j, 0.0
        for arc in range(2):
            length, turn = lengths[arc] / steps[arc], turns[arc] / steps[arc]
            for _ in range(steps[arc]):
                place, yaw = place + cmath.rect(length, yaw + turn / 2), yaw + turn
                poses[i, 0], poses[i, 1] = place, cmath.rect(1.0, yaw)
                i += 1
    return poses


@compiled
def rims(
    cells: Array,
    corner: Array,
    size: float,
    pose: Pose,
    footprint: Footprint,
    margin: float,
    reach: float,
) -> Array:
    """The cells within reach at the rim of each area that is not clear: to enter is to cross it."""
    found, count = np.empty(cells.size, RIM), 0
    first, back = complex(corner[0] - pose.x, corner[1] - pose.y), cmath.rect(1.0, -pose.yaw)
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            kind = min(cells[row, column], GLIMPSED)
            place = (first + size * complex(column + 0.5, row + 0.5)) * back
            if kind == CLEAR or abs(place) >= reach or _is_inner(cells, row, column):
                continue
            least = margin if kind >= VACATED else -size / (4 if kind == UNKNOWN else 1)
            # What is already that close holds the robot back only if it would get closer.
            least = min(least, footprint_gap(footprint, place.real, place.imag)) - 1e-6
            found[count].kind, found[count].place, found[count].least = kind, place, least
            count += 1
    return found[:count]


@compiled
def _is_inner(cells: Array, row: int, column: int) -> bool:
    kind = min(cells[row, column], GLIMPSED)
    for other_row in range(max(row - 2, 0), min(row + 3, cells.shape[0])):
        for other_column in range(max(column - 2, 0), min(column + 3, cells.shape[1])):
            if min(cells[other_row, other_column], GLIMPSED) != kind:
                return False
    return True


@compiled
def meets(cells: Array, kind: int, poses: Array, footprint: Footprint) -> bool:
    """Whether the footprint, at any of `poses`, is too near to one of the `rims` of that kind."""
    for cell in cells:
        for i in range(len(poses) if cell.kind == kind else 0):
            place = (cell.place - poses[i, 0]) * poses[i, 1].conjugate()
            is_near = place.real**2 + place.imag**2 < (footprint.radius + cell.least) ** 2
            if is_near and footprint_gap(footprint, place.real, place.imag) < cell.least:
                return True
    return False
