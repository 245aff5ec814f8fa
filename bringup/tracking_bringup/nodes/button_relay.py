"""A base's button on the `button` topic."""

import math
import time

from builtin_interfaces.msg import Time
from rclpy.node import Node
from sensor_msgs.msg import Joy
from std_msgs.msg import Header

PERIOD = 0.25  # s


class ButtonRelay:
    """Sends each change, and repeats the state for as long as the base is heard."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(Joy, "button", 20)
        self.is_down, self._sent_at = False, -math.inf

    def hear(self, stamp: Time, *, is_down: bool) -> None:
        if is_down != self.is_down or time.monotonic() - self._sent_at >= PERIOD:
            self.is_down, self._sent_at = is_down, time.monotonic()
            self._publisher.publish(Joy(header=Header(stamp=stamp), buttons=[int(is_down)]))
