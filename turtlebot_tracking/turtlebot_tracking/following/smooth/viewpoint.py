"""The pose from which to look for a target who is lost."""

import math
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled
from tracking_util.pose import Pose
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.smooth.goal_selection import HEADING_CELLS, Goal
from turtlebot_tracking.following.smooth.planner import Terrain, descend, times_from
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.static_map import Building
from turtlebot_tracking.following.smooth.visibility import (
    View,
    cell_at,
    detectability,
    is_screened,
    openness,
    turned,
)

SECTORS = 24
SIDE_SECTORS = 0.8  # the share that shows of the two beside the one that is faced


class Search(NamedTuple):
    building: Building
    coarse: Terrain  # for the routes
    samples: Array  # equally likely places of the target
    strangers: Array  # who hide what is behind them now
    standing: Array  # those of them who will do so later too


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
        shares[i] = sectors[i] + SIDE_SECTORS * (sectors[i - 1] + sectors[(i + 1) % SECTORS])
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
def _candidates(
    ways: list[Array], pose: Pose, last: Goal, reach: float, s: Settings
) -> list[tuple[float, float]]:
    """Where the robot is, where it was going, and a place short of the end of each way."""
    places = [(pose.x, pose.y)]
    if not reach:
        return places
    if math.hypot(last.place[0] - pose.x, last.place[1] - pose.y) > s.tolerance:
        places.append((last.place[0], last.place[1]))
    for i, back in enumerate(ways):
        step = np.searchsorted(back[:, 2], s.look_from * (1 + i % 2))
        if step < len(back) - HEADING_CELLS and (back[step, 0], back[step, 1]) not in places:
            places.append((back[step, 0], back[step, 1]))
    return places


@compiled
def _journey(
    building: Building, times: Array, pose: Pose, x: float, y: float, s: Settings
) -> tuple[float, float]:
    """The time for a look from another place, and the heading on which the robot gets there."""
    back = descend(building, times, x, y)
    first = back[max(len(back) - 1 - HEADING_CELLS, 0)]
    end = back[min(HEADING_CELLS, len(back) - 1)]
    away = turned(math.atan2(first[1] - pose.y, first[0] - pose.x) - pose.yaw)
    driving = times[cell_at(building, x, y)] / 2  # much of that cost is not time
    time = s.look_cost + driving + 2 * s.heading_weight * abs(away)
    return time, math.atan2(y - end[1], x - end[0])


@compiled
def viewpoint(
    search: Search, pose: Pose, speed: float, view: View, last: Goal, reach: float, s: Settings
) -> tuple[Array, Array]:
    """The place and the focus that rule out most for their time, within `reach` seconds."""
    coarse, samples = search.coarse.building, search.samples
    times = times_from(coarse, search.coarse.costs, pose.x, pose.y, reach)
    ways = [descend(coarse, times, samples[i, 0], samples[i, 1]) for i in range(0, len(samples), 2)]
    best, place, heading = 0.0, (pose.x, pose.y), pose.yaw
    for number, (x, y) in enumerate(_candidates(ways, pose, last, reach, s)):
        if number:
            time, arrival = _journey(coarse, times, pose, x, y, s)
            onwards, people = _share_of_ways(ways, x, y), search.standing
        else:
            time, arrival = s.look_cost + s.stop_cost * speed, pose.yaw
            onwards, people = 0.0, search.strangers
        shares, total = _shares_seen(search.building, x, y, samples, people, view)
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
