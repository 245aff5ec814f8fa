"""Select a target and follow it, showing progress. Ctrl-C cancels."""

import argparse
import math
import sys
import threading
import time
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future
from rclpy.utilities import remove_ros_args
from std_msgs.msg import Empty

from tracking_interfaces.action import Follow
from tracking_interfaces.srv import SelectTarget
from tracking_util.box_messages import box_message
from tracking_util.boxes import Box
from tracking_util.commands import at_least, exit_status
from tracking_util.errors import InputError
from tracking_util.spinning import ros_until_signal

PATIENCE = 10.0  # s


def _answer(node: Node, future: Future) -> Any:
    rclpy.spin_until_future_complete(node, future, timeout_sec=PATIENCE)
    if not future.done():
        raise InputError(f"the nodes did not answer within {PATIENCE:g} s")
    return future.result()


def _show(message: Any) -> None:
    feedback = message.feedback
    reach = "" if math.isnan(feedback.range) else f"{feedback.range:.2f} m"
    print(f"\r{feedback.elapsed:6.1f} s  {feedback.state:10} {reach:8}", end="", flush=True)


def _follow(args: argparse.Namespace, interrupted: threading.Event) -> int:
    request = SelectTarget.Request(id=args.person)
    if args.box is not None:
        request = SelectTarget.Request(mode=request.BOX, box=box_message(Box.parse(args.box)))
    node = Node("follow_command", namespace=args.namespace)
    select, follow = (
        node.create_client(SelectTarget, "select_target"),
        ActionClient(node, Follow, "follow"),
    )
    deadline = time.monotonic() + PATIENCE
    while not (select.service_is_ready() and follow.server_is_ready()):
        if interrupted.wait(0.1) or time.monotonic() > deadline:
            raise InputError(
                "the tracker and follower are not running in this namespace and domain"
            )
    selected = _answer(node, select.call_async(request))
    if not selected.success:
        raise InputError(selected.message)
    print(selected.message)
    if interrupted.is_set():
        return 0
    goal = Follow.Goal(distance=args.distance, time_limit=args.time_limit, keep_alive=2.0)
    goal.side = getattr(Follow.Goal, args.side.upper())
    alive = node.create_publisher(Empty, "keep_alive", 1)  # so that killing this stops the robot
    node.create_timer(0.2, lambda: alive.publish(Empty()))
    handle = _answer(node, follow.send_goal_async(goal, _show))
    outcome = handle.get_result_async()
    try:
        while not (outcome.done() or interrupted.is_set()) and follow.server_is_ready():
            rclpy.spin_once(node, timeout_sec=0.05)
    finally:  # also if the terminal has gone
        if not outcome.done():
            _answer(node, handle.cancel_goal_async())
    result = _answer(node, outcome).result
    print(f"\n{result.message}")
    return int(result.error_code not in (result.NONE, result.CANCELLED))


def main() -> None:
    parser = argparse.ArgumentParser("./run follow", description=__doc__)
    whom = parser.add_mutually_exclusive_group()
    whom.add_argument("--box", metavar="x,y,w,h", help="default: the nearest person")
    whom.add_argument("--person", type=at_least(1), default=0, metavar="ID", help="from `people`")
    parser.add_argument(
        "--distance", type=float, default=0.0, help="in metres; default: the node's"
    )
    parser.add_argument("--side", choices=["behind", "left", "right"], default="behind")
    parser.add_argument("--time-limit", type=float, default=0.0, help="in seconds; default: none")
    parser.add_argument("--namespace", default="")
    args = parser.parse_args(remove_ros_args(sys.argv)[1:])

    def run() -> int:
        with ros_until_signal() as interrupted:
            return _follow(args, interrupted)

    sys.exit(exit_status(run))


if __name__ == "__main__":
    main()
