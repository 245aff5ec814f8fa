"""Subscribing to messages as large as images."""

from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from tracking_util.lifecycle import ManagedNode
from tracking_util.qos import LATEST


def listen_to_large(
    node: ManagedNode[Any], kind: type, topic: str, callback: Callable[[Any], None]
) -> None:
    """Reliably whenever the publisher allows it.

    An image crosses in fragments. From a driver with Fast DDS's default buffers, a best-effort
    reader gets few images whole.
    """
    reliable, stop = False, node.listen(kind, topic, callback)

    def match() -> None:
        nonlocal reliable, stop
        publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        if offered and reliable != (offered == {ReliabilityPolicy.RELIABLE}):
            stop()
            reliable = not reliable
            stop = node.listen(kind, topic, callback, QoSProfile(depth=1) if reliable else LATEST)

    node.every(0.5, match)
