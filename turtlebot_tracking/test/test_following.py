import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from turtlebot_tracking.following.yielding import yielding_speed

from tracking_util.pose import Pose, Velocity
from turtlebot_tracking.costmap.grid import BLOCKED, MOVING, Grid
from turtlebot_tracking.following.follower import Ending, Follower, FollowerSettings, Observation
from turtlebot_tracking.following.steering import ramped
from turtlebot_tracking.following.zones import zone_velocity
from turtlebot_tracking.robot_model import RobotModel


def floor(*obstacles, kind=BLOCKED):
    space = Grid(np.zeros((300, 500), np.int8), np.array([-4.0, -6.0]), 0.04)
    for corners in obstacles:
        (left, top), (right, bottom) = space.index(np.reshape(corners, (2, 2)))
        space.cells[top:bottom, left:right] = kind
    return space


def follow(path, seconds, space=None, seen_until=math.inf, limit=0, **settings):
    """Close the loop on a perfect robot. Returns the follower, its poses and how it ended."""
    follower, poses = Follower(FollowerSettings(**settings), 0, 1.2, limit), [Pose()]
    for now in np.arange(0, seconds, 0.1):
        pose, place = poses[-1], np.array(path(now))
        if now < seen_until:
            across = 0.5 - 0.82 * math.tan(pose.polar(place)[1])
            follower.observe(
                Observation(now, place, 10 * (np.array(path(now + 0.1)) - place), across)
            )
        follower.step(now, pose, space or floor())
        linear, angular = follower.velocity
        poses.append(Pose(*pose.to_world(np.array([linear / 10, 0])), pose.yaw + angular / 10))
        if ending := follower.ending(now):
            return follower, poses, ending[0]
    return follower, poses, None


@pytest.mark.parametrize(("across", "turn"), [(0.1, 1), (0.5, 0), (0.9, -1)])
@pytest.mark.parametrize(("beyond", "drive"), [(1, 1), (0, 0), (-0.4, -1)])
def test_the_nine_zones(across, turn, beyond, drive):
    assert tuple(np.sign(zone_velocity(across, beyond))) == (drive, turn)


@pytest.mark.parametrize(("controller", "error"), [("smooth", 0.1), ("zones", 0.25)])
def test_it_holds_the_distance_behind_a_walker(controller, error):
    _, poses, _ = follow(lambda t: (2 + 0.3 * t, 0.5), 20, controller=controller)
    assert poses[-1].polar(np.array([8, 0.5]))[0] == pytest.approx(1.2, abs=error)


def test_it_comes_to_rest_before_someone_standing():
    follower, poses, _ = follow(lambda t: (3, 1), 12)
    assert follower.velocity == (0, 0)
    assert poses[-1].polar(np.array([3, 1])) == pytest.approx((1.2, 0), abs=0.1)


def test_it_steers_round_a_box_that_the_target_stepped_over():
    _, poses, ending = follow(lambda t: (2 + 0.4 * t, 0), 20, floor((3, -0.15, 3.3, 0.15)))
    assert ending is None
    assert poses[-1].x > 8
    assert min(math.dist(pose[:2], (3.15, 0)) for pose in poses) > 0.178 + 0.2


def test_held_up_by_a_mark_on_the_trail_it_goes_round_without_dithering():
    mark = floor((0.29, -0.04, 0.33, 0.04), kind=MOVING)
    _, poses, _ = follow(lambda t: (min(t, 0.4) * 10, 0), 14, mark)
    assert poses[-1].x > 1


def test_it_gives_way_to_a_stranger_but_not_to_its_target():
    walker, robot = floor((0.7, -0.2, 0.9, 0), kind=MOVING), RobotModel()
    assert yielding_speed(walker, Pose(), np.array([[2.0, 0]]), robot) < 0.15
    assert yielding_speed(walker, Pose(), np.array([[0.8, -0.1]]), robot) > 0.7


def test_with_no_way_through_it_waits_where_it_can_see_the_obstacle():
    _, poses, _ = follow(lambda t: (4, 0), 12, floor((2, -6, 2.1, 5.9)))
    assert 0.6 < 2 - poses[-1].x < 0.9


@pytest.mark.parametrize(
    ("wall", "seen_until", "ending"),
    [(9, 99, Ending.NONE), (0.3, 99, Ending.BLOCKED), (9, 0, Ending.TARGET_LOST)],
)
def test_at_the_time_limit_it_says_followed_only_if_it_did(wall, seen_until, ending):
    space = floor((wall, -6, wall + 0.1, 5.9))
    assert follow(lambda t: (3, 0), 9, space, seen_until, limit=8)[2] is ending


def test_it_gives_way_to_a_walker_just_behind_a_standing_target():
    follower = Follower(FollowerSettings(), 0, 0.8, 0)
    walker = floor((0.6, -0.1, 0.8, 0.1), kind=MOVING)
    for now in np.arange(0, 5, 0.1):
        follower.observe(Observation(now, np.array([min(0.4 * now, 1.35), 0]), np.zeros(2), 0.5))
    for now in np.arange(5, 5.15, 0.05):
        follower.step(now, Pose(), walker)
    assert follower.velocity.linear == 0


def test_it_goes_through_a_door_instead_of_straight_at_the_wall():
    walls = floor((2, -6, 2.1, 0.8), (2, 1.6, 2.1, 5))
    _, poses, _ = follow(lambda t: (4.2, 0), 25, walls)
    assert poses[-1].polar(np.array([4.2, 0]))[0] == pytest.approx(1.2, abs=0.15)


def test_it_gives_up_when_there_is_no_way():
    _, poses, ending = follow(lambda t: (4, 0), 40, floor((2, -6, 2.1, 5.9)))
    assert ending is Ending.BLOCKED
    assert poses[-1].x < 1.8


def test_it_goes_to_where_the_target_was_looks_their_way_and_gives_up():
    _, poses, ending = follow(lambda t: (2.5, 0.4 * t), 40, seen_until=1, patience=20.0)
    assert ending is Ending.TARGET_LOST
    assert math.dist(poses[-1][:2], (2.5, 0.8)) < 0.6
    assert math.sin(poses[-1].yaw) > 0.9


@given(st.lists(st.builds(Velocity, st.floats(-9, 9), st.floats(-9, 9)), max_size=40))
def test_velocity_keeps_within_kobukis_limits(wishes):
    last = Velocity()
    for wish in wishes:
        new = ramped(last, wish, 0.1, RobotModel())
        assert -0.1 <= new.linear <= 0.7
        assert abs(new.angular) <= 1.5
        assert -0.106 <= new.linear - last.linear <= (0.0501 if last.linear >= 0 else 0.106)
        assert abs(new.angular - last.angular) <= 0.2001
        last = new
