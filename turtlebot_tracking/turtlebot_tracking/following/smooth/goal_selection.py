"""The pose from which to follow, to look, or to let somebody pass."""

import math
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.smooth.planner import FAR, Terrain, descend, times_from
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.static_map import Building
from turtlebot_tracking.following.smooth.visibility import (
    View,
    cell_at,
    detectability,
    is_bottleneck,
    is_screened,
    openness,
    place_of,
    turned,
)

STILL = np.zeros(2)
SECTORS = 24
HEADING_CELLS = 4  # cells that show a way's direction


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
    return width + 2 * BODY + 0.06


@compiled
def standing_cost(
    terrain: Terrain, goal: Goal, others: Array, x: float, y: float, width: float, s: Settings
) -> float:
    """Of stopping at a place. It can back off from somebody too near, so that costs little."""
    building, (to_x, to_y) = terrain.building, goal.place
    reach = math.hypot(to_x - x, to_y - y)
    error = max(abs(reach - goal.distance) - building.resolution / 2, 0.0)
    cost = s.distance_cost * error * (1.0 if reach > goal.distance else 0.25)
    if not goal.distance:
        return cost
    for side in (-0.8, 0.0, 0.8):  # to see all of them, so that they see the robot too
        across = side * BODY / max(reach, BODY)
        end_x, end_y = to_x - across * (to_y - y), to_y + across * (to_x - x)
        is_walled = not openness(building, x, y, end_x, end_y, FAR)
        cost += s.hidden_cost * (is_walled + 0.5 * is_screened(others, x, y, end_x, end_y)) / 3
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
def _shares_seen(
    building: Building, x: float, y: float, samples: Array, people: Array, view: View
) -> tuple[Array, float]:
    """The share of the samples that shows in each direction from a place, and in all."""
    sectors, shares = np.zeros(SECTORS), np.zeros(SECTORS)
    for i in range(len(samples)):
        to_x, to_y = samples[i, 0], samples[i, 1]
        chance = detectability(view, math.hypot(to_x - x, to_y - y)) / len(samples)
        if chance and not is_screened(people, x, y, to_x, to_y):
            sector = round(math.atan2(to_y - y, to_x - x) / math.tau * SECTORS) % SECTORS
            sectors[sector] += chance * openness(building, x, y, to_x, to_y, view.floor_from)
    for i in range(SECTORS):
        shares[i] = sectors[i] + 0.8 * (sectors[i - 1] + sectors[(i + 1) % SECTORS])
    return shares, sectors.sum()


@compiled
def _share_of_ways(ways: list[Array], x: float, y: float) -> float:
    """Of the ways to the samples, how much is done on getting to a place."""
    done = 0.0
    for back in ways:
        for i in range(len(back) - 1):
            if abs(back[i, 0] - x) + abs(back[i, 1] - y) < 2 * BODY:
                done += 1 - back[i, 2] / back[-1, 2]
                break
    return done / len(ways)


@compiled
def viewpoint(
    building: Building,
    coarse: Terrain,
    pose: Pose,
    samples: Array,
    people: Array,
    standing: Array,
    last: Goal,
    view: View,
    reach: float,
    speed: float,
    s: Settings,
) -> tuple[Array, Array]:
    """The place and the focus that rule out most for their time, within `reach` seconds.

    `people` hide what is behind them now, and those who are `standing` will do so later too.
    """
    times = times_from(coarse.building, coarse.costs, pose.x, pose.y, reach)
    ways = [
        descend(coarse.building, times, samples[i, 0], samples[i, 1])
        for i in range(0, len(samples), 2)
    ]
    options = [(pose.x, pose.y)]
    if reach and math.hypot(last.place[0] - pose.x, last.place[1] - pose.y) > s.tolerance:
        options.append((last.place[0], last.place[1]))
    for i, back in enumerate(ways):
        step = np.searchsorted(back[:, 2], s.look_from * (1 + i % 2))
        if (
            reach
            and step < len(back) - HEADING_CELLS
            and (back[step, 0], back[step, 1]) not in options
        ):
            options.append((back[step, 0], back[step, 1]))
    best, place, heading = 0.0, options[0], pose.yaw
    for number, (x, y) in enumerate(options):
        time, arrival, onwards = s.look_cost + s.stop_cost * speed * (not number), pose.yaw, 0.0
        if number:
            back = descend(coarse.building, times, x, y)
            first = back[max(len(back) - 1 - HEADING_CELLS, 0)]
            end = back[min(HEADING_CELLS, len(back) - 1)]
            away = turned(math.atan2(first[1] - pose.y, first[0] - pose.x) - pose.yaw)
            time += times[cell_at(coarse.building, x, y)] / 2  # much of that cost is not time
            time += 2 * s.heading_weight * abs(away)
            arrival, onwards = math.atan2(y - end[1], x - end[0]), _share_of_ways(ways, x, y)
        shares, total = _shares_seen(building, x, y, samples, standing if number else people, view)
        later = s.later_looks * total / (shares.max() + 1e-9)
        kept = math.atan2(last.focus[1] - y, last.focus[0] - x)
        is_last = math.hypot(x - last.place[0], y - last.place[1]) <= s.tolerance and number < 2
        is_last &= not last.distance  # where a person was followed to is no viewpoint
        for sector in range(SECTORS):
            bearing = math.tau * sector / SECTORS
            worth = shares[sector] * (1 + later) + s.approach_worth * onwards
            worth /= time + 2 * s.heading_weight * abs(turned(bearing - arrival))
            worth *= s.loyalty if is_last and abs(turned(bearing - kept)) < view.half_angle else 1.0
            if worth > best:
                best, place, heading = worth, (x, y), bearing
    focus = place[0] + view.far * math.cos(heading), place[1] + view.far * math.sin(heading)
    return np.array(place), np.array(focus)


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
        cost += (
            s.heading_weight
            * abs(turned(math.atan2(away.imag, away.real) - pose.yaw))
            * (abs(away) > BODY / 2)
        )
        if cost < least and terrain.room[row, column] > width:
            cost += s.hidden_cost / 2 * (not openness(building, x, y, thing[0], thing[1], FAR))
            cost += s.hidden_cost * (lane > 0 and is_bottleneck(building, x, y, passage(width)))
            if cost < least:
                least, best = cost, complex(x, y)
    return np.array([best.real, best.imag])
