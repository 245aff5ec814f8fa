"""In real time, with a process for each node."""

import os
import signal
import sys
import time

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from std_srvs.srv import Trigger

from tracking_interfaces.action import Follow
from tracking_system_tests.harness import ROBOT, Program, until

Result = Follow.Result


@pytest.fixture(scope="module")
def shared(rig):
    with rig() as started:
        yield started


@pytest.fixture
def system(shared):
    shared.user.wait_until_active()
    yield shared
    shared.robot.silent.clear()
    shared.robot.bumped = False
    shared.user.insist(Trigger, "stop")


def test_nothing_is_sent_without_a_goal(system):
    system.user.select()
    time.sleep(1)
    assert system.room.commands == []


@pytest.mark.parametrize("stream", ["color", "depth", "odom", "hazards"])
def test_silence_stops_the_robot_and_it_goes_on_afterwards(system, stream):
    result = system.set_off()
    system.robot.silent.add(stream)
    assert system.halts_and_stays()
    system.robot.silent.clear()
    until(system.is_moving, "the robot to go on")
    assert not result()


def test_a_bumper_ends_the_goal_and_refuses_the_next(system):
    result = system.set_off()
    system.robot.bumped = True
    assert system.halts_and_stays()
    assert "bumper" in until(result, "the result").message
    assert until(system.user.follow(), "a refusal").error_code == Result.DISARMED


def test_stop_ends_the_goal_and_then_the_guard_is_quiet(system):
    result = system.set_off()
    system.user.call(Trigger, "stop")
    assert system.halts_and_stays()
    assert until(result, "the result").error_code == Result.DISARMED
    count = len(system.room.commands)
    time.sleep(0.5)
    assert len(system.room.commands) == count


def test_a_goal_ends_without_its_keep_alive(system):
    assert until(system.set_off(keep_alive=3.0), "the result").error_code == Result.ABANDONED
    assert system.halts_and_stays()


@pytest.mark.parametrize(
    "goal", [{"distance": 0.2}, {"distance": float("nan")}, {"time_limit": -1.0}]
)
def test_a_bad_goal_names_its_field(system, goal):
    result = until(system.user.follow(**goal), "the result")
    assert result.error_code == Result.INVALID_GOAL
    assert next(iter(goal)) in result.message


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_robot_stops_with_the_follow_command(system, ending):
    system.room.meet(2.5)
    system.room.commands.clear()
    with Program(
        sys.executable, "-m", "turtlebot_tracking.commands.follow", "--nearest"
    ) as command:
        until(system.is_moving, "the robot to move")
        command.process.send_signal(ending)
        until(lambda: not system.user.guard.armed, "the guard to disarm", patience=10)
        assert system.halts_and_stays()


@pytest.mark.parametrize("node", ["tracker", "follower", "guard"])
def test_deactivation_stops_the_robot(system, node):
    system.set_off()
    request = ChangeState.Request(transition=Transition(label="deactivate"))
    assert system.user.call(ChangeState, f"{node}/change_state", request).success
    assert system.halts_and_stays()
    assert not system.user.call(ChangeState, f"{node}/change_state", request).success
    system.user.call(Trigger, "lifecycle_manager/startup")


@pytest.mark.parametrize("node", ["tracker", "follower", "guard"])
def test_a_killed_node_comes_back_and_the_robot_waits_for_a_goal(system, node):
    system.set_off()
    revivals = system.program.output.count(f"{node} is active")
    system.program.child(node).kill()
    system.room.walking = 0.0
    if node != "guard":  # without it, only the base's own time-out is left
        assert system.halts_and_stays()
    until(lambda: system.program.output.count(f"{node} is active") > revivals, "its revival")
    system.room.commands.clear()
    system.user.wait_until_active()  # the nodes after it come up later
    time.sleep(1.5)
    assert not any(any(command[1:]) for command in system.room.commands)
    assert not system.set_off()()


def test_the_guard_disarms_when_the_follower_stalls_and_the_follower_owns_up(system):
    result, follower = system.set_off(), system.program.child("follower")
    follower.suspend()
    try:
        until(lambda: not system.user.guard.armed, "the lease to end", patience=5)
    finally:
        follower.resume()
    assert "stopped sending velocity requests" in system.user.guard.reason
    assert "the follower itself was stalled" in until(result, "the result").message


def test_a_hung_node_is_restarted(system):
    revivals = system.program.output.count("guard is active")
    system.program.child("guard").suspend()
    until(lambda: system.program.output.count("guard is active") > revivals, "its revival")
    assert "guard has sent no heartbeat" in system.program.output
    assert not system.set_off()()


def test_the_costmap_can_be_cleared_under_way(system):
    result = system.set_off()
    assert system.user.insist(Trigger, "clear_costmap").success
    start = system.room.x
    until(lambda: system.room.x > start + 0.2, "the robot to go on")
    assert not result()


def test_a_second_launch_is_refused_by_name(system, profile):
    with Program(*ROBOT, "--profile", profile, "--no-matting", "--console", "off") as second:
        assert second.process.wait(60) == 1
        assert "already runs guard, tracker, follower in the namespace /" in second.output


def test_all_three_nodes_come_back_after_their_one_process_crashes(rig):
    with rig("--composed", namespace="crashed") as system:
        time.sleep(1.5)  # for a heartbeat of each
        system.program.child("container").kill()
        until(lambda: system.program.output.count(" is active") == 6, "their revival")
        assert not system.set_off()()


def test_ctrl_c_sends_a_last_zero(rig):
    with rig(namespace="interrupted") as system:
        system.set_off()
        system.program.end()
        assert system.halts_and_stays()
        assert "Traceback" not in system.program.output


def test_a_lowered_speed_limit_outlasts_a_restart(rig):
    with rig("--composed", namespace="limited") as system:
        system.user.set("guard", "base.max_speed", 0.1)
        system.program.child("container").kill()
        until(lambda: system.program.output.count(" is active") == 6, "their revival")
        system.set_off()
        time.sleep(1)
        assert max(linear for _, linear, _ in system.room.commands) == pytest.approx(0.1)


STUCK = """
import time
from rclpy.node import Node
from tracking_util.ros import spinning

def stuck():
    node = Node("stuck")
    node.create_timer(0.01, lambda: print("stuck", flush=True) or time.sleep(600))
    return node

spinning.ENDING_TIME = 1
spinning.run(stuck)
"""


def test_a_node_that_is_stuck_still_ends_when_it_is_told_to():
    with Program(sys.executable, "-c", STUCK) as program:
        until(lambda: "stuck" in program.output, "the node to stick")
        program.process.terminate()
        assert program.process.wait(30) == -signal.SIGALRM


HANGING = """
import pathlib, time
from turtlebot_tracking.tracking.seams import DETECTORS

class Detector(DETECTORS.find("fast")):
    is_warm = False

    def detect(self, image):
        if not self.is_warm:
            self.is_warm = True
            time.sleep(1.2)
        if (trap := pathlib.Path(__file__).with_name("trap")).exists():
            trap.unlink()
            time.sleep(600)
        return super().detect(image)
"""


def test_a_detector_may_start_slowly_and_one_that_hangs_is_restarted(rig, tmp_path, monkeypatch):
    (tmp_path / "hanging.py").write_text(HANGING)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    own = "/**: {ros__parameters: {detector: 'hanging:Detector', heartbeat_timeout: 3.0}}"
    (tmp_path / "own.yaml").write_text(own)
    with rig("--params", tmp_path / "own.yaml", namespace="hanging") as system:
        result = system.set_off()
        assert "may take" not in system.program.output
        (tmp_path / "trap").touch()
        assert until(result, "the result").error_code == Result.NO_TARGET
        assert system.halts_and_stays()
        until(lambda: system.program.output.count("tracker is active") == 2, "its revival")
        assert "the detector hanging:Detector has not returned" in system.program.output
        assert not system.set_off()()
