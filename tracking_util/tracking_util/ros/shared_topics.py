"""Subscribing to messages as large as images.

An image crosses in fragments. From a driver with Fast DDS's default buffers a best-effort reader
gets few images whole, so we read reliably whenever the publisher allows it.

But a new reliable reader hangs for ever in `rcl_take` if fragments of its topic already reach its
process: Fast DDS 2.14 frees the partial image when the publisher sends a GAP for it, and keeps the
pointer. So a process has one subscription to each topic, which its nodes share, and that is made
only once the publisher's reliability is known.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from tracking_util.ros.lifecycle import ManagedNode, silent
from tracking_util.ros.qos import LATEST

POLL = 0.25  # s
Callback = Callable[[Any], None]


class _SharedTopic:
    def __init__(self, kind: type, name: str) -> None:
        self._kind, self._name, self._lock = kind, name, threading.Lock()
        self._listeners: dict[Callback, ManagedNode[Any]] = {}
        self._unread: dict[Callback, Any] = {}
        self._owner: ManagedNode[Any] | None = None
        self._subscription: Any = None
        self._reliable = False

    def join(self, node: ManagedNode[Any], callback: Callback) -> None:
        self._listeners[callback] = node
        self.match(node)

    def leave(self, callback: Callback) -> None:
        with self._lock:
            del self._listeners[callback]
            self._unread.pop(callback, None)
            if not self._listeners:
                self._unsubscribe()

    def match(self, node: ManagedNode[Any]) -> None:
        publishers = node.get_publishers_info_by_topic(self._name)
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        with self._lock:
            if not offered or (self._owner and not self._reliable):
                return
            reliable = offered == {ReliabilityPolicy.RELIABLE}
            if self._owner is None or not reliable:  # a change to best-effort is safe
                self._unsubscribe()
                self._owner, self._reliable = node, reliable
                qos = QoSProfile(depth=1) if reliable else LATEST
                self._subscription = node.create_subscription(
                    self._kind,
                    self._name,
                    partial(self._share, node),
                    qos,
                    event_callbacks=silent(),
                )

    def _unsubscribe(self) -> None:
        if self._owner:
            self._owner.destroy_subscription(self._subscription)
        self._owner = None

    def _share(self, owner: ManagedNode[Any], message: Any) -> None:
        """Each node reads it on its own thread, and skips messages if it is slow."""
        for callback, node in list(self._listeners.items()):
            self._unread[callback] = message
            if node is owner:
                self._deliver(node, callback)
            else:
                node.executor.create_task(self._deliver, node, callback)

    def _deliver(self, node: ManagedNode[Any], callback: Callback) -> None:
        message = self._unread.pop(callback, None)
        if message is not None and node.active:
            callback(message)


_topics: dict[tuple[object, type, str], _SharedTopic] = {}


def listen_to_images(node: ManagedNode[Any], kind: type, topic: str, callback: Callback) -> None:
    """Until the node is deactivated."""
    name = node.resolve_topic_name(topic)
    shared = _topics.setdefault((node.context, kind, name), _SharedTopic(kind, name))
    node.at_deactivation(partial(shared.leave, callback))
    shared.join(node, callback)
    node.every(POLL, partial(shared.match, node))
