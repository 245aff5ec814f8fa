"""Choosing which way to go for a target that has vanished."""

import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.belief import RANGES, SETTING_OUT, Belief
from turtlebot_tracking.following.looks import free_ranges
from turtlebot_tracking.following.planner import Planner
from turtlebot_tracking.following.steering import Goal
from turtlebot_tracking.following.ways import under_way

PACE, TURN_RATE = 0.75, 0.8  # m of a way's cost a second, and rad/s with a part of the way back
GLANCE = 6.0  # s; the larger, the more the likeliest place counts beside the nearest
SEEN_FROM, LOOK_FROM = 1.6, 1.2  # m of a way before a hidden place is seen, and m to keep from one
DIRECTIONS = np.linspace(0, math.tau, 36, endpoint=False)
SPREAD = 0.4  # rad between ways that count as one
TOGETHER = 0.8  # m between hypotheses that count as one place
LOYALTY = 0.7  # how much better another way must be before the robot changes its mind
URGENCY = 2.0  # of a place in sight; whoever is there sees the robot, and may walk on
WORTH_A_LOOK = 4.8  # m; people wait for a robot at about the reach of its depth
ATTENTION = 2.0  # to a place in sight, which one look settles
STAGE = 2.6  # m of its way that the navigator is given
LIKELY = 0.4
MOST = 400  # hypotheses


def _alike(angles: Array) -> Array:
    return np.exp((np.cos(angles) - 1) / SPREAD**2)


def _pair(place: complex) -> Array:
    return np.array([place.real, place.imag])


class Search:
    def __init__(self, belief: Belief) -> None:
        self.belief = belief
        self.beside: Array | None = None  # where the target is, if probably too near to see
        self._direction: float | None = None

    def goal(self, planner: Planner, pose: Pose, building: Grid) -> Goal:
        """The likeliest place down the way that rules out the most for the time that it takes."""
        places, chances = self.belief.hypotheses(planner)
        likeliest = np.argsort(-chances)[:MOST]
        places, chances, look = places[likeliest], chances[likeliest], self.belief.looks[-1]
        reach, in_sight, _ = look.sight(places)
        in_sight &= reach < WORTH_A_LOOK
        too_near = chances * (reach < RANGES[1])
        self.beside = _pair(places[too_near.argmax()]) if too_near.sum() > LIKELY else None
        chances *= np.minimum(reach / RANGES[1], 1) ** 4  # a look would hardly rule those out
        chosen, path = self._choose(planner, pose, places, chances, in_sight)
        # A stage at a time, or the navigator might go round the other way.
        stage = round(STAGE / planner.grid.resolution)
        if not in_sight[chosen] and stage < len(path) and path[stage] != path[-1]:
            return Goal(_pair(path[stage]), np.zeros(2), 0.0)
        # Somebody who is hidden only by other people must not be run up to.
        unpeopled = look._replace(ranges=free_ranges(building, pose.place, [], look.dwell > 0))
        distance = LOOK_FROM if unpeopled.sight(places)[1][chosen] else 0.0
        return Goal(_pair(places[chosen]), np.zeros(2), distance, ATTENTION * in_sight[chosen])

    def _choose(
        self, planner: Planner, pose: Pose, places: Array, chances: Array, in_sight: Array
    ) -> tuple[int, Array]:
        """Which of the places, and the path to it."""
        ways, grid = planner.ways(pose.place), planner.grid
        paths = ways.towards(planner.cells(places))
        first = planner.points.flat[
            paths[min(round(SETTING_OUT / grid.resolution), len(paths) - 1)]
        ]
        bearings = np.angle(np.where(in_sight, places, first) - complex(*pose.place))
        steps = under_way(paths).sum(0) - round(SEEN_FROM / grid.resolution)
        travel = ways.costs.flat[paths[steps.clip(0), np.arange(len(places))]] * ~in_sight
        turns = np.abs(np.angle(np.exp(1j * (DIRECTIONS - pose.yaw))))[:, None]
        rates = np.where(in_sight, URGENCY, 1) * chances * _alike(DIRECTIONS[:, None] - bearings)
        rates /= GLANCE + travel / PACE + turns / TURN_RATE
        loyalty = 0.0 if self._direction is None else _alike(DIRECTIONS - self._direction)
        best = (rates.sum(1) * (1 + LOYALTY * loyalty)).argmax()
        self._direction = float(DIRECTIONS[best])
        company = (np.abs(places[:, None] - places) < TOGETHER) @ rates[best]
        chosen = int((company * _alike(self._direction - bearings)).argmax())
        return chosen, planner.points.flat[paths[:, chosen]]
