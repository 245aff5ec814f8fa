"""Relating another machine's stamps to our clock, when the two do not agree. Imports no ROS."""

import math

DRIFT = 0.001  # s/s by which two clocks may part
STEP = 0.1  # s; a larger change is a clock being set, or a backlog draining
SETTLING = 0.3  # s
REORDERING = 1.0  # s for which older stamps are taken for reordered messages


class ClockOffset:
    """The offset is the least delay seen, so later delays still show as delays."""

    def __init__(self) -> None:
        self.offset = math.inf  # to add to a stamp
        self._stamp = self._arrival = self._changed = -math.inf

    def observe(self, stamp: float, now: float) -> bool:
        """Returns whether the message is in order."""
        if stamp <= self._stamp:
            if stamp == self._stamp or abs(now - self._arrival) < REORDERING:
                return False
            self.offset = math.inf  # the sender's clock was set back
        allowed = self.offset + DRIFT * min(abs(now - self._arrival), 1.0)
        if now - stamp < allowed - STEP:
            self._changed = now
        self.offset, self._stamp, self._arrival = min(allowed, now - stamp), stamp, now
        return True

    def is_settled(self, now: float) -> bool:
        return math.isfinite(self.offset) and abs(now - self._changed) >= SETTLING
