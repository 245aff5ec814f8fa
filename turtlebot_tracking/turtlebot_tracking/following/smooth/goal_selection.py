"""The pose from which to follow, or to let somebody pass."""

import math
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.smooth.planner import FAR, Terrain, times_from
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.visibility import (
    cell_at,
    is_bottleneck,
    is_screened,
    openness,
    place_of,
    turned,
)

STILL = np.zeros(2)
HEADING_CELLS = 4  # cells that show a way's direction
PASSING_ROOM = 0.06  # m that somebody needs beyond their own width
NEAR_SHARE = 0.25  # of `distance_cost`, for standing too near; it can back off
SCREENED_SHARE = 0.5  # of `hidden_cost`, for standing behind a stranger; they may move
SIGHT_LINES = (-0.8, 0.0, 0.8)  # in half widths across the target, so that they see the robot too


class Goal(NamedTuple):
    """Keep `distance` from `place`, and look at `focus`."""

    place: Array
    distance: float
    focus: Array
    velocity: Array = STILL
    attention: float = 0.0  # the share of `view_weight` that counts on the way

    @property
    def stands(self) -> bool:
        return not self.velocity.any()


@compiled
def passage(width: float) -> float:
    """From the robot's centre to a wall, for somebody to get between."""
    return width + 2 * BODY + PASSING_ROOM


@compiled
def standing_cost(
    terrain: Terrain, goal: Goal, others: Array, x: float, y: float, width: float, s: Settings
) -> float:
    """Of stopping at a place."""
    building, (to_x, to_y) = terrain.building, goal.place
    reach = math.hypot(to_x - x, to_y - y)
    error = max(abs(reach - goal.distance) - building.resolution / 2, 0.0)
    cost = s.distance_cost * error * (1.0 if reach > goal.distance else NEAR_SHARE)
    if not goal.distance:
        return cost
    for side in SIGHT_LINES:
        across = side * BODY / max(reach, BODY)
        end_x, end_y = to_x - across * (to_y - y), to_y + across * (to_x - x)
        is_walled = not openness(building, x, y, end_x, end_y, FAR)
        hidden = is_walled + SCREENED_SHARE * is_screened(others, x, y, end_x, end_y)
        cost += s.hidden_cost * hidden / len(SIGHT_LINES)
    return cost + s.doorway_cost * is_bottleneck(building, x, y, passage(width))


@compiled
def endings(terrain: Terrain, goal: Goal, others: Array, width: float, s: Settings) -> Array:
    """For each cell, the cost of stopping there. `others` are strangers who stand."""
    building, costs = terrain.building, np.full(terrain.costs.shape, FAR)
    middle = cell_at(building, goal.place[0], goal.place[1])
    if not goal.distance:
        costs[middle] = 0
        return costs
    reach = int((goal.distance + s.tolerance) / building.resolution) + 1
    for row in range(max(middle[0] - reach, 0), min(middle[0] + reach + 1, len(costs))):
        for column in range(max(middle[1] - reach, 0), min(middle[1] + reach + 1, len(costs))):
            x, y = place_of(building, row, column)
            error = abs(math.hypot(x - goal.place[0], y - goal.place[1]) - goal.distance)
            if error < s.tolerance and terrain.room[row, column] > width - s.margin:
                costs[row, column] = standing_cost(terrain, goal, others, x, y, width, s)
    if costs.min() == FAR:
        costs[middle] = 0
    return costs


@compiled
def passing_place(
    terrain: Terrain, pose: Pose, thing: Array, gap: float, lane: float, width: float, s: Settings
) -> Array:
    """Known floor nearby, `gap` from a thing, out of doorways and `lane` from its way on."""
    building = terrain.building
    times = times_from(building, terrain.costs, pose.x, pose.y, s.yield_reach)
    start, here = complex(thing[0], thing[1]), complex(pose.x, pose.y)
    onwards, least, best = (here - start) / (abs(here - start) + 1e-9), FAR, here
    nearest = min(abs(here - start), gap) - BODY / 2  # it cannot get past
    for row, column in np.ndindex(times.shape):
        if times[row, column] >= min(s.yield_reach, least) or building.unknown[row, column]:
            continue
        x, y = place_of(building, row, column)
        local, away = (complex(x, y) - start) / onwards, complex(x, y) - here
        cost = float(times[row, column]) + 2 * s.distance_cost * max(gap - abs(local), 0)
        cost += s.distance_cost * (max(lane - abs(local.imag), 0) + max(nearest - local.real, 0))
        if abs(away) > BODY / 2:
            cost += s.heading_weight * abs(turned(math.atan2(away.imag, away.real) - pose.yaw))
        if cost < least and terrain.room[row, column] > width:
            cost += s.hidden_cost / 2 * (not openness(building, x, y, thing[0], thing[1], FAR))
            cost += s.hidden_cost * (lane > 0 and is_bottleneck(building, x, y, passage(width)))
            if cost < least:
                least, best = cost, complex(x, y)
    return np.array([best.real, best.imag])
