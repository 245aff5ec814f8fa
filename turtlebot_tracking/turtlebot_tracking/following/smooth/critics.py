"""What limits a trajectory's speed, and what each of its steps costs, in seconds."""

import math
from typing import NamedTuple

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.smooth.prediction import EAST, NORTH, UNSEEN, X, Y
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.visibility import turned

BEYOND_VIEW = 0.1  # cost of each half view past the edge, so that it still turns the right way


class Layer(NamedTuple):
    cells: Array
    corner: Array
    resolution: float


@compiled
def value_at(layer: Layer, x: float, y: float) -> float:
    """Between the cells' centres."""
    cells, last = layer.cells, len(layer.cells) - 1.001
    across = min(max((x - layer.corner[0]) / layer.resolution - 0.5, 0.0), last)
    along = min(max((y - layer.corner[1]) / layer.resolution - 0.5, 0.0), last)
    row, column = int(along), int(across)
    lower = cells[row, column] + (across - column) * (cells[row, column + 1] - cells[row, column])
    upper = cells[row + 1, column] + (across - column) * (
        cells[row + 1, column + 1] - cells[row + 1, column]
    )
    return lower + (along - row) * (upper - lower)


@compiled
def clearance(marks: Layer, rim: Array, radius: float, x: float, y: float, yaw: float) -> float:
    """From the footprint to the nearest mark. `rim` has points on it, unless it is round."""
    least = value_at(marks, x, y) - radius
    if len(rim) and least < BODY:
        cos, sin, least = math.cos(yaw), math.sin(yaw), math.inf
        for ahead, left in rim:
            least = min(
                least, value_at(marks, x + cos * ahead - sin * left, y + sin * ahead + cos * left)
            )
    return least


@compiled
def passing_speed(gap: float, s: Settings) -> float:
    """It rises to a walking pace at the edge of personal space."""
    share = max(gap - s.least_gap, 0.0) / (s.personal_space - s.least_gap)
    return s.passing_speed * (1 + 2 * share) if share < 1 else math.inf


@compiled
def speed_among(
    people: Array,
    x: float,
    y: float,
    yaw: float,
    time: float,
    stop: float,
    radius: float,
    s: Settings,
) -> float:
    """The closer it would pass somebody within its `stop`, the slower."""
    limit, cos, sin = math.inf, math.cos(yaw), math.sin(yaw)
    for i in range(len(people)):
        east = people[i, X] + people[i, EAST] * min(time, s.extrapolation) - x
        north = people[i, Y] + people[i, NORTH] * min(time, s.extrapolation) - y
        ahead, left = cos * east + sin * north, cos * north - sin * east
        if ahead > 0:  # however slightly, or it would spiral in on somebody beside it
            gap = math.hypot(max(ahead - stop - s.front_gap, 0.0), left) - BODY - radius
            stands = not (people[i, EAST] or people[i, NORTH])
            is_there = stands or people[i, UNSEEN] < s.extrapolation
            limit = min(limit, 0.0 if gap < s.least_gap and is_there else passing_speed(gap, s))
    return limit


@compiled
def intrusion(
    people: Array, x: float, y: float, time: float, until: float, radius: float, s: Settings
) -> float:
    """How deep a place is in walkers' personal space between two times, from 0 to 1 for each.

    The route allows for those who stand.
    """
    total = 0.0
    for i in range(len(people)):
        velocity = complex(people[i, EAST], people[i, NORTH])
        if velocity:
            offset = complex(people[i, X] - x, people[i, Y] - y) + velocity * time
            nearest_in = -(offset * velocity.conjugate()).real / abs(velocity) ** 2
            gap = abs(offset + velocity * min(max(nearest_in, 0.0), until - time)) - BODY - radius
            total += max(1 - gap / (s.personal_space + s.least_gap), 0.0) ** 2
    return total


@compiled
def out_of_view(x: float, y: float, yaw: float, focus: complex, half_view: float) -> float:
    """From 0 in the middle of the view to about 1 at its edge, and a little more beyond."""
    aside = abs(turned(math.atan2(focus.imag - y, focus.real - x) - yaw)) / half_view
    return min(aside, 1.0) ** 3 + BEYOND_VIEW * max(aside - 1, 0.0)
