"""Relating another machine's stamps to our clock, when the two do not agree. Imports no ROS."""

import math

CLOCK_DRIFT = 0.0005  # s/s by which two clocks may part: the fastest that NTP slews one
STEP = 0.1  # s; a larger change is a clock being set, or a delay
SETTLING = 0.3  # s
SET_BACK_AFTER = 3  # older stamps in a row, each later than the last


class StampOrder:
    """Tells messages that were repeated or reordered from a clock that was set back."""

    def __init__(self) -> None:
        self._newest = self._previous = -math.inf
        self._older = 0
        self.was_set_back = False

    def advances(self, stamp: float) -> bool:
        rising, self._previous = stamp > self._previous, stamp
        self._older = self._older * rising + 1 if stamp <= self._newest else 0
        self.was_set_back = self._older >= SET_BACK_AFTER
        if self._older and not self.was_set_back:
            return False
        self._newest, self._older = stamp, 0
        return True


class ClockOffset:
    """The offset is the least delay seen, so later delays still show as delays."""

    def __init__(self) -> None:
        self.offset = math.inf  # to add to a stamp
        self._order = StampOrder()
        self._arrival = self._changed = -math.inf

    def observe(self, stamp: float, now: float) -> bool:
        """Returns whether the message is in order."""
        if not self._order.advances(stamp):
            return False
        excess = -math.inf if self._order.was_set_back else now - stamp - self.offset
        if excess < -STEP:
            self.offset, self._changed = now - stamp, now
        elif excess < STEP:  # drift is gradual, so a stream that is late is never taken for it
            self.offset += min(excess, CLOCK_DRIFT * min(abs(now - self._arrival), 1.0))
        self._arrival = now
        return True

    def is_settled(self, now: float) -> bool:
        return math.isfinite(self.offset) and abs(now - self._changed) >= SETTLING
