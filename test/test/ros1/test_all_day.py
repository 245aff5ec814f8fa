"""The service on a ROS 1 TurtleBot, used by its button, as a lab would from power-on."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest
from netbook import NEEDS_ROS1, Netbook
from std_msgs.msg import String
from std_srvs.srv import Trigger

from tracking_bringup.nodes.signals import Led, Sound
from tracking_interfaces.msg import Target
from tracking_interfaces.srv import SelectTarget
from tracking_system_tests.harness import Program, User, running, until
from turtlebot_tracking.console.hands_free.toggle import REST

pytestmark = NEEDS_ROS1
SERVICE = (sys.executable, "-m", "tracking_bringup.service")
NAME = ("--namespace", "day")
COUNTDOWN = 2.0  # s
CLICK = "press 5"


class Lab(ExitStack):
    def __init__(self, folder):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        # The longest time-out, since Chromium shares the machine.
        own = f"/**: {{ros__parameters: {{port: {port}, countdown: {COUNTDOWN}, timeout: 0.5}}}}"
        (folder / "own.yaml").write_text(own)
        self.netbook, self.user, self.alerts = Netbook(folder), User("day"), []
        self.options = ("--ros1-master", self.netbook.uri, "--params", folder / "own.yaml")
        self.env = os.environ | {"XDG_STATE_HOME": str(folder)}
        self.user.create_subscription(String, "alert", lambda m: self.alerts.append(m.data), 10)
        self.enter_context(self.netbook)
        self.enter_context(running(self.user))

    def power_on(self):
        words = (*SERVICE, "run", *NAME, "--no-matting", "--composed", *self.options)
        self.program = self.enter_context(Program(*words, env=self.env))
        until(lambda: "console is active" in self.program.output, "the nodes")

    def link(self, *options):
        shown = subprocess.check_output([*SERVICE, "link", *NAME, *options], env=self.env)
        return re.search(r"http://\S+", shown.decode())[0]

    def hears(self, alert):
        until(lambda: alert in self.alerts, f"the alert {alert}", patience=20)

    def press(self, how=CLICK):
        time.sleep(REST)
        self.alerts.clear()
        self.netbook.do(how)

    def stays_still(self, seconds):
        until(lambda: not self.netbook.is_moving(), "a stop", patience=3)
        before = len(self.netbook.velocities())
        time.sleep(seconds)
        return not any(any(sent[:2]) for sent in self.netbook.velocities()[before:])

    def is_disarmed(self):
        return not self.user.guard.armed

    def sets_off(self):
        self.press()
        self.hears("chosen")
        until(self.netbook.is_moving, "the robot to move")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """The service starts before the robot's drivers do."""
    with Lab(tmp_path_factory.mktemp("day")) as lab:
        lab.power_on()
        lab.netbook.start_master()
        lab.netbook.start_drivers()
        until(lambda: lab.user.targets > 10 and "connected" in lab.program.output, "the camera")
        yield lab


@pytest.fixture
def lab(day):
    day.netbook.do("set bumper 0", "stranger", "person 2.4")
    day.user.insist(
        SelectTarget, "select_target", SelectTarget.Request(mode=SelectTarget.Request.CLEAR)
    )
    yield day
    day.user.insist(Trigger, "stop")
    until(day.is_disarmed, "the guard to disarm")


def test_a_press_starts_it_and_after_a_pause_it_waits_for_its_own_person(lab):
    netbook, sounds = lab.netbook, len(lab.netbook.said("sound"))
    assert netbook.velocities() == []
    lab.sets_off()
    beeps = [sound for (sound,) in netbook.said("sound")[sounds:]]
    assert beeps[:2] == [Sound.BUTTON] * 2
    until(lambda: (Sound.CLEANINGSTART,) in netbook.said("sound"), "the signal")
    selection = lab.user.target.selection
    netbook.do("person 2 0 0.2", "stranger 2.6 -1")
    lab.press()
    lab.hears("paused")
    until(lambda: netbook.said("led1")[-1] == (Led.ORANGE,), "the light")
    netbook.do("person 0 50")
    until(lambda: lab.user.target.status != Target.TRACKING, "the person to leave")
    netbook.do("stranger 1.8 -0.3")
    lab.press()
    lab.hears("calling")
    assert lab.stays_still(1)
    netbook.do("stranger 1.8 -0.7", "person 2.4 0.4")
    lab.hears("recognised")
    until(netbook.is_moving, "the robot to move")
    assert lab.user.target.selection == selection
    assert until(lab.user.target_place, "a place") == pytest.approx(netbook.person(), abs=0.3)
    netbook.do("set bumper 2")
    until(lambda: "bumper" in lab.user.guard.reason, "the bumper to stop it", patience=4)
    netbook.do("set bumper 0")
    lab.press("press 130")
    until(lambda: lab.user.target.status == Target.NO_TARGET, "a long hold to forget them")
    assert "countdown" not in lab.alerts


def test_it_takes_nobody_out_of_two(lab):
    lab.netbook.do("person 2.2 0.4", "stranger 2.2 -0.4")
    lab.press()
    lab.hears("nobody")
    assert lab.is_disarmed()
    assert lab.user.target.status == Target.NO_TARGET


@pytest.mark.parametrize("how", [CLICK, "set bumper 2", "stop"])
def test_a_countdown_can_be_stopped(lab, how):
    lab.press()
    lab.hears("countdown")
    lab.user.call(Trigger, "stop") if how == "stop" else lab.netbook.do(how)
    lab.hears("stopped")
    assert lab.stays_still(COUNTDOWN + 0.7)
    assert lab.user.target.status == Target.NO_TARGET


def test_a_held_bouncing_or_stale_press_starts_nothing(lab):
    lab.press("press 2 1 2 1 5")
    time.sleep(1)
    lab.netbook.do("press 60")
    time.sleep(3)
    for node in ("ros1_bridge", "console"):
        (process := lab.program.child(node)).suspend()
        try:
            lab.netbook.do(CLICK)
            late = lab.user.send(Trigger, "toggle") if node == "console" else None
            time.sleep(1.5)
        finally:
            process.resume()
        time.sleep(1.5)
    # It refuses the call, or takes it for a stop if the guard's last report is too old as well.
    assert re.match("too soon|paused", until(late.result, "the answer").message)
    assert "countdown" not in lab.alerts


def test_a_low_battery_is_heard(lab):
    lab.alerts.clear()
    lab.netbook.do("set battery 138")
    lab.hears("battery")
    until(lambda: (Sound.CLEANINGEND,) in lab.netbook.said("sound"), "the beep")
    lab.netbook.do("set battery 160")


def test_after_a_crash_it_stays_still_and_the_bookmark_works_until_it_is_renewed(lab, browser):
    page = browser.new_page()
    page.goto(bookmark := lab.link())
    assert bookmark.partition("=")[2] not in lab.program.output
    lab.sets_off()
    nodes = lab.program.process.children()
    lab.program.process.kill()
    assert lab.stays_still(0.5)
    until(lambda: not any(map(is_alive, nodes)), "its nodes to end")
    lab.netbook.do("person 2.4")
    sent = len(lab.netbook.velocities())
    lab.power_on()
    page.wait_for_selector("#headline:text-is('Choose a target')")
    assert not any(any(command[:2]) for command in lab.netbook.velocities()[sent:])
    until(lambda: "connected" in lab.program.output, "the bridge")
    lab.sets_off()
    page.click("#stop")
    until(lab.is_disarmed, "any page to stop it", patience=4)
    renewed = lab.link("--renew")
    page.wait_for_selector("#headline:text-is('This link is out of date')")
    assert page.goto(bookmark).status == 403
    page.goto(renewed)
    page.wait_for_selector("#follow:enabled")
