"""Kobuki's sensors, beeper and lights, which are the same under ROS 1 and ROS 2."""

import math
from enum import IntEnum
from typing import Any

from sensor_msgs.msg import BatteryState

from tracking_interfaces.msg import Hazards
from turtlebot_tracking.console.phases import Alert

FULL, NEARLY_EMPTY = 16.5, 13.2  # V, which Kobuki's own driver calls 100% and 5%
CHARGING, CHARGED = 4, 2  # bits of `charger`
BATTERY_PERIOD = 1.0  # s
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


def hazards_of(sensors: Any) -> Hazards:
    """From SensorState. Kobuki's events would miss a bumper that is already pressed."""
    return Hazards(
        bumper=bool(sensors.bumper), cliff=bool(sensors.cliff), wheel_drop=bool(sensors.wheel_drop)
    )


def battery_of(sensors: Any) -> BatteryState:
    volts = sensors.battery / 10
    share = 0.05 + 0.95 * (volts - NEARLY_EMPTY) / (FULL - NEARLY_EMPTY)
    unknown = dict.fromkeys(
        ("temperature", "current", "charge", "capacity", "design_capacity"), math.nan
    )
    battery = BatteryState(voltage=volts, percentage=min(max(share, 0.0), 1.0), **unknown)
    battery.present, battery.power_supply_status = True, battery.POWER_SUPPLY_STATUS_DISCHARGING
    if sensors.charger & CHARGING:
        battery.power_supply_status = battery.POWER_SUPPLY_STATUS_CHARGING
    elif sensors.charger & CHARGED:
        battery.power_supply_status = battery.POWER_SUPPLY_STATUS_FULL
    return battery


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
