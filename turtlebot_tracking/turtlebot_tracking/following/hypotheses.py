"""Imagined walks of a target that is out of view, one to each destination."""

import numpy as np

from tracking_util.arrays import Array
from turtlebot_tracking.following.looks import Look

HABITS = 7  # random numbers for each walk
PACES = (0.6, 1.2)  # of the pace at which they were seen to walk
PAUSE = 3.5  # s, on average
WAITS = 0.85  # the share who wait for a robot that is far behind or out of sight, until it is near
FAR_BEHIND, CAUGHT_UP = (3.0, 5.5), (1.5, 3.2)  # m
UNSEEN_FOR = (1.5, 5.0)  # s
HALTS = 0.65  # m before a robot that is in the way
SQUEEZES = 0.3  # the share who get past it all the same


class Walks:
    """Whoever pauses before they set out may stray down another path, and come back."""

    def __init__(
        self, paths: Array, pace: float, asides: Array, habits: Array, *, stood: bool
    ) -> None:
        """`paths` are complex places (steps, walks), and `pace` is in steps a second.

        `asides` are the paths down which they stray, or -1 for no pause. `habits` are from 0 to 1.
        """
        speed, pause, stray, far, near, unseen, waiting = habits
        self._paths, self._asides = paths, asides
        self._paces = pace * np.interp(speed, (0, 1), PACES)
        self._starts = -PAUSE * np.log1p(-pause) * (asides >= 0)
        self._strays = stray * self._starts / 2 * (0.3 if stood else 1)
        self._far, self._near = (
            np.interp(far, (0, 1), FAR_BEHIND),
            np.interp(near, (0, 1), CAUGHT_UP),
        )
        self._patience = np.interp(unseen, (0, 1), UNSEEN_FOR)
        self._would_wait, self._squeezes = waiting < WAITS, pause > 1 - SQUEEZES
        self._waits = self._would_wait & stood
        self._clock, self._unseen = np.zeros((2, len(asides)))  # s of walking, and out of sight
        self.places: Array = paths[0]

    def _places_at(self, clock: Array) -> Array:
        under_way = clock - self._starts
        strayed = np.minimum(np.minimum(clock, -under_way), self._strays)
        steps = (np.where(under_way > 0, under_way, strayed) * self._paces).astype(int)
        paths = np.where(under_way > 0, np.arange(len(steps)), self._asides)
        return self._paths[np.minimum(steps, len(self._paths) - 1), paths]

    def advance(self, look: Look) -> tuple[Array, Array]:
        """Returns each one's distance from the robot, and the s for which they were in view."""
        goes = ~self._waits
        if look.is_narrow:
            then = self._places_at(self._clock + look.duration)
            nearest = np.minimum(HALTS, np.abs(self.places - look.place))
            goes &= (np.abs(then - look.place) >= nearest) | self._squeezes
        self._clock += look.duration * goes
        self.places = self._places_at(self._clock)
        reach, in_sight, rays = look.sight(self.places)
        self._unseen = (self._unseen + look.duration) * ~in_sight
        self._waits &= ~(in_sight & (reach < self._near))
        self._waits |= self._would_wait & ((reach > self._far) | (self._unseen > self._patience))
        return reach, in_sight * look.dwell[rays]
