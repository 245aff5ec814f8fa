"""Choosing the place from which the camera would see most of where the target could be."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import UNKNOWN
from turtlebot_tracking.following.belief import REACH, VIEW, Belief
from turtlebot_tracking.following.controller import BODY
from turtlebot_tracking.following.planner import STRIDE, Planner

OPEN_FOR = 2.5  # m that a view typically reaches into what is not on the map
DIRECTIONS = np.linspace(0, math.tau, 36, endpoint=False)
SPACING = 5  # coarse cells between the viewpoints that are tried
PACE, TURN_RATE, GLANCE = 0.5, 1.0, 5.0  # m/s, rad/s and s, for the time that a view takes
AT_VIEWPOINT = 0.25  # m
NEXT_VIEWS = 0.3  # the worth of what it could see from the same place by turning on
LOYALTY = 1.4  # how much better another viewpoint must be before the robot changes its mind


class Viewpoint(NamedTuple):
    place: Array
    heading: float


class Search:
    def __init__(self, belief: Belief) -> None:
        self.belief = belief
        self.viewpoint: Viewpoint | None = None

    def has_arrived(self, pose: Pose) -> bool:
        return not self.viewpoint or math.dist(pose.place, self.viewpoint.place) < AT_VIEWPOINT

    def choose(self, planner: Planner, pose: Pose, unseen: float) -> None:
        """The viewpoint that rules out the most for the time that it takes."""
        belief, travel = self.belief.probabilities(planner, unseen), planner.travel_costs()
        lattice = np.zeros(belief.shape, bool)
        lattice[::SPACING, ::SPACING] = True
        places = planner.coarse_places()[lattice & planner.stopping_places() & (travel < 4 * REACH)]
        places = places[np.hypot(*(places - pose.place).T) > 1.5 * AT_VIEWPOINT]
        # Once there, only what it sees from where it really stands counts.
        held = (
            [pose.place if self.has_arrived(pose) else self.viewpoint.place]
            if self.viewpoint
            else []
        )
        places = np.vstack([*held, pose.place, places])
        cells, visible = self.belief.sight(places, DIRECTIONS)
        unknown = planner.grid.cells[::STRIDE, ::STRIDE] == UNKNOWN
        haze = (unknown + 8 * planner.likely_wall[::STRIDE, ::STRIDE]).astype(np.float32)
        reaches = np.exp(haze[cells].cumsum(2) * np.float32((VIEW[0] - VIEW[1]) / OPEN_FOR))
        along_rays = (belief[cells] * visible * reaches) @ VIEW
        in_view = round(2 * self.belief.half_view / DIRECTIONS[1]) - 1 | 1
        gains = uniform_filter1d(along_rays, in_view, mode="wrap")
        if self.viewpoint:
            gains[0, round(self.viewpoint.heading / DIRECTIONS[1])] *= LOYALTY
        columns, rows = (planner.cell(places) // STRIDE).T
        times = self._times(places, travel[rows, columns], pose)
        directions = (gains / times).argmax(1)
        first = np.arange(len(places)), directions
        rates = (gains[first] + NEXT_VIEWS * along_rays.sum(1) / in_view) / times[first]
        rates[0] *= 1 if self.has_arrived(pose) else LOYALTY
        best = rates.argmax()
        direction = directions[best]
        self.viewpoint = Viewpoint(places[best], float(DIRECTIONS[direction]))

    def _times(self, places: Array, travel: Array, pose: Pose) -> Array:
        """(places, directions): to turn towards a place, drive there, and turn to look."""
        offsets = (places - pose.place) @ (1, 1j)
        headings = np.where(np.abs(offsets) > BODY, np.angle(offsets), pose.yaw)
        turns = np.abs(np.angle(np.exp(1j * (headings - pose.yaw))))[:, None]
        turns = turns + np.abs(np.angle(np.exp(1j * (DIRECTIONS - headings[:, None]))))
        return travel[:, None] / PACE + turns / TURN_RATE + GLANCE
