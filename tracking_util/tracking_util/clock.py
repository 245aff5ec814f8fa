"""Time for watchdogs, which must not be fooled when the wall clock is set."""

import math

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

OLDEST = 0.5  # s


def seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def stamp_at(time: float) -> Time:
    whole, part = divmod(round(time * 1e9), 10**9)
    return Time(sec=whole, nanosec=part)


def watchdog_clock(node: Node) -> Clock:
    """The steady clock on a robot, and the simulator's in a simulation."""
    if node.get_parameter("use_sim_time").value:
        return node.get_clock()
    return Clock(clock_type=ClockType.STEADY_TIME)


class Arrivals:
    """Turns one topic's stamps into watchdog time, and turns away late or reordered messages."""

    def __init__(self, node: Node, name: str) -> None:
        self._ros, self._watchdog = node.get_clock(), watchdog_clock(node)
        self._name = name
        self._last_stamp = self._last_arrival = -math.inf
        self.problem = ""

    def admit(self, stamp: Time) -> float | None:
        """When the message was measured, or None if it must not be used."""
        now, stamped = self._watchdog.now().nanoseconds * 1e-9, seconds(stamp)
        if stamped == 0:  # some drivers do not stamp
            return now
        age = self._ros.now().nanoseconds * 1e-9 - stamped
        if abs(age) > OLDEST:
            self.problem = f"{self._name} is stamped {age:.1f} s behind this machine's clock"
            return None
        # After a pause an earlier stamp is a clock that was set back, since it is fresh.
        if stamped <= self._last_stamp and abs(now - self._last_arrival) < 2 * OLDEST:
            return None
        self._last_stamp, self._last_arrival, self.problem = stamped, now, ""
        return now - max(age, 0.0)
