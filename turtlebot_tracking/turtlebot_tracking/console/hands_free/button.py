"""Telling a deliberate press from one that is held, bouncing or stale. Imports no ROS."""

import math
from enum import Enum, auto

SHORTEST_PRESS, LONGEST_PRESS = 0.035, 1.5  # s of a click; a Kobuki reports every 0.02
LONG_PRESS = 3.0  # s
QUIET = 0.3  # s for which it must be up, both before and after a click
BUTTON_TIMEOUT = 1.5  # s without a report, after which it is not known what the button did


class Press(Enum):
    CLICK = auto()
    HOLD = auto()


class Button:
    """Any contact may stop the robot at once. Only a whole, clean press may do more."""

    def __init__(self) -> None:
        self._is_down = self._is_clean = False
        self._heard_at = self._down_at = self._up_at = -math.inf

    def hear(self, time: float, *, is_down: bool, is_fresh: bool = True) -> bool:
        """Returns whether it has just gone down. `time` is when the base read it."""
        went_down = is_down and not self._is_down
        if went_down:
            self._down_at, self._is_clean = time, time - self._up_at >= QUIET
        elif self._is_down and not is_down:
            self._up_at = time
        self._is_clean &= is_fresh and time - self._heard_at <= BUTTON_TIMEOUT
        self._is_down, self._heard_at = is_down, time if is_fresh else -math.inf
        return went_down

    def spend(self) -> None:
        """This press has stopped the robot, and does nothing more."""
        self._is_clean = False

    def press(self, now: float) -> Press | None:
        """Each press is returned once, when it is known what kind it is."""
        if not self._is_clean:
            return None
        if self._is_down:
            self._is_clean = self._heard_at - self._down_at < LONG_PRESS
            return None if self._is_clean else Press.HOLD
        if now - self._up_at < QUIET:
            return None
        self._is_clean = False
        is_brief = SHORTEST_PRESS <= self._up_at - self._down_at <= LONGEST_PRESS
        return Press.CLICK if is_brief and now - self._up_at <= BUTTON_TIMEOUT else None
