"""The goal of a page or of the button: starting it, changing its distance, and stopping it."""

import math
import secrets
import threading
from concurrent.futures import Future
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from std_msgs.msg import Empty

from tracking_interfaces.action import Follow
from tracking_interfaces.srv import Disarm
from tracking_util.errors import InputError
from tracking_util.ros.lifecycle import ManagedNode
from turtlebot_tracking.console.connection import PAGE_TIMEOUT
from turtlebot_tracking.following.controller import DISTANCES
from turtlebot_tracking.following.follower import FollowerSettings

FOLLOWER_SILENCE = 3.0  # s


class GoalClient:
    """Both the server's thread and the node's call it."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._now, self._lock = node.now, threading.RLock()
        self._follow = ActionClient(node, Follow, "follow")
        self._disarm = node.create_client(Disarm, "disarm")
        self._parameters = node.create_client(GetParameters, "follower/get_parameters")
        self._alive = node.create_publisher(Empty, "keep_alive", 1)
        self._sent: Any = None  # the future of the newest goal
        self._handle: Any = None
        self._question: Any = None
        self._heard_at = -math.inf
        self._chosen = 0.0  # m; 0 leaves it to the follower
        self._default = FollowerSettings().distance
        self.leader: object = None  # the page that pressed Follow, or the button
        self.is_paused = False
        self.outcome = ""
        self.last_end = secrets.token_hex(4)  # changes whenever a goal ends, or Stop is pressed

    @property
    def distance(self) -> float:
        return self._chosen or self._default

    def follow(self, page: object, last_end: str) -> None:
        """A Follow that was held up in the network must not undo a later Stop."""
        with self._lock:
            if last_end != self.last_end:
                raise InputError("The robot was stopped after you pressed Follow. Press it again.")
            if not self._follow.server_is_ready():
                raise InputError("The follower node is not running.")
            self.leader, self.outcome, self.is_paused = page, "", False
            self._send()

    def set_distance(self, distance: float) -> None:
        if not DISTANCES[0] <= distance <= DISTANCES[1]:
            raise InputError("The distance must be {:g} to {:g} m.".format(*DISTANCES))
        with self._lock:
            self._chosen = distance
            if self.leader is not None:
                self._send()

    def keep_alive(self, page: object) -> None:
        if page is self.leader:
            self._alive.publish(Empty())

    def release(self, page: object) -> None:
        with self._lock:
            if page is not None and page is self.leader:
                self.stop("the page that started it fell silent")

    def stop(self, reason: str = "", *, pause: bool = False) -> Future[None]:
        """A pause differs only in what is shown. The future is done once the guard has answered."""
        reason = reason or ("Pause was pressed" if pause else "Stop was pressed")
        obeyed: Future[None] = Future()
        with self._lock:
            if self._disarm.service_is_ready():
                call = self._disarm.call_async(Disarm.Request(reason=reason))
                call.add_done_callback(lambda _: obeyed.set_result(None))
            if self._handle:
                self._handle.cancel_goal_async()
            self._end(reason)
            self.is_paused = pause
        return obeyed

    def note_disarmed(self, reason: str) -> None:
        """The goal may be anyone's. Ours is stopped, lest a change of distance restart it."""
        with self._lock:
            if self.leader is None:
                self._end(self.outcome or reason)
            else:
                self.stop(reason)

    def check_follower(self) -> None:
        """A follower that has died never sends the result."""
        with self._lock:
            if self.leader is not None and abs(self._now() - self._heard_at) > FOLLOWER_SILENCE:
                self.stop("the follower node stopped answering")

    def ask_default_distance(self) -> None:
        def on_answer(answer: Any) -> None:
            for value in answer.result().values:
                self._default = value.double_value or float(value.integer_value)

        if self._question:
            self._parameters.remove_pending_request(self._question)
        if not self._chosen and self._parameters.service_is_ready():
            question = self._parameters.call_async(GetParameters.Request(names=["distance"]))
            question.add_done_callback(on_answer)
            self._question = question

    def _send(self) -> None:
        """It takes over from the current goal, if there is one."""
        goal = Follow.Goal(distance=self._chosen, keep_alive=PAGE_TIMEOUT)
        self._handle, self._heard_at = None, self._now()
        self._sent = sent = self._follow.send_goal_async(goal, self._on_feedback)
        sent.add_done_callback(self._on_accepted)

    def _on_feedback(self, _: Any) -> None:
        self._heard_at = self._now()

    def _on_accepted(self, sent: Any) -> None:
        with self._lock:
            if self.leader is None:  # Stop was quicker
                sent.result().cancel_goal_async()
            elif sent is self._sent:
                self._handle = handle = sent.result()
                handle.get_result_async().add_done_callback(lambda r: self._on_result(handle, r))

    def _on_result(self, handle: Any, answer: Any) -> None:
        with self._lock:
            if handle is self._handle:
                result = answer.result().result
                self._end("" if result.error_code == result.REPLACED else result.message)

    def _end(self, outcome: str) -> None:
        self.leader = self._sent = self._handle = None
        self.outcome = outcome.removeprefix("the guard disarmed: ").removeprefix("the goal ended: ")
        self.last_end = secrets.token_hex(4)
