"""The base's battery, and that of the computer which it carries."""

import math
from typing import Any

import psutil
from sensor_msgs.msg import BatteryState

from tracking_util.ros.lifecycle import ManagedNode
from turtlebot_tracking.console.settings import ConsoleSettings

BATTERY_TIMEOUT = 15.0  # s; a Create 3 reports every five
RECOVERY = 0.1  # of the charge; a Kobuki's voltage rises again whenever it stops
COMPUTER_PERIOD = 10.0  # s


class Batteries:
    def __init__(self, node: ManagedNode[ConsoleSettings]) -> None:
        self._node, self._reports = node, node.inbox(BatteryState, "battery_state")
        self._base: dict[str, Any] = {}
        self._heard_at = self._asked_at = -math.inf
        self.is_computer_low = False

    @property
    def base(self) -> dict[str, Any] | None:
        return self._base if abs(self._node.now() - self._heard_at) < BATTERY_TIMEOUT else None

    @property
    def is_low(self) -> bool:
        return self.is_computer_low or bool(self.base and self.base["low"])

    def poll(self) -> None:
        now, least = self._node.now(), self._node.settings.low_battery
        for battery in self._reports:
            if 0 <= battery.percentage <= 1:
                charging = battery.power_supply_status == battery.POWER_SUPPLY_STATUS_CHARGING
                low = battery.percentage < least + RECOVERY * self._base.get("low", False)
                percent, self._heard_at = round(100 * battery.percentage), now
                self._base = {"percent": percent, "charging": charging, "low": low and not charging}
        if abs(now - self._asked_at) > COMPUTER_PERIOD:
            own, self._asked_at = psutil.sensors_battery(), now
            self.is_computer_low = bool(own and not own.power_plugged and own.percent < 100 * least)
