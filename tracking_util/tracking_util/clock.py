"""Time for watchdogs, which must not be fooled when the wall clock is set."""

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from tracking_util.offset import ClockOffset

OLDEST = 0.5  # s
LEAD = 0.02  # s by which a stamp from our own clock may seem to be in the future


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
        self._name, self._sender = name, ClockOffset()
        self.problem = ""

    def admit(self, stamp: Time) -> float | None:
        """When the message was measured, or None if it must not be used."""
        now, stamped = self._watchdog.now().nanoseconds * 1e-9, seconds(stamp)
        if stamped == 0:  # some drivers do not stamp
            return now
        if not self._sender.observe(stamped, now):
            self.problem = f"{self._name} has stamps that do not advance"
            return None
        age = self._ros.now().nanoseconds * 1e-9 - stamped
        if not -LEAD < age <= OLDEST:  # another clock stamped it, or it is late
            if not self._sender.is_settled(now):
                return None
            age = now - stamped - self._sender.offset
        self.problem = f"{self._name} arrives {age:.1f} s late" if age > OLDEST else ""
        return None if self.problem else now - max(age, 0.0)
