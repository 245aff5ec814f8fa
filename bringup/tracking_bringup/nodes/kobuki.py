"""Kobuki's sensors, which are the same under ROS 1 and ROS 2."""

import math
from typing import Any

from sensor_msgs.msg import BatteryState

from tracking_interfaces.msg import Hazards

FULL, NEARLY_EMPTY = 16.5, 13.2  # V, which Kobuki's own driver calls 100% and 5%
CHARGING, CHARGED = 4, 2  # bits of `charger`
B0 = 1  # its bit of `buttons`
BATTERY_PERIOD = 1.0  # s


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
