"""Messages that are read when they are needed. Waking rclpy's executor costs more than most do."""

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.subscription import Subscription


class NeverRun(CallbackGroup):
    """The executor leaves this group's subscriptions alone."""

    def can_execute(self, entity: object) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node, subscription: Subscription) -> None:
        self._node, self._subscription = node, subscription

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def __iter__(self) -> Iterator[Any]:
        """Takes the waiting messages, oldest first."""
        subscription = self._subscription
        with subscription.handle:
            while taken := subscription.handle.take_message(subscription.msg_type, False):
                yield taken[0]
