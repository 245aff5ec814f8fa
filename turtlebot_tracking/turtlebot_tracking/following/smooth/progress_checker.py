"""Whether the robot is getting anywhere."""

import math

from tracking_util.arrays import Array

MOVED = 0.1  # m
LONGEST_DELAY = 10.0  # s that are counted
LATE = 1.0  # s of a stall before it counts as a delay
RECOVERY = 0.5  # s of delay that are forgotten in a second


class ProgressChecker:
    def __init__(self) -> None:
        self._anchor: Array | None = None
        self.standing = 0.0  # s since it last moved
        self.stalled = 0.0  # s of that in which it had somewhere to go; a turn counts less
        self.crowded = 0.0  # s for which it has stood with a stranger close by
        self.delayed = 0.0  # the same, but it runs down slowly, or no detour would be finished

    def update(
        self, place: Array, dt: float, turn_rate: float, *, has_way: bool, is_crowded: bool
    ) -> None:
        if self._anchor is None or math.dist(place, self._anchor) > MOVED:
            self._anchor, self.standing, self.stalled = place, 0.0, 0.0
        self.standing += dt
        self.stalled = (self.stalled + dt / (1 + abs(turn_rate))) * has_way
        self.crowded = min(max(self.crowded + dt * (1 if is_crowded else -1), 0.0), self.standing)
        rate = 1 if self.stalled > LATE else -RECOVERY
        self.delayed = min(max(self.delayed + dt * rate, 0.0), LONGEST_DELAY)

    def restart(self) -> None:
        self._anchor = None
