"""Time for watchdogs, which must not be fooled when the wall clock is set."""

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from rclpy.node import Node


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
