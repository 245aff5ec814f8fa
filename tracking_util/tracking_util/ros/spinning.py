"""Running nodes until Ctrl-C, and stopping the robot on the way out."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from tracking_util.commands import watch_signals
from tracking_util.ros.lifecycle import ManagedNode

ENDING_TIME = 10  # s after which a process that has not managed to end is killed


@contextmanager
def spinning(nodes: Sequence[Node], ended: threading.Event) -> Iterator[None]:
    """Give each node a thread, so that none can delay another. If one fails, all end."""

    def spin(node: Node, executor: SingleThreadedExecutor) -> None:
        try:
            while not ended.is_set():
                try:
                    executor.spin_once()
                except InvalidHandle:  # a subscription went with a deactivation while ready
                    continue
        finally:
            ended.set()
            if isinstance(node, ManagedNode):
                node.wind_down()
                for _ in range(20):  # lets the answers of what was just ended go out
                    executor.spin_once(timeout_sec=0)

    executors = [SingleThreadedExecutor(context=node.context) for node in nodes]
    threads = []
    for node, executor in zip(nodes, executors, strict=True):
        executor.add_node(node)
        threads.append(threading.Thread(target=spin, args=(node, executor), name=node.get_name()))
        threads[-1].start()
    try:
        yield
    finally:
        ended.set()
        for executor in executors:
            executor.create_task(lambda: None)  # a mere wake would not end its wait
        for thread in threads:
            thread.join()
        time.sleep(0.1)  # for the last messages to leave
        for node, executor in zip(nodes, executors, strict=True):
            executor.shutdown(0.2)  # left to the garbage collector, it may print a traceback
            node.destroy_node()


@contextmanager
def ros_until_signal() -> Iterator[Callable[[], bool]]:
    """ROS, and a function that says whether Ctrl-C was pressed.

    rclpy's own handler would shut ROS down before a last zero velocity could be sent.
    """
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield watch_signals()
    finally:
        rclpy.shutdown()


def run(*factories: Callable[[], Node]) -> None:
    ended = threading.Event()
    with ros_until_signal() as interrupted, spinning([make() for make in factories], ended):
        while not (interrupted() or ended.wait(0.05)):
            pass
        signal.alarm(ENDING_TIME)  # a node that lingered would keep its successor from starting
        if not interrupted():
            raise SystemExit(1)
