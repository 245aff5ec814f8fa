"""`doctor --drive`: a few slow centimetres and a small turn, through the running guard."""

import math
import select
import sys
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.executors import Executor
from std_srvs.srv import Trigger

from tracking_bringup.doctor.findings import Finding
from tracking_bringup.doctor.movement import Move, Snapshot, judge_step, judge_stop, judge_turn
from tracking_interfaces.msg import GuardState
from tracking_util.errors import InputError
from tracking_util.pose import Velocity
from tracking_util.ros.lifecycle import ManagedNode
from turtlebot_tracking.nodes.conversions import twist, velocity_of

STEP, TURN = Velocity(linear=0.05), Velocity(angular=0.15)
DURATION = 1.6  # s of each
AFTER_STOP = 0.7  # s for which the request goes on, and then as long again for the images
PERIOD = 0.05  # s
ANSWER_TIME = 3.0  # s
QUESTION = (
    f"The robot will drive {100 * STEP.linear * DURATION:.0f} cm forward, and then turn "
    f"{math.degrees(TURN.angular * DURATION):.0f} degrees to the left.\n"
    "Put it on level floor, away from stairs, with half a metre free all round. Let it face "
    "something that stands still, 1 to 3 m away.\n"
    "Type yes to drive: "
)


def user_agrees(interrupted: Callable[[], bool]) -> bool:
    print(QUESTION, end="", flush=True)
    while not interrupted():
        if select.select([sys.stdin], [], [], 0.1)[0]:
            return sys.stdin.readline().strip().lower() in ("y", "yes")
    return False


class DriveCheck:
    def __init__(
        self,
        node: ManagedNode[Any],
        executor: Executor,
        snapshot: Callable[[], Snapshot],
        interrupted: Callable[[], bool],
    ) -> None:
        self._node, self._executor = node, executor
        self._snapshot, self._interrupted = snapshot, interrupted
        self._requests = node.create_publisher(Twist, "cmd_vel_requested", 1)
        self._services = {name: node.create_client(Trigger, name) for name in ("arm", "stop")}
        self._guard: GuardState | None = None
        self._commands: list[tuple[float, Velocity]] = []
        node.listen(GuardState, "guard/state", lambda state: setattr(self, "_guard", state), 10)
        node.listen(
            TwistStamped if node.settings.stamped else Twist, "cmd_vel", self._on_command, 50
        )

    def _on_command(self, message: Any) -> None:
        self._commands.append((time.monotonic(), velocity_of(getattr(message, "twist", message))))

    def findings(self) -> Iterator[Finding]:
        """It goes on only while all is well."""
        self._spin(1.5)  # the guard reports once a second
        if self._guard is None or self._guard.armed:
            raise InputError("the guard is silent, or the robot has a goal; stop that first")
        for velocity, judge in ((STEP, judge_step), (TURN, judge_turn)):
            move = self._move(velocity)
            found = [*judge(move), judge_stop(move)]
            yield from found
            if any(finding.mend for finding in found):
                return

    def _move(self, velocity: Velocity) -> Move:
        """The request goes on after `stop`, which the guard must then ignore."""
        before = self._snapshot()
        self._commands.clear()
        try:
            self._call("arm")
            self._spin(DURATION, velocity)
            reason = self._guard.reason if self._guard else ""
        finally:
            self._call("stop")
        self._spin(AFTER_STOP, velocity)
        stopped = self._snapshot().pose
        self._spin(AFTER_STOP)
        return Move(before, self._snapshot(), stopped, self._commanded(), reason)

    def _commanded(self) -> Velocity:
        """The distance and the angle that the guard passed on."""
        spans = [(end - start, sent) for (start, sent), (end, _) in pairwise(self._commands)]
        return Velocity(*(sum(span * sent[axis] for span, sent in spans) for axis in (0, 1)))

    def _call(self, name: str) -> None:
        answer = self._services[name].call_async(Trigger.Request())
        self._executor.spin_until_future_complete(answer, ANSWER_TIME)
        if not (answer.done() and answer.result().success):
            why = answer.result().message if answer.done() else "it did not answer"
            raise InputError(f"the guard did not {name}: {why}")

    def _spin(self, duration: float, request: Velocity | None = None) -> None:
        end, due = time.monotonic() + duration, 0.0
        while time.monotonic() < end:
            if self._interrupted():
                raise KeyboardInterrupt
            if request is not None and time.monotonic() >= due:
                due = time.monotonic() + PERIOD
                self._requests.publish(twist(request))
            self._executor.spin_once(timeout_sec=PERIOD / 5)
