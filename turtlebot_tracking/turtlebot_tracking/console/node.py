"""The console node: what the page shows, and what its buttons do."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.action import ActionClient
from rclpy.client import Client
from sensor_msgs.msg import Image
from std_msgs.msg import Empty

from tracking_interfaces.action import Follow
from tracking_interfaces.msg import GuardState, People, Target
from tracking_interfaces.srv import Disarm, Matte, SelectTarget
from tracking_models.crops import shrunk
from tracking_util.box_messages import box_message, box_of
from tracking_util.boxes import Box
from tracking_util.diagnostics import Report
from tracking_util.errors import InputError
from tracking_util.lifecycle import ManagedNode
from tracking_util.pixels import to_bgr
from tracking_util.qos import EVERY, LATEST
from tracking_util.spinning import run
from turtlebot_tracking.console.access import invitation, listen
from turtlebot_tracking.console.server import SILENCE, Server
from turtlebot_tracking.console.settings import ConsoleSettings
from turtlebot_tracking.console.wording import Situation, in_words
from turtlebot_tracking.tracking.states import Status

FRESH = 1.5  # s
WIDEST = 640  # px of video
REPORTERS = ("ros1_bridge", "tracker", "guard", "follower")  # causes before their effects


class ConsoleNode(ManagedNode[ConsoleSettings]):
    """The server's thread calls the public methods."""

    def __init__(self, **options: Any) -> None:
        super().__init__("console", ConsoleSettings, **options)
        self._select = self.create_client(SelectTarget, "select_target")
        self._matte = self.create_client(Matte, "matte")
        self._disarm = self.create_client(Disarm, "disarm")
        self._follow = ActionClient(self, Follow, "follow")
        self._alive = self.create_publisher(Empty, "keep_alive", 1)
        self.watchers = 0

    def connect(self) -> None:
        self._watching: ExitStack | None = None
        self._leader: object = None  # the page that sent the goal
        self._goal: Any = None
        self._situation, self._complaints = Situation(), dict.fromkeys(REPORTERS, "")
        self._guard, self._target, self._people = GuardState(), Target(), People()
        self._target_at = -math.inf
        self._image: Image | None = None
        self._encoded: tuple[Image | None, bytes | None] = None, None
        listener = listen(self.settings)
        self._server = Server(self, listener)
        # Printed, not logged, because anyone on the ROS network can read the log.
        print(invitation(listener, self._server.token), flush=True)
        self.every(0.2, self._watch)

    def halt(self) -> None:
        self.release(self._leader)
        self._server.close()

    def report(self) -> Report:
        return Report("serving", values={"pages": str(self.watchers)})

    def _watch(self) -> None:
        """Listen only while a page is open, which also spares the tracker its drawing."""
        if self.watchers and self._watching is None:
            self._watching = ExitStack()
            for kind, topic, callback in (
                (Image, "target/image", lambda image: setattr(self, "_image", image)),
                (People, "people", lambda people: setattr(self, "_people", people)),
                (Target, "target", self._on_target),
                (GuardState, "guard/state", lambda state: setattr(self, "_guard", state)),
                (DiagnosticArray, "/diagnostics", self._on_diagnostics),
            ):
                qos = EVERY if kind is DiagnosticArray else LATEST
                self._watching.callback(self.listen(kind, topic, callback, qos))
        elif self._watching and not self.watchers:
            self._watching.close()
            self._watching = self._image = None

    def _on_target(self, target: Target) -> None:
        self._target, self._target_at = target, time.monotonic()

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            name = status.name.removeprefix(self.get_namespace()).lstrip("/")
            if name in self._complaints:
                self._complaints[name] = status.message * (status.level != DiagnosticStatus.OK)

    def state(self) -> dict[str, Any]:
        target, image, guard = self._target, self._image, self._guard
        fresh = time.monotonic() - self._target_at < FRESH
        elsewhere = "following" * guard.armed  # the goal may be someone else's
        situation = replace(
            self._situation,
            status=Status(target.status) if fresh else None,
            goal_state=self._situation.goal_state or elsewhere,
            guard_reason=guard.reason * guard.armed,
            complaint=next(filter(None, self._complaints.values()), ""),
        )
        headline, reason = in_words(situation)
        others = [b for b in map(box_of, self._people.boxes) if b.overlap(box_of(target.box)) < 0.4]
        return {
            "headline": headline,
            "reason": reason,
            "live": fresh,
            "tracking": fresh and target.status == Target.TRACKING,
            "following": bool(situation.goal_state),
            "distance": round(target.range, 1) if fresh and target.has_position else None,
            "people": [b.scaled(1 / image.width, 1 / image.height) for b in others]
            if image
            else [],
        }

    def picture(self) -> bytes | None:
        """The newest frame as a JPEG, encoded once however many pages ask."""
        if (image := self._image) is not None and image is not self._encoded[0]:
            small = shrunk(to_bgr(image), WIDEST / image.width)
            jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()
            self._encoded = image, jpeg
        return self._encoded[1] if image else None

    @staticmethod
    def _ask(client: Client, request: Any, read: Callable[[Any], Any]) -> Future[Any]:
        if not client.service_is_ready():
            raise InputError(f"the {client.srv_name} service is not running")
        answer: Future[Any] = Future()

        def on_done(call: Any) -> None:
            with suppress(InvalidStateError):  # the page has gone
                answer.set_result(read(call.result()))

        client.call_async(request).add_done_callback(on_done)
        return answer

    def select(self, shares: list[float]) -> Future[str]:
        """A point or a box, as shares of the picture."""
        if (image := self._image) is None or len(shares) not in (2, 4):
            raise InputError("there is no picture to select in")
        pixels = [
            float(s * side)
            for s, side in zip(shares, [image.width, image.height] * 2, strict=False)
        ]
        request = SelectTarget.Request(mode=SelectTarget.Request.PIXEL, x=pixels[0], y=pixels[1])
        if len(pixels) == 4:
            request = SelectTarget.Request(mode=request.BOX, box=box_message(Box(*pixels)))
        self._situation = replace(self._situation, outcome="")
        return self._ask(
            self._select, request, lambda reply: "" if reply.success else reply.message
        )

    def cut_out(self) -> Future[bytes]:
        request = Matte.Request(tracked_target=True, return_cutout=True)
        return self._ask(
            self._matte, request, lambda r: r.message if r.error_code else bytes(r.cutout_png)
        )

    def follow(self, page: object) -> None:
        if not self._follow.server_is_ready():
            self._situation = Situation(outcome="the follower is not running")
            return
        self._leader, self._goal, self._situation = page, None, Situation(goal_state="waiting")
        self._sent = sent = self._follow.send_goal_async(
            Follow.Goal(keep_alive=SILENCE), self._on_feedback
        )
        sent.add_done_callback(self._on_accepted)

    def _on_accepted(self, sent: Any) -> None:
        goal = sent.result()
        if self._leader is None or sent is not self._sent:  # Stop was quicker
            goal.cancel_goal_async()
            return
        self._goal = goal

        def on_result(answer: Any) -> None:
            if goal is self._goal:
                self._leader = self._goal = None
                self._situation = Situation(outcome=answer.result().result.message)

        goal.get_result_async().add_done_callback(on_result)

    def _on_feedback(self, message: Any) -> None:
        if self._leader is not None:
            self._situation = Situation(goal_state=message.feedback.state)

    def hear(self, page: object) -> None:
        if page is self._leader:
            self._alive.publish(Empty())

    def release(self, page: object) -> None:
        if page is not None and page is self._leader:
            self.stop("the page that started it fell silent")

    def stop(self, reason: str = "Stop was pressed") -> Future[None]:
        """The future is done once the guard has answered."""
        obeyed: Future[None] = Future()
        call = self._disarm.call_async(Disarm.Request(reason=reason))
        call.add_done_callback(lambda _: obeyed.set_result(None))
        goal, self._leader, self._goal = self._goal, None, None
        self._situation = Situation(outcome=reason)
        if goal:
            goal.cancel_goal_async()
        return obeyed


def main() -> None:
    run(ConsoleNode)
