"""Alerts as a base's sounds and lights. Imports no ROS."""

import math
from enum import IntEnum

from turtlebot_tracking.console.phases import Alert

REPEAT = 2.9  # s between two beeps; alerts come once a second


class Led(IntEnum):
    BLACK = 0
    GREEN = 1
    ORANGE = 2
    RED = 3


class Sound(IntEnum):
    ON = 0
    OFF = 1
    RECHARGE = 2
    BUTTON = 3
    ERROR = 4
    CLEANINGSTART = 5
    CLEANINGEND = 6


COMMANDS: dict[str, type[IntEnum]] = {"led1": Led, "led2": Led, "sound": Sound}  # under commands/
SIGNALS = {
    Alert.IDLE: (Led.BLACK, None),
    Alert.FOLLOWING: (Led.GREEN, None),
    Alert.BEHIND: (Led.ORANGE, Sound.BUTTON),
    Alert.SEARCHING: (Led.RED, Sound.ERROR),
    Alert.BLOCKED: (Led.RED, Sound.RECHARGE),
    Alert.STOPPED: (Led.RED, Sound.OFF),
}


class Signaller:
    """Turns the `alert` topic into commands. While it is idle, the lights are free for others."""

    def __init__(self) -> None:
        self._alert, self._beeped_at = Alert.IDLE, -math.inf

    def commands(self, now: float, word: str) -> dict[str, int]:
        if word not in SIGNALS or word == self._alert == Alert.IDLE:
            return {}
        alert = Alert(word)
        light, sound = SIGNALS[alert]
        commands = {"led1": int(light), "led2": int(light)}
        if sound is not None and (alert != self._alert or now - self._beeped_at >= REPEAT):
            commands["sound"], self._beeped_at = int(sound), now
        self._alert = alert
        return commands
