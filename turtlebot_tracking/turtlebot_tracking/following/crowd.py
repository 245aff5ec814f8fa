"""What people cost a trajectory, if they keep going as they are. Places are complex numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.following.controller import BODY, LEAST_GAP, Person

PASSING_SPEEDS = (0.25, 0.7)  # m/s at the least gap, and at the edge of personal space
SPARE = 0.15  # m that it stops earlier for somebody straight ahead
GRAZE = (0.01, 0.04)  # m by which it may near somebody whom it is passing: a third of the gap
TRUSTED_FOR = 1.5  # s; somebody unseen for longer may have gone, and only slows the robot


def passing_speed(gaps: float | Array, space: float) -> Any:
    """No limit beyond `space`."""
    return np.interp(gaps, (LEAST_GAP, space), PASSING_SPEEDS, right=np.inf)


class Crowd:
    def __init__(self, people: Sequence[Person], radius: float, personal_space: float) -> None:
        self._apart, self._space = BODY + radius, personal_space
        states = np.array([(p.place, p.velocity) for p in people]).reshape(-1, 2, 2) @ (1, 1j)
        self._places, self._velocities = states.T[:, :, None]
        self._is_there = np.array([person.unseen < TRUSTED_FOR for person in people])[:, None]

    def _offsets(self, places: Array, time: float) -> Array:
        return self._places + self._velocities * time - places

    def speed_limit(self, places: Array, ahead: Array, stop: Array, time: float) -> Array:
        """The closer it would pass somebody within its `stop` of braking, the slower."""
        if not len(self._places):
            return np.array(np.inf)
        local = self._offsets(places, time) / ahead
        gaps = np.abs(local - np.minimum(local.real, stop + SPARE)) - self._apart
        limits = passing_speed(gaps, self._space)
        # Somebody who has come up alongside must not keep the robot from leaving.
        present = np.abs(local) - self._apart
        closes = gaps < present - (present / 3).clip(*GRAZE)
        limits[(gaps < LEAST_GAP) & closes & self._is_there] = 0
        return np.where(local.real > 0, limits, np.inf).min(0)

    def intrusion(self, places: Array, time: float, until: float) -> Array:
        """How deep each place is in walkers' personal space between two times, from 0 to 1 each.

        The route allows for those who stand.
        """
        if not self._velocities.any():
            return np.zeros(())
        offsets, velocities = self._offsets(places, time), self._velocities
        nearest_in = (-offsets * velocities.conj()).real / (np.abs(velocities) ** 2 + 1e-9)
        gaps = np.abs(offsets + velocities * nearest_in.clip(0, until - time)) - self._apart
        return ((1 - gaps / (self._space + LEAST_GAP)).clip(0) ** 2 * (velocities != 0)).sum(0)
