import re
import shutil
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from tracking_system_tests.harness import ROBOT, Program, User, private_ros, running, until
from tracking_system_tests.standin import Habits, StandIn

UNDISCOVERED = "the guard (is not running|fell silent|did not answer)"
ONLY_FOLLOWING = ("--no-matting", "--console", "off", "--no-button")


@pytest.fixture(scope="session", autouse=True)
def ros():
    with private_ros():
        yield


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    """The nodes' own topic names, with hazards required."""
    path = tmp_path_factory.mktemp("profile") / "standin.yaml"
    path.write_text("description: the stand-in\n")
    return path


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


class Rig(SimpleNamespace):
    def is_moving(self):
        return bool(self.room.commands) and self.room.commands[-1][1] > 0.05

    def has_moved(self):
        """If rclpy drops a goal's answer, the robot has arrived before the goal is sent again."""
        return any(linear > 0.05 for _, linear, _ in list(self.room.commands))

    def is_still(self):
        return not any(self.room.commands[-1][1:])

    def _try(self, goal):
        self.room.meet()
        time.sleep(0.5)
        self.user.select()
        self.room.commands.clear()
        result = self.user.follow(**goal)
        until(lambda: self.has_moved() or result(), "the robot to move")
        return result

    def set_off(self, **goal):
        """The target keeps walking away, so the robot has no reason of its own to stop."""
        for _ in range(4):  # the follower may not have discovered a guard that has just started
            result = self._try(goal)
            if not (result() and re.match(UNDISCOVERED, result().message)):
                break
        assert not result()
        self.room.walking = 0.25
        return result

    def halts_and_stays(self):
        self.room.walking = 0.0
        until(self.is_still, "a zero velocity", patience=3)
        count = len(self.room.commands)
        time.sleep(0.7)
        return not any(any(command[1:]) for command in self.room.commands[count:])


@pytest.fixture(scope="session")
def rig(profile):
    @contextmanager
    def start(*options, habits=Habits(), namespace="", command=None):  # noqa: B008
        robot, user = StandIn(habits, namespace), User(namespace)
        usual = ("--profile", profile, "--namespace", namespace, *ONLY_FOLLOWING)
        with ExitStack() as stack:
            stack.enter_context(running(robot, user))
            program = stack.enter_context(Program(*command or (*ROBOT, *usual, *options)))
            user.wait_until_active()
            yield Rig(robot=robot, room=robot.room, user=user, program=program)

    return start
