"""What the last few sightings say about where the target is going."""

import math
from collections import deque

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.following.bystanders import STANDING
from turtlebot_tracking.following.controller import Target

STEADYING = 0.9  # s of sightings from which the velocity is taken
APPROACH = 2.0  # s of them that show whether the target came at the robot
ALONGSIDE = 1.3  # m within which somebody who comes nearer is about to pass
TOO_NEAR = 0.3  # m inside the set distance
SAME_FRAME = 0.01  # s
AT_EDGE = 0.7  # of half the view


class Sightings:
    def __init__(self, half_view: float) -> None:
        self._half_view = half_view
        self._recent: deque[tuple[float, Target]] = deque()
        self.seen_from = Pose()

    def __bool__(self) -> bool:
        return bool(self._recent)

    def add(self, time: float, target: Target, pose: Pose) -> None:
        if self._recent and time - self._recent[-1][0] < SAME_FRAME:
            return
        self._recent.append((time, target))
        self.seen_from = pose
        while time - self._recent[0][0] > APPROACH:
            self._recent.popleft()

    def _latest(self) -> list[Target]:
        since = self._recent[-1][0] - STEADYING
        return [seen for time, seen in self._recent if time >= since]

    @property
    def velocity(self) -> Array:
        """Zero for somebody who stands. Whatever hides a target spoils the last sighting or two."""
        velocity = np.median([seen.velocity for seen in self._latest()], 0)
        return velocity * (np.hypot(*velocity) >= STANDING)

    @property
    def stays_near(self) -> bool:
        """Whether they have been too near for a while, as somebody is who cannot get past."""
        gaps = [
            math.dist(seen.place, self.seen_from.place) - seen.distance for _, seen in self._recent
        ]
        is_long = self._recent[-1][0] - self._recent[0][0] > 0.9 * APPROACH
        moved = math.dist(self._recent[0][1].place, self._recent[-1][1].place)
        return is_long and max(gaps) < -TOO_NEAR and moved < TOO_NEAR

    @property
    def place(self) -> Array:
        """Where they were last. For one who stood, a passer-by may have spoilt that sighting."""
        if self.velocity.any():
            return self._recent[-1][1].place
        return np.median([seen.place for seen in self._latest()], 0)

    @property
    def passing(self) -> Array | None:
        """Where they go, if they came up to the robot or left the view close beside it."""
        first, last = (at - self.seen_from.place for at in (self._recent[0][1].place, self.place))
        far, (near, bearing) = np.hypot(*first), self.seen_from.polar(self.place)
        if self.velocity @ last > 0:  # they are leaving, and their velocity says where to
            return None
        is_passing = near < ALONGSIDE and self.velocity @ last < 0
        is_passing |= near < self._recent[-1][1].distance - TOO_NEAR
        if is_passing and far > 0:
            return -first / far
        if near < ALONGSIDE and abs(bearing) > AT_EDGE * self._half_view:
            heading = self.seen_from.yaw + math.copysign(math.pi / 2, bearing) + bearing
            return np.array([math.cos(heading), math.sin(heading)])
        return None
