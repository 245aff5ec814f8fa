"""A constant-velocity Kalman filter for a place on the floor, or in the image."""

import math

import numpy as np

from tracking_util.arrays import Array

COAST = 1.5  # s for which an unseen walker is taken to keep going
VELOCITY_SPREAD = 0.8  # m/s: the spread of velocities, before any is known
TAILS = 4.0  # degrees of freedom of the errors' t-distribution
ANYWHERE = 12.0  # m² in which a new person may turn up


def log_odds(squared_errors: Array, dimensions: int) -> Array:
    """A t-distribution's log density, less its value at the centre."""
    return -(TAILS + dimensions) / 2 * np.log1p(squared_errors / TAILS)


class Motion:
    """Uncertainty is in metres, and the same on both axes. `scale` is units of place to a metre."""

    def __init__(self, time: float, place: Array, noise: float, agility: float) -> None:
        self.time, self.scale, self._agility = time, 1.0, agility
        self.noise, self.measurements = noise, 1  # the latest one's error, and how many there were
        self._state = np.array([place, (0.0, 0.0)], float)
        self._covariance = noise**2, 0.0, VELOCITY_SPREAD**2  # of place, of both, and of velocity

    @property
    def place(self) -> Array:
        return self._state[0]

    @property
    def velocity(self) -> Array:
        return self._state[1]

    def expected(self, time: float) -> Array:
        return self.place + self.velocity * min(time - self.time, COAST)

    def take_over(self, other: "Motion") -> None:
        """From a filter of the same walker that has measured them better."""
        self.time, self.noise = other.time, other.noise
        self._state, self._covariance = other._state, other._covariance

    def shift(self, offset: Array) -> None:
        self._state = np.array([self.place + offset, self.velocity])

    def _predicted(self, time: float) -> tuple[float, float, float]:
        (place, both, velocity), gap = self._covariance, max(time - self.time, 0.0)
        wander = self._agility * gap
        return (
            place + gap * (2 * both + gap * (velocity + wander / 3)),
            both + gap * (velocity + wander / 2),
            velocity + wander,
        )

    def variance(self, time: float) -> float:
        """Of the place, along either axis."""
        return self._predicted(time)[0]

    def covariance(self, time: float) -> Array:
        """Of x, y, vx and vy."""
        place, both, velocity = self._predicted(time)
        return np.kron([[place, both], [both, velocity]], np.eye(2))

    def likelihood(self, time: float, places: Array, noise: float) -> Array:
        """The log odds that each of `places` (n, 2) is this walker's, not a new person's."""
        variance = self._predicted(time)[0] + max(noise, self.noise) ** 2
        errors = np.square((places - self.expected(time)) / self.scale).sum(-1) / variance
        return log_odds(errors, 2) + math.log(max(ANYWHERE / (math.tau * variance), 1))

    def update(self, time: float, place: Array, noise: float) -> None:
        (along, both, velocity), expected = self._predicted(time), self.expected(time)
        if noise < self.noise:  # rough places share one error, which does not average out
            along += self.noise**2 - noise**2
        total, error = along + noise**2, place - expected
        self._state = np.array(
            [expected + along / total * error, self.velocity + both / total * error]
        )
        self._covariance = (
            along * noise**2 / total,
            both * noise**2 / total,
            velocity - both**2 / total,
        )
        self.time, self.noise, self.measurements = time, noise, self.measurements + 1
