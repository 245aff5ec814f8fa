"""What the last few sightings say about where the target is going."""

import math
from collections import deque

import numpy as np

from tracking_util.arrays import Array
from tracking_util.pose import Pose
from turtlebot_tracking.following.belief import STROLL
from turtlebot_tracking.following.bystanders import STANDING
from turtlebot_tracking.following.controller import Target

STEADYING, TURNING = 0.9, 0.35  # s of sightings that show whether they walk, and which way
PRESSING = 3.5  # s of being too near, from which they seem unable to get past
TOO_NEAR = 0.3  # m inside the set distance
GETTING_ON = 0.25  # m in that time, past the robot or after it as it backs away
HELD_WITHIN = 1.1  # m of the robot
SAME_FRAME = 0.01  # s


class Sightings:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Target]] = deque()
        self._held_since, self._held_at, self._held_gap = 0.0, np.zeros(2), 0.0
        self.walked = np.zeros(2)  # their velocity when they last walked, kept through a stop

    def __bool__(self) -> bool:
        return bool(self._recent)

    def add(self, time: float, target: Target, pose: Pose) -> None:
        if self._recent and time - self._recent[-1][0] < SAME_FRAME:
            return
        gap = math.dist(target.place, pose.place)
        is_roomy = gap > min(target.distance - TOO_NEAR, self._held_gap + GETTING_ON / 2)
        is_new = not self._recent or time - self._recent[-1][0] > PRESSING
        if is_roomy or is_new or math.dist(target.place, self._held_at) > GETTING_ON:
            self._held_since, self._held_at, self._held_gap = time, target.place, gap
        self._recent.append((time, target))
        while time - self._recent[0][0] > STEADYING:
            self._recent.popleft()
        if (speed := np.hypot(*target.velocity)) > 1.5 * STANDING:
            # The pace falls slowly, since people slow down before they stop.
            pace = np.hypot(*self.walked)
            self.walked = target.velocity / speed * max(speed, pace + (speed - pace) / 20)

    def _latest(self, seconds: float = STEADYING) -> list[Target]:
        since = self._recent[-1][0] - seconds
        return [seen for time, seen in self._recent if time >= since]

    @property
    def velocity(self) -> Array:
        """Zero for somebody who stands. Whatever hides a target spoils the last sighting or two."""
        speed = np.median([np.hypot(*seen.velocity) for seen in self._latest()])
        velocity = np.mean([seen.velocity for seen in self._latest(TURNING)], 0)
        return velocity * (min(speed, np.hypot(*velocity)) >= STANDING)

    @property
    def stays_near(self) -> bool:
        """Whether they have stood too near for a while, as somebody does who cannot get past."""
        return self._recent[-1][0] - self._held_since > PRESSING

    @property
    def place(self) -> Array:
        """Where they were last. For one who stood, a passer-by may have spoilt that sighting."""
        if self.velocity.any():
            return self._recent[-1][1].place
        return np.median([seen.place for seen in self._latest()], 0)

    def course(self, trail: Array, *, is_let_past: bool) -> tuple[Array, Array]:
        """Their velocity as they vanish, and when they last walked. `trail` ends at the robot.

        Somebody who walked up to the robot has stopped only because it is in their way.
        """
        if is_let_past and self.stays_near:
            way_back = trail[len(trail) // 2] - self.place
            velocity = STROLL * way_back / max(np.hypot(*way_back), GETTING_ON)
            return velocity, velocity
        towards = trail[-1] - self.place
        is_held = np.hypot(*towards) < HELD_WITHIN and self.walked @ towards > 0
        return self.walked if is_held else self.velocity, self.walked
