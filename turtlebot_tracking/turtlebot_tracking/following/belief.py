"""Where a target that has vanished could be.

Each hypothesis is a destination with a way of walking there. All are walked afresh over the map
as it is now known, and lose weight for the time that they would have been in the camera's view.
"""

import math
from collections.abc import Sequence

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.hypotheses import HABITS, Walks
from turtlebot_tracking.following.looks import RAYS, Look, free_ranges
from turtlebot_tracking.following.planner import Planner
from turtlebot_tracking.following.shapes import drawn
from turtlebot_tracking.following.ways import Ways, under_way

REACH = 7.0  # m round the place where the target was last seen
SPACING = 3  # cells between two destinations
STEP = 1.15  # cells, since some steps are diagonal
NEARBY, EFFORT = 2.0, 20.0  # m of a way, and of its cost, by which a destination is less likely
THROUGH_WALL, UNSEEN_DOOR = 0.3, 0.1  # m where a wall may be that do the same, and at most by this
STROLL = 0.6  # m/s
SETTING_OUT = 1.2  # m of a way that show in which direction it leads
PERSISTENCE = 2.2  # how strongly a walker keeps their direction, as in a von Mises distribution
PAUSES = (0.6, 0.15)  # the share who pause and then go anywhere, of those who stood and who walked
RANGES, FOUND_IN = (0.5, 0.8, 3.5, 6.0), (0.8, 0.2, 0.2, 2.0)  # m, and the s to find somebody there
FORESIGHT = 0.7  # s until the robot can have turned to look
SURPRISE, COMES_IN = 0.025, 8.0  # the chance of a m² nearby, and the s unwatched that restore it
UNIMAGINED = 0.001  # of the walks; once fewer are left, they are no longer believed
MEMORY = 60.0  # s in which what a look has shown fades


class Belief:
    def __init__(self, place: Array, velocity: Array, walked: Array, half_view: float) -> None:
        """`walked` is their velocity when they last walked."""
        self._place, self.half_view = place, half_view
        self._speed, self._pace = math.hypot(*velocity), max(math.hypot(*walked), STROLL)
        self._heading = complex(*(velocity if self._speed else walked))
        self.bounds = np.array([place - REACH, place + REACH])
        self.looks: list[Look] = []
        self._dwell, self._duration = np.zeros(len(RAYS)), 0.0

    def watch(self, yaw: float, elapsed: float) -> None:
        self._dwell += elapsed * (np.cos(RAYS - yaw) > math.cos(0.9 * self.half_view))
        self._duration += elapsed

    def conclude_look(self, building: Grid, pose: Pose, people: Sequence[Array]) -> None:
        ranges = free_ranges(building, pose.place, people, self._dwell > 0)
        self.looks.append(Look(complex(*pose.place), self._duration, ranges, self._dwell))
        self._dwell, self._duration = np.zeros(len(RAYS)), 0.0

    def hypotheses(self, planner: Planner) -> tuple[Array, Array]:
        """Complex places, and their chances."""
        walks, prior = self._walks(planner)
        evidence = np.zeros(len(prior))
        for look in [*self.looks, self.looks[-1]._replace(duration=FORESIGHT, dwell=0 * RAYS)]:
            reach, in_view = walks.advance(look)
            evidence *= 1 - look.duration / MEMORY
            evidence += in_view / np.interp(reach, RANGES, FOUND_IN)
        # With a heavy tail, since the map and the tracks may be wrong about what was in view.
        weights = prior / (1 + evidence / 2) ** 3
        places, merged = np.unique(walks.places, return_inverse=True)
        nearby, chances = self._unwatched(planner)
        return np.append(places, nearby), np.append(
            np.bincount(merged, weights / (weights.sum() + UNIMAGINED)), chances
        )

    def _unwatched(self, planner: Planner) -> tuple[Array, Array]:
        """For walks that were not imagined: whoever waits for a robot is never far from it."""
        places = planner.points[::SPACING, ::SPACING][
            planner.room[::SPACING, ::SPACING] > 1.5 * BODY
        ]
        reach, in_sight, _ = self.looks[-1].sight(places)
        places = places[in_sight & (RANGES[1] < reach) & (reach < RANGES[2])]
        chances = np.zeros(len(places))
        for look in self.looks:
            _, in_sight, rays = look.sight(places)
            chances += (1 - chances) * min(look.duration / COMES_IN, 1)
            chances *= np.exp(-(in_sight * look.dwell[rays]) / FOUND_IN[1])
        return places, chances * SURPRISE * (SPACING * planner.grid.resolution) ** 2

    def _walks(self, planner: Planner) -> tuple[Walks, Array]:
        """Also their probabilities before anything was looked at."""
        ways, step = self._ways(planner), STEP * planner.grid.resolution
        ends = (
            np.arange(planner.room.size).reshape(planner.room.shape)[::SPACING, ::SPACING].ravel()
        )
        # The same draws each time, so that the belief changes only with what is seen.
        draws = np.random.default_rng(0).random((2 + HABITS, ends.size))
        kept = ways.costs.flat[ends] < ways.costs.flat[ends].min() + 3 * REACH
        ends, draws = ends[kept], draws[:, kept]
        cells = ways.towards(ends)
        paths, walking = planner.points.ravel()[cells], under_way(cells)
        lengths = step * walking.sum(0)
        walled = step * (walking & planner.likely_wall.ravel()[cells]).sum(0)
        anywhere = np.exp(-ways.costs.flat[ends] / EFFORT) / (NEARBY + lengths)
        anywhere *= np.maximum(np.exp(-walled / THROUGH_WALL), UNSEEN_DOOR)
        anywhere *= np.interp(planner.room.flat[ends], (BODY, 2 * BODY), (0.01, 1))
        setting_out = paths[min(round(SETTING_OUT / step), len(paths) - 1)] - complex(*self._place)
        turns = np.angle(setting_out * self._heading.conjugate())
        onwards = anywhere * np.exp(PERSISTENCE * np.cos(turns))
        anywhere, onwards = anywhere / anywhere.sum(), onwards / onwards.sum()
        pauses = draws[0] < np.interp(self._speed, (0, STROLL), PAUSES)
        asides = np.where(pauses, np.searchsorted(onwards.cumsum()[:-1], draws[1]), -1)
        walks = Walks(paths, self._pace / step, asides, draws[2:], stood=not self._speed)
        return walks, np.where(pauses, anywhere, onwards)

    def _ways(self, planner: Planner) -> Ways:
        """People keep away from walls, and a wall that has been seen in part goes on."""
        needed = BODY * np.where(planner.likely_wall, 1.1, 0.7)  # a seen door may be mapped narrow
        effort = 1 + 6 * planner.likely_wall + 100 * (planner.room_now < needed)
        effort = effort + 2 * (1 - planner.room / (2 * BODY)).clip(0)
        effort[drawn(planner.grid, [self._place], BODY)] = 1  # they may be ranged into a wall
        return Ways(effort, planner.cell(self._place), planner.grid.resolution)
