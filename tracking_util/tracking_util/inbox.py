"""Messages that are read when they are needed. Waking rclpy's executor costs more than most do."""

import time
from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.subscription import Subscription


def has_waited(info: dict[str, Any], seconds: float) -> bool:
    received = info["received_timestamp"] * 1e-9  # 0 where the middleware keeps none
    return bool(received and time.time() - received > seconds)


class NeverRun(CallbackGroup):
    """The executor leaves this group's subscriptions alone."""

    def can_execute(self, entity: object) -> bool:
        return False


class Inbox:
    def __init__(self, subscription: Subscription, within: float) -> None:
        self.subscription, self._within = subscription, within

    def __iter__(self) -> Iterator[Any]:
        """Takes the waiting messages, oldest first."""
        subscription = self.subscription
        with subscription.handle:
            while taken := subscription.handle.take_message(subscription.msg_type, False):
                if not has_waited(taken[1], self._within):
                    yield taken[0]
