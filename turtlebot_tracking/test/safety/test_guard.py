"""Arming and silence. The closed-loop tests are in the system tests' test_guard_in_rooms.py."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.depth_source import DepthReading
from turtlebot_tracking.costmap.grid import GLIMPSED
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.safety.guard import DEPTH, Guard, GuardSettings
from turtlebot_tracking.safety.motion import CommandedMotion
from turtlebot_tracking.sensing.camera import CameraSettings

FULL_AHEAD = Velocity(0.7, 0)


def hear(guard, name, now, value):
    if name == "depth":
        guard.hear_reading(DEPTH, now, now, DepthReading(value, None, CameraSettings()))
    elif name == "odometry":
        guard.hear_odometry(now, now, value)
    else:
        getattr(guard, f"hear_{name}")(now, value)


class OpenFloor:
    def __init__(self, render):
        self.guard, self.depth = Guard(GuardSettings()), render(wall=50, width=80)
        self.time, self.x, self.sent = 0.0, 0.0, None
        self.guard.arm(0)

    def go(self, seconds, silent=""):
        for _ in range(round(seconds * 10)):
            self.time += 0.1
            self.x += 0.1 * (self.sent or Velocity()).linear
            inputs = {
                "odometry": Pose(self.x),
                "depth": self.depth,
                "hazards": [],
                "request": FULL_AHEAD,
            }
            for name, value in inputs.items():
                if name != silent:
                    hear(self.guard, name, self.time, value)
            self.sent = self.guard.command(self.time)
        return self.sent


@pytest.fixture
def robot(render):
    return OpenFloor(render)


@pytest.mark.parametrize("silent", ["odometry", "depth", "hazards", "request"])
def test_silence_stops_it_within_three_tenths_and_is_named(robot, silent):
    assert robot.go(1).linear > 0
    assert robot.go(0.3, silent=silent) == (0, 0)
    robot.go(0.5, silent=silent)
    names = {"hazards": "hazard state", "request": "velocity request"}
    assert robot.guard.reason == f"no fresh {names.get(silent, silent)}"


def test_a_hazard_disarms_until_armed_again_and_then_it_is_quiet(robot):
    robot.go(1)
    robot.guard.hear_hazards(robot.time, ["cliff"])
    assert "cliff" in robot.guard.arm(robot.time)
    assert robot.go(0.1) == (0, 0)
    assert robot.go(1) is None
    assert robot.guard.arm(robot.time) is None
    assert robot.go(0.5).linear > 0


def test_it_says_nothing_until_armed():
    guard = Guard(GuardSettings())
    guard.hear_request(0, FULL_AHEAD)
    assert guard.command(0) is None


def test_arming_is_a_lease_that_late_requests_do_not_renew(robot):
    robot.go(1)
    robot.go(1.9, silent="request")
    assert robot.guard.armed
    robot.go(0.2, silent="request")
    assert robot.go(1) is None
    assert "stopped sending velocity requests" in robot.guard.reason


@pytest.mark.parametrize(("wait", "armed"), [(25, True), (31, False)])
def test_arming_by_hand_leaves_time_to_start_a_controller(wait, armed):
    guard = Guard(GuardSettings())
    guard.arm(0)
    guard.hear_request(wait, FULL_AHEAD)
    assert guard.armed == armed


def test_an_exact_image_of_an_empty_floor_is_not_taken_for_a_frozen_one(robot):
    assert robot.go(7).linear == 0.7


numbers = st.floats() | st.floats(-1, 1)
events = st.one_of(
    st.tuples(st.just("request"), st.builds(Velocity, numbers, numbers)),
    st.tuples(st.just("odometry"), st.builds(Pose, numbers, numbers, numbers)),
    st.tuples(st.just("depth"), st.floats(width=32)),
    st.tuples(st.just("hazards"), st.sampled_from([[], ["bumper"]])),
)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(
    st.lists(
        st.tuples(st.floats(0, 0.05) | st.floats(-100, 100), events, st.booleans()), max_size=25
    )
)
def test_no_sequence_of_inputs_gives_a_command_outside_the_limits(render, sequence):
    robot = OpenFloor(render)
    robot.go(0.3)
    guard, now = robot.guard, robot.time
    for step, (name, value), arm in sequence:
        now += step
        if arm:
            guard.arm(now)
        hear(guard, name, now, np.full((60, 80), value, "f4") if name == "depth" else value)
        linear, angular = guard.command(now) or Velocity()
        assert -0.1 <= linear <= 0.7
        assert abs(angular) <= 1.8
        assert guard.armed or (linear, angular) == (0, 0)
        assert math.isfinite(linear + angular)


@pytest.mark.parametrize("yaw", np.linspace(0, 1.5, 7))
def test_the_creep_after_a_start_is_as_long_whichever_way_the_robot_faces(render, yaw):
    settings = GuardSettings(base=RobotModel(scanned_speed=0.15))
    guard, depth, driven = Guard(settings), render(wall=50), 0.0
    guard.arm(0)
    for now in np.arange(0, 6, 0.1):
        pose = Pose(driven * math.cos(yaw), driven * math.sin(yaw), yaw)
        inputs = {"odometry": pose, "depth": depth, "hazards": [], "request": FULL_AHEAD}
        for name, value in inputs.items():
            hear(guard, name, now, value)
        if (speed := guard.command(now).linear) > 0.15:
            break
        driven += speed / 10
    assert 0.33 < driven < 0.5


def test_millimetres_that_the_base_dropped_do_not_count_as_travel_for_ever():
    motion = CommandedMotion(RobotModel())
    for now in np.arange(0, 3, 0.1):
        motion.send(now, Velocity(0.05 * (now < 0.05), 0))
        assert not motion.hear_odometry(now, Pose())
    assert motion.underway(3, 3).distance == 0


@pytest.mark.parametrize(("height", "bumper", "stays"), [(1, 1, 0), (0.1, 1, 1), (1, 0, 1)])
def test_only_feet_whose_legs_have_gone_are_forgotten_in_the_blind_zone(
    render, height, bumper, stays
):
    guard, thing = Guard(GuardSettings(base=RobotModel(bumper=bumper))), (0.9, 1, 0, 0.1, height)
    for step in range(80):
        pose = Pose(min(max(step - 20, 0) / 60, 0.45))
        there = [thing] if step < 60 else []
        hear(guard, "odometry", step / 10, pose)
        hear(guard, "depth", step / 10, render(there, wall=3, width=160, pose=pose))
    marks = guard.grid.places_of(guard.grid.cells >= GLIMPSED)
    assert (marks[:, 0] < 2).any() == stays
