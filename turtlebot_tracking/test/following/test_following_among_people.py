"""Passing people, and making room for them."""

import math

import numpy as np
import pytest
from closed_loop import REVERSES, follow, least_gap
from floors import floor

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import BLOCKED, MOVING, UNKNOWN, VACATED
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.following.smooth.critics import speed_among
from turtlebot_tracking.following.smooth.settings import Settings, numbers


@pytest.mark.parametrize(
    "stranger",
    [
        lambda t: (2.5, 0.1),
        lambda t: (2, 4 - t),
        lambda t: (9 - 0.8 * t, 0.3),
        lambda t: (9 - 1.2 * t, -0.1),
    ],
    ids=["standing", "crossing", "oncoming", "head-on"],
)
def test_it_keeps_clear_of_a_stranger_and_then_catches_up(stranger):
    _, poses, _ = follow(lambda t: (min(2 + t, 7), 0), 18, others=[stranger])
    assert least_gap(poses, stranger) > 0.3
    assert poses[-1].polar(np.array([7, 0]))[0] == pytest.approx(1.2, abs=0.15)


def test_it_backs_out_of_a_doorway_with_a_target_who_comes_back_in_view():
    walls = floor((2, -6, 2.1, -0.4), (2, 0.4, 2.1, 5))
    _, poses, _ = follow(
        lambda t: (np.interp(t, (8, 9, 14), (3.3, 2.7, 2.1)), 0), 17, walls, **REVERSES
    )
    assert poses[80].x > 1.9
    assert poses[-1].x < 1.3
    assert max(abs(pose.yaw) for pose in poses) < 0.3


def test_it_leaves_a_doorway_forwards_if_it_cannot_back_away():
    walls = floor((2, -6, 2.1, -0.4), (2, 0.4, 2.1, 5))
    _, poses, _ = follow(lambda t: (np.interp(t, (8, 9), (3.3, 2.7)), 0), 19, walls)
    assert poses[80].x > 1.9
    assert max(abs(pose.y) for pose in poses[80:]) > 0.45


def test_it_leaves_a_doorway_if_its_person_stays_close_beside_it():
    walls = floor((-0.05, -6, 0.05, -0.45), (-0.05, 0.45, 0.05, 5))
    _, poses, _ = follow(lambda t: (0.7, 0), 14, walls)
    assert math.hypot(*poses[-1].place) > 0.5


def test_it_waits_for_a_stranger_in_the_door_instead_of_hoping_for_another():
    space = floor((1.5, -2.2, 1.6, -0.45), (1.5, 0.45, 1.6, 5))
    space.cells[floor((-4, -6, 9, -2.2), kind=UNKNOWN).cells == UNKNOWN] = UNKNOWN
    stranger = [lambda t: (1.6 + max(t - 5, 0) / 2, max(t - 6, 0))]
    _, poses, _ = follow(lambda t: (4, -0.8), 13, space, others=stranger)
    assert min(pose.y for pose in poses[:50]) > -0.3
    assert poses[-1].x > 2.3


def test_somebody_who_stands_close_alongside_does_not_hold_it():
    beside = [lambda t: (0.08, 0.5)]
    _, poses, _ = follow(lambda t: (4, 0), 9, others=beside)
    assert max(abs(pose.yaw) for pose in poses) < 0.5
    assert poses[-1].x > 2.5
    assert least_gap(poses, beside[0]) > 0.04


@pytest.mark.parametrize(("aside", "is_slow"), [(0.3, True), (0.7, False)])
def test_it_slows_beside_the_marks_of_somebody_who_is_out_of_view(aside, is_slow):
    settings, marks = FollowerSettings(), floor((0.1, aside, 0.3, aside + 0.2), kind=MOVING)
    follower = Follower(settings, settings.new_controller(), 0, Request())
    for now in np.arange(0, 1.2, 0.1):
        follower.sight(Sighting(now, np.array([4.0, -0.5]), np.zeros(2), 0.5))
        follower.step(now, Pose(), marks if now else floor())
    assert (follower.velocity.linear < 0.35) == is_slow


@pytest.mark.parametrize(("gap", "turns"), [(0.5, True), (0.75, False)])
def test_it_turns_round_to_get_away_only_from_somebody_whom_it_cannot_see_whole(gap, turns):
    _, poses, _ = follow(lambda t: (gap, 0), 6)
    assert (max(abs(pose.yaw) for pose in poses) > 1) == turns


def test_it_keeps_facing_a_target_who_stands_too_near_while_it_can_back_away():
    _, poses, _ = follow(lambda t: (0.5, 0), 9, distance=1.5, **REVERSES)
    assert max(abs(pose.yaw) for pose in poses) < 0.1
    assert poses[-1].x < -0.6


def test_it_does_not_turn_from_a_standing_target_to_get_the_last_step_round_a_stranger():
    _, poses, _ = follow(lambda t: (1.48, 0), 8, others=[lambda t: (0.55, 0.25)])
    assert max(abs(pose.polar(np.array([1.48, 0]))[1]) for pose in poses) < 0.35


@pytest.mark.parametrize(("ahead", "may_drive"), [(0.08, False), (0.02, False), (-0.01, True)])
def test_it_never_gets_nearer_to_somebody_within_the_least_gap(ahead, may_drive):
    people = np.array([[ahead, 0.51, 0, 0, 0]])
    speed = speed_among(people, 0.0, 0.0, 0.0, 0.2, 0.1, 0.178, numbers(Settings()))
    assert (speed > 0) == may_drive


def test_it_glances_at_a_vacated_place_that_holds_it():
    settings, place = FollowerSettings(), np.array([0.19, -0.2])
    space = floor((0.17, -0.4, 0.4, -0.18), (-4, 0.32, 4, 0.4), kind=VACATED)
    space.cells[floor((-4, 0.32, 4, 0.4)).cells > 0] = BLOCKED
    follower, pose = Follower(settings, settings.new_controller(), 0, Request()), Pose()
    for now in np.arange(0, 1.2, 0.1):
        follower.sight(Sighting(now, np.array([4.0, 0]), np.zeros(2), 0.5))
        follower.step(now, pose, space)
        pose = pose._replace(yaw=pose.yaw + follower.velocity.angular / 10)
        if abs(pose.polar(place)[1]) < 0.35:
            return
    pytest.fail(f"it still faces {pose.yaw:.2f}")
