"""What the nodes put out over time, in a recording or in its replay."""

from typing import Any

import numpy as np

from tracking_interfaces.msg import GuardState, Target
from tracking_util.arrays import Array
from tracking_util.pose import Velocity
from turtlebot_tracking.nodes.conversions import velocity_of

OUTPUTS = ("cmd_vel", "target", "guard/state")
COMMAND_LIFE = 0.6  # s after the last command, when a base stops by itself


class Timeline:
    def __init__(self) -> None:
        self.target, self.guard, self.command = Target(), GuardState(), Velocity()
        self._commands = [(-np.inf, 0.0, 0.0)]
        self._states = [(-np.inf, Target.NO_TARGET, "")]

    @property
    def has_commands(self) -> bool:
        return len(self._commands) > 1

    def hear(self, topic: str, time: float, message: Any) -> None:
        """`time` is in seconds since the start, and never falls."""
        if topic == "cmd_vel":
            self.command = velocity_of(getattr(message, "twist", message))
            self._commands.append((time, *self.command))
            return
        if topic == "target":
            self.target = message
        else:
            self.guard = message
        if (state := (self.target.status, self.guard.reason)) != self._states[-1][1:]:
            self._states.append((time, *state))

    def commands_at(self, times: Array) -> Array:
        """(n, 2): the linear and angular velocity that was in force."""
        commands = np.array(self._commands)
        latest = commands[np.searchsorted(commands[:, 0], times, "right") - 1]
        return np.where((times - latest[:, 0] <= COMMAND_LIFE)[:, None], latest[:, 1:], 0.0)

    def states_at(self, times: Array) -> list[tuple[int, str]]:
        """The target's status, and the guard's reason."""
        after = np.searchsorted([state[0] for state in self._states], times, "right")
        return [self._states[index - 1][1:] for index in after]
