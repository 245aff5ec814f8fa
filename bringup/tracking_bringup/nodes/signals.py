"""Alerts as a base's sounds and lights. Imports no ROS."""

import math
from enum import IntEnum
from typing import NamedTuple

from turtlebot_tracking.console.phases import Alert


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
# Kobuki has only these colours and sounds. Other bases get the like of them.
COLOURS = {Led.GREEN: (0, 255, 0), Led.ORANGE: (255, 110, 0), Led.RED: (255, 0, 0)}
NOTES = {  # Hz
    Sound.ON: (780, 1040),
    Sound.OFF: (520, 390, 260),
    Sound.RECHARGE: (330, 0, 330),
    Sound.BUTTON: (660,),
    Sound.ERROR: (880, 660, 440),
    Sound.CLEANINGSTART: (520, 660, 780),
    Sound.CLEANINGEND: (990, 0, 990, 0, 990),
}


class Signal(NamedTuple):
    light: Led
    sound: Sound | None = None
    period: float = math.inf  # s between two sounds; a little short, as alerts come once a second


SIGNALS = {
    Alert.IDLE: Signal(Led.BLACK),
    Alert.FOLLOWING: Signal(Led.GREEN),
    Alert.BEHIND: Signal(Led.ORANGE, Sound.BUTTON, 2.9),
    Alert.SEARCHING: Signal(Led.RED, Sound.ERROR, 2.9),
    Alert.BLOCKED: Signal(Led.RED, Sound.RECHARGE, 2.9),
    Alert.STOPPED: Signal(Led.RED, Sound.OFF),
    Alert.CALLING: Signal(Led.RED, Sound.BUTTON, 9.9),
    Alert.PAUSED: Signal(Led.ORANGE),
    Alert.COUNTDOWN: Signal(Led.ORANGE, Sound.BUTTON, 0.8),
    Alert.CHOSEN: Signal(Led.GREEN, Sound.CLEANINGSTART),
    Alert.RECOGNISED: Signal(Led.GREEN, Sound.ON),
    Alert.NOBODY: Signal(Led.RED, Sound.ERROR),
    Alert.BATTERY: Signal(Led.RED, Sound.CLEANINGEND),
}


class Signaller:
    """Turns the `alert` topic into commands. While it is idle, the lights are free for others."""

    def __init__(self) -> None:
        self._alert, self._beeped_at, self._beeps = Alert.IDLE, -math.inf, 0

    def commands(self, now: float, word: str) -> dict[str, int]:
        if word not in SIGNALS or word == self._alert == Alert.IDLE:
            return {}
        alert = Alert(word)
        light, sound, period = SIGNALS[alert]
        commands = {"led1": int(light), "led2": int(light)}
        if sound is not None and (alert != self._alert or now - self._beeped_at >= period):
            commands["sound"], self._beeped_at, self._beeps = int(sound), now, self._beeps + 1
        if alert is Alert.COUNTDOWN:  # the two lights take turns
            commands[f"led{1 + self._beeps % 2}"] = int(Led.BLACK)
        self._alert = alert
        return commands
