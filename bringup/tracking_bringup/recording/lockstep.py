"""Letting nodes finish all their work between two steps of the world."""

import time
from collections.abc import Callable, Iterable

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.lifecycle import LifecycleNode
from rclpy.node import Node
from rclpy.task import Task

SETTLE_TIMEOUT = 120  # s


class _OrderedExecutor(SingleThreadedExecutor):
    """rclpy keeps nodes in a set, so the order of their callbacks would change from run to run."""

    def get_nodes(self) -> list[Node]:
        return sorted(super().get_nodes(), key=Node.get_name)


class Lockstep:
    """Within one process DDS delivers as it publishes, so no work left means no message left."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._executor = _OrderedExecutor()
        self._waiting: set[Task] = set()
        for node in nodes:
            self._executor.add_node(node)

    def remove(self, node: Node) -> None:
        self._executor.remove_node(node)
        node.destroy_node()

    def close(self) -> None:
        """DDS removes its files from /dev/shm only once nothing holds on to a node."""
        for node in self._executor.get_nodes():
            self.remove(node)
            for waitable in list(node.waitables):
                waitable.destroy()
            if isinstance(node, LifecycleNode):  # rclpy leaves this to the garbage collector
                node._state_machine.destroy_when_not_in_use()

    def settle(self) -> None:
        while self._round():
            pass

    def settle_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + SETTLE_TIMEOUT
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"gave up waiting for {what}")
            self._executor.spin_once(timeout_sec=0.01)
        self.settle()

    def _round(self) -> bool:
        """Run all that is ready. An action's coroutine is always ready, and is no sign of work."""
        worked = False
        while True:
            try:
                task, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:
                return worked
            task()
            worked |= task.done() or task not in self._waiting
            if task.done():
                self._waiting.discard(task)
                task.result()
            else:
                self._waiting.add(task)
