"""A constant-velocity Kalman filter for something that moves on the floor."""

import math

import numpy as np

from tracking_models.arrays import Array

AGILITY = 0.25  # m²/s³: how readily walkers change their velocity
EXACT, ROUGH = 0.09, 0.6  # m: a fix's error, mostly the swing of the legs
COAST = 1.5  # s for which an unseen walker is taken to keep going


class Motion:
    def __init__(self, time: float, place: Array) -> None:
        self.time = time
        self._state = np.array([place, (0.0, 0.0)])
        self._covariance = np.diag([EXACT**2, 0.3])  # the same on both axes

    @property
    def place(self) -> Array:
        return self._state[0]

    @property
    def velocity(self) -> Array:
        return self._state[1]

    def expected(self, time: float) -> Array:
        return self.place + self.velocity * min(time - self.time, COAST)

    def surprise(self, time: float, place: Array, exact: bool = True) -> float:
        """Distance from the expected place, over the most that a walker could have strayed."""
        gap = abs(time - self.time)
        unsure = 2 * math.sqrt(self._covariance[0, 0])
        reach = 0.25 + unsure + 0.7 * gap + (0.0 if exact else 2.5 * ROUGH)
        return math.dist(place, self.expected(time)) / reach

    def update(self, time: float, place: Array, exact: bool = True) -> None:
        gap = min(max(time - self.time, 0.0), COAST)
        step = np.array([[1, gap], [0, 1]])
        wander = AGILITY * np.array([[gap**3 / 3, gap**2 / 2], [gap**2 / 2, gap]])
        state, covariance = step @ self._state, step @ self._covariance @ step.T + wander
        gain = covariance[0] / (covariance[0, 0] + (EXACT if exact else ROUGH) ** 2)
        self._state = state + np.outer(gain, place - state[0])
        self._covariance = covariance - np.outer(gain, covariance[0])
        self.time = time
