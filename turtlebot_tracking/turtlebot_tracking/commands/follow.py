"""Follow the chosen target, or the nearest person if there is none. Ctrl-C cancels."""

import argparse
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future
from rclpy.utilities import remove_ros_args
from std_msgs.msg import Empty

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import Target
from tracking_interfaces.srv import SelectTarget
from tracking_util.boxes import Box
from tracking_util.commands import at_least, exit_status
from tracking_util.errors import InputError
from tracking_util.ros.box_messages import box_message
from tracking_util.ros.qos import LATEST
from tracking_util.ros.spinning import ros_until_signal

DISCOVERY = 10.0  # s
FEEDBACK_TIMEOUT = 10.0  # s without feedback, after which the goal is given up
WAITS = (2.0, 4.0, 8.0)  # s for the answer to each attempt


def _answer(node: Node, ask: Callable[[], Future]) -> Any:
    """Asks again, since a server drops its answer to a client that it has not discovered yet."""
    for wait in WAITS:
        rclpy.spin_until_future_complete(node, future := ask(), timeout_sec=wait)
        if future.done():
            return future.result()
    raise InputError(f"the nodes did not answer within {sum(WAITS):g} s")


def _show(feedback: Follow.Feedback) -> None:
    reach = "" if math.isnan(feedback.range) else f"{feedback.range:.2f} m"
    print(f"\r{feedback.elapsed:6.1f} s  {feedback.state:10} {reach:8}", end="", flush=True)


def _result(
    node: Node, follow: ActionClient, goal: Follow.Goal, interrupted: Callable[[], bool]
) -> Follow.Result:
    """Feedback shows that the follower lives. The graph can deny it while discovery goes on."""
    heard = math.inf

    def on_feedback(message: Any) -> None:
        nonlocal heard
        heard = time.monotonic()
        _show(message.feedback)

    def send() -> Future:
        if interrupted():
            raise KeyboardInterrupt
        return follow.send_goal_async(goal, on_feedback)

    handle = _answer(node, send)
    outcome, heard, is_silent = handle.get_result_async(), time.monotonic(), False
    try:
        while not (outcome.done() or interrupted() or is_silent):
            rclpy.spin_once(node, timeout_sec=0.05)
            is_silent = time.monotonic() - heard > FEEDBACK_TIMEOUT
    finally:  # also if the terminal has gone
        if not outcome.done():
            _answer(node, handle.cancel_goal_async)
    result = (outcome.result() or _answer(node, handle.get_result_async)).result
    if is_silent and result.error_code == result.CANCELLED:
        raise InputError(f"the follower sent no feedback for {FEEDBACK_TIMEOUT:g} s")
    return result


def _has_target(node: Node, interrupted: Callable[[], bool]) -> bool:
    heard: list[Target] = []
    subscription = node.create_subscription(Target, "target", heard.append, LATEST)
    deadline = time.monotonic() + DISCOVERY
    while not heard:
        if interrupted() or time.monotonic() > deadline:
            raise InputError("the tracker sends nothing: no colour images are arriving")
        rclpy.spin_once(node, timeout_sec=0.1)
    node.destroy_subscription(subscription)
    return bool(heard[-1].status != Target.NO_TARGET)


def _follow(args: argparse.Namespace, interrupted: Callable[[], bool]) -> int:
    request = SelectTarget.Request(id=args.person)
    if args.box is not None:
        request = SelectTarget.Request(mode=request.BOX, box=box_message(Box.parse(args.box)))
    node = Node("follow_command", namespace=args.namespace)
    select = node.create_client(SelectTarget, "select_target")
    follow = ActionClient(node, Follow, "follow")
    alive = node.create_publisher(Empty, "keep_alive", 1)  # so that killing this stops the robot
    deadline = time.monotonic() + DISCOVERY
    while not (select.service_is_ready() and follow.server_is_ready()):
        time.sleep(0.1)
        if interrupted() or time.monotonic() > deadline:
            raise InputError(
                "the tracker and follower are not running in this namespace and domain"
            )
    if not (args.nearest or args.person or args.box) and _has_target(node, interrupted):
        print("keeping the chosen target; --nearest takes the nearest person instead")
    elif (selected := _answer(node, lambda: select.call_async(request))).success:
        print(selected.message)
    else:
        raise InputError(selected.message)
    goal = Follow.Goal(distance=args.distance, time_limit=args.time_limit, keep_alive=2.0)
    goal.side = getattr(Follow.Goal, args.side.upper())
    node.create_timer(0.2, lambda: alive.publish(Empty()))
    result = _result(node, follow, goal, interrupted)
    print(f"\n{result.message}")
    return int(result.error_code not in (result.NONE, result.CANCELLED))


def main() -> None:
    parser = argparse.ArgumentParser("./run follow", description=__doc__)
    whom = parser.add_mutually_exclusive_group()
    whom.add_argument("--nearest", action="store_true", help="choose the nearest person anew")
    whom.add_argument("--box", metavar="x,y,w,h", help="choose what is in this box")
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
