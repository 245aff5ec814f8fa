import math
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turtlebot_tracking.following.courtesy import courteous_speed
from turtlebot_tracking.ranging.camera import Tilt
from turtlebot_tracking.ranging.pose import Pose, Velocity
from turtlebot_tracking.safety.free_space import CREEP
from turtlebot_tracking.safety.guard import Guard, GuardSettings

FULL_AHEAD = Velocity(0.7, 0)
BUMPER = 0.178


class Drive:
    """A robot that goes straight, doing a tenth of a second later what its guard allows."""

    def __init__(self, see):
        self.guard, self.see = Guard(GuardSettings()), see
        self.time, self.x, self.sent = 0.0, 0.0, [Velocity()]
        self.guard.arm()

    def go(self, seconds, request=FULL_AHEAD, silent=""):
        for _ in range(round(seconds * 10)):
            self.time += 0.1
            self.x += 0.1 * (self.sent[-2:][0] or Velocity()).linear
            inputs = {
                "odometry": Pose(self.x),
                "depth": self.see(Pose(self.x)),
                "hazards": [],
                "request": request,
            }
            for name, value in inputs.items():
                if name != silent:
                    getattr(self.guard, f"hear_{name}")(self.time, value)
            self.sent.append(self.guard.command(self.time))
        return self.sent[-1]


@pytest.fixture
def open_floor(render):
    return Drive(lambda pose: render(wall=50, pose=pose))


def test_it_creeps_over_unseen_floor_and_then_speeds_up(open_floor):
    while open_floor.x < 0.3:
        assert open_floor.go(0.1).linear <= CREEP
    assert open_floor.go(4).linear == 0.7


@pytest.mark.parametrize(
    "scene",
    [
        {"wall": 2.5},
        {"cuboids": [(2.5, 2.7, -0.1, 0.1, 0.1)]},
        {"cuboids": [(2.5, 2.53, 0.14, 0.17, 0.45)]},
        {"edge": 2.5},
        {"edge": 2.5, "tilt": Tilt(0.15, 0.02)},
    ],
    ids=["wall", "low box", "chair leg", "stairs", "stairs, tilted camera"],
)
def test_it_stops_short_and_stays_stopped(render, scene):
    drive = Drive(lambda pose: render(pose=pose, **{"wall": 50, **scene}))
    assert drive.go(25) == (0, 0)
    assert 1.5 < drive.x < 2.5 - BUMPER + 0.06 * ("cuboids" in scene and scene["cuboids"][0][2] > 0)
    assert drive.guard.reason


def test_a_large_patch_without_depth_is_not_entered_but_small_holes_are(render):
    def see(pose, share):
        depth = render(wall=50, pose=pose)
        depth[np.random.default_rng(int(pose.x * 999)).random(depth.shape) < 0.1] = np.nan
        depth[depth + pose.x > share] = np.nan
        return depth

    holes, patch = Drive(lambda pose: see(pose, 99)), Drive(lambda pose: see(pose, 2.1))
    assert holes.go(7).linear == 0.7
    assert patch.go(20) == (0, 0)
    assert patch.x < 2 - BUMPER


def test_legs_too_near_to_measure_stop_it(render, open_floor):
    open_floor.go(6)
    open_floor.see = lambda pose: render([(0.33, 0.4, -0.06, 0.06, 1)], wall=50)
    assert open_floor.go(0.1).linear == 0


def test_it_goes_on_once_someone_has_stepped_away(render):
    drive = Drive(lambda pose: render([(2, 2.15, -0.15, 0.15, 1)], wall=50, pose=pose))
    assert drive.go(12) == (0, 0)
    drive.see = lambda pose: render(wall=pose.x + 3.5, pose=pose)
    drive.go(8)
    assert drive.x > 2.5


def test_it_reverses_slowly_and_only_over_known_floor(open_floor):
    assert open_floor.go(2, Velocity(-0.5, 0)).linear == 0
    open_floor.go(6)
    assert open_floor.go(1, Velocity(-0.5, 0)).linear == -0.1


@pytest.mark.parametrize("silent", ["odometry", "depth", "hazards", "request"])
def test_silence_stops_it_within_three_tenths(open_floor, silent):
    assert open_floor.go(1).linear > 0
    assert open_floor.go(0.3, silent=silent) == (0, 0)
    assert "no fresh" in open_floor.guard.reason


def test_a_hazard_disarms_until_armed_again_and_then_it_is_quiet(open_floor):
    open_floor.go(1)
    open_floor.guard.hear_hazards(open_floor.time, ["cliff"])
    assert "cliff" in open_floor.guard.arm()
    assert open_floor.go(0.1) == (0, 0)
    assert open_floor.go(1) is None
    assert open_floor.guard.arm() is None
    assert open_floor.go(0.5).linear > 0


def test_it_says_nothing_until_armed():
    guard = Guard(GuardSettings())
    guard.hear_request(0, FULL_AHEAD)
    assert guard.command(0) is None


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
    drive = Drive(lambda pose: render(pose=pose))
    drive.go(0.3)
    guard, now = drive.guard, drive.time
    for step, (name, value), arm in sequence:
        now += step
        if arm:
            guard.arm()
        getattr(guard, f"hear_{name}")(
            now, np.full((60, 80), value, "f4") if name == "depth" else value
        )
        linear, angular = guard.command(now) or Velocity()
        assert -0.1 <= linear <= 0.7
        assert abs(angular) <= 1.5
        assert guard.armed or (linear, angular) == (0, 0)
        assert math.isfinite(linear + angular)


def cross_at(drive, render, ahead):
    """Someone walks across, with a foot that trails. Yields after each frame."""
    x = drive.x + ahead
    for y in np.arange(-0.9, 0.9, 0.06):
        walker = [(x, x + 0.12, y, y + 0.12, 1), (x, x + 0.1, y - 0.3, y - 0.1, 0.12)]
        drive.see = lambda pose, walker=walker: render(walker, wall=50, pose=pose)
        yield drive.go(0.1, Velocity())
    drive.see = lambda pose: render(wall=50, pose=pose)


def test_someone_who_crossed_the_blind_zone_leaves_no_obstacle(render, open_floor):
    open_floor.go(5)
    open_floor.go(1, Velocity())
    start = open_floor.x
    list(cross_at(open_floor, render, 0.5))
    open_floor.go(7)
    assert open_floor.x > start + 1


def test_the_follower_gives_way_to_a_stranger_but_not_to_its_target(render, open_floor):
    open_floor.go(5)
    open_floor.go(1, Velocity())
    pose = Pose(open_floor.x)
    list(islice(cross_at(open_floor, render, 0.8), 13))
    space, own = open_floor.guard.free_space, np.array([[0.85, -0.7], [0.85, -0.2]])
    assert courteous_speed(space, pose, pose.to_world(np.array([[2.0, 0]]))) < 0.15
    assert courteous_speed(space, pose, pose.to_world(own)) > 0.7


def test_a_walker_who_came_over_unseen_floor_is_given_way_too(render):
    drive = Drive(lambda pose: render([(0.8, 0.92, -0.36, -0.24, 1)], wall=50))
    drive.go(0.3, Velocity())
    for y in np.arange(-0.36, 0.1, 0.06):
        drive.see = lambda pose, y=y: render([(0.8, 0.92, y, y + 0.12, 1)], wall=50)
        drive.go(0.1, Velocity())
    assert courteous_speed(drive.guard.free_space, Pose(), np.array([[2.0, 0]])) < 0.15
