"""Starting the real nodes in real processes, and using them as a user would."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil
import rclpy
from ament_index_python import get_package_share_path
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from tracking_bringup.isolation import isolate
from tracking_interfaces.action import Follow
from tracking_interfaces.msg import GuardState, Target
from tracking_interfaces.srv import SelectTarget
from tracking_util.boxes import Box
from tracking_util.ros.box_messages import box_message
from tracking_util.ros.spinning import spinning

T = TypeVar("T")
PATIENCE = 60.0  # s; generous, so that a busy machine is no failure
ROBOT = (sys.executable, "-m", "tracking_bringup.robot")


def until(condition: Callable[[], T | None], what: str, patience: float = PATIENCE) -> T:
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.03)
    return value


@contextmanager
def private_ros() -> Iterator[None]:
    isolate()
    profile = get_package_share_path("tracking_bringup") / "config" / "fastdds_loopback.xml"
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(profile)  # as the docs advise for drivers
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.shutdown()


@contextmanager
def running(*nodes: Node) -> Iterator[None]:
    with spinning(nodes, threading.Event()):
        yield


class Program:
    """A process, with its output kept. Leaving the block presses Ctrl-C."""

    def __init__(self, *command: object, **options: Any) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            words = list(map(str, command))
            self.process = psutil.Popen(words, stdout=log, stderr=subprocess.STDOUT, **options)

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def child(self, executable: str) -> psutil.Process:
        def named() -> psutil.Process | None:
            for child in self.process.children(recursive=True):
                with suppress(psutil.Error):
                    if any(Path(word).name == executable for word in child.cmdline()[:3]):
                        return child
            return None

        return until(named, f"the {executable} process")

    def end(self) -> None:
        if self.process.poll() is None:
            family = [self.process, *self.process.children(recursive=True)]
            self.process.send_signal(signal.SIGINT)
            for straggler in psutil.wait_procs(family, 15)[1]:
                straggler.kill()

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.end()
        print(self.output[-6000:], file=sys.stderr)  # pytest shows it only for a failed test
        self._folder.cleanup()


class User(Node):
    def __init__(self, namespace: str = "") -> None:
        super().__init__("user", namespace=namespace)
        self.target, self.guard, self.targets = Target(), GuardState(), 0
        self.create_subscription(Target, "target", self._on_target, 10)
        self.create_subscription(GuardState, "guard/state", lambda m: setattr(self, "guard", m), 10)
        self._follow = ActionClient(self, Follow, "follow")
        self._known: dict[str, Any] = {}

    def _on_target(self, target: Target) -> None:
        self.target, self.targets = target, self.targets + 1

    def target_place(self) -> tuple[float, float] | None:
        target = self.target
        return (target.position.x, target.position.y) if target.has_position else None

    def send(self, kind: Any, name: str, request: Any = None) -> Any:
        if name not in self._known:
            self._known[name] = self.create_client(kind, name)
        until(self._known[name].service_is_ready, f"the {name} service")
        return self._known[name].call_async(request or kind.Request())

    def call(self, kind: Any, name: str, request: Any = None, patience: float = PATIENCE) -> Any:
        return until(self.send(kind, name, request).result, f"an answer from {name}", patience)

    def insist(self, kind: Any, name: str, request: Any = None) -> Any:
        """Call until it succeeds. A call to a process that has just died is never answered."""

        def attempt() -> Any:
            with suppress(TimeoutError):
                if (answer := self.call(kind, name, request, patience=3)).success:
                    return answer
            return time.sleep(0.2)

        return until(attempt, f"{name} to succeed")

    def set(self, node: str, name: str, value: object) -> None:
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        result = self.call(SetParameters, f"{node}/set_parameters", request).results[0]
        assert result.successful, result.reason

    def wait_until_active(self) -> None:
        self.insist(Trigger, "lifecycle_manager/is_active")

    def select(self, box: Box | None = None) -> None:
        """By default the nearest person."""
        request = SelectTarget.Request(box=box_message(box or Box(0, 0, 0, 0)))
        self.insist(SelectTarget, "select_target", request)
        seen = self.targets
        until(lambda: self.targets > seen + 1 and self.target.has_position, "the target's range")

    def follow(self, **goal: float) -> Callable[[], Any]:
        """Returns a function that gives the result, once there is one."""

        def attempt() -> Any:
            with suppress(TimeoutError):
                return until(self._follow.send_goal_async(Follow.Goal(**goal)).result, "", 5)
            return None

        until(self._follow.server_is_ready, "the follow action")
        outcome = until(attempt, "the goal to be accepted").get_result_async()
        return lambda: outcome.done() and outcome.result().result
