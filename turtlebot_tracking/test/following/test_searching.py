"""What the follower does once its target is out of view."""

import math

import numpy as np
import pytest
from closed_loop import follow
from floors import floor

from tracking_util.pose import Pose
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.following.goal import Ending


def test_a_passer_by_who_spoils_the_last_sightings_does_not_make_it_turn_away():
    _, poses, _ = follow(
        lambda t: (1.2 if t < 2.95 else 0.75, 0), 5, None, 3.25, [lambda t: (0.7, 0.2 * (t - 3.5))]
    )
    assert max(abs(pose.yaw) for pose in poses) < 0.1


def test_it_turns_after_a_target_who_walks_past():
    _, poses, _ = follow(lambda t: (2.5 - t, 0.5), 6, seen_until=1.8)
    assert max(pose.yaw for pose in poses[:50]) > 2.8


def test_it_goes_through_the_door_that_the_target_took_looks_their_way_and_gives_up():
    walls = floor((2, -6, 2.1, -0.45), (2, 0.45, 2.1, 5), (3.6, -6, 3.7, 5))
    path = np.array([(1.5, 0), (2.7, 0), (2.8, 3)])
    _, poses, ending = follow(
        lambda t: [np.interp(t, (0, 1.2, 4.2), axis) for axis in path.T],
        40,
        walls,
        2,
        patience=12.0,
    )
    assert ending is Ending.TARGET_LOST
    assert any(pose.x > 2.2 and math.sin(pose.yaw) > 0.9 for pose in poses[:90])


def test_a_box_without_a_range_still_turns_it_but_only_for_a_moment():
    settings = FollowerSettings()
    follower = Follower(settings, settings.new_controller(), 0, Request())
    follower.sight(Sighting(0, np.array([1.2, 0]), np.zeros(2), 0.5))
    follower.glimpse(0.5, Pose(), 0.02)
    assert Pose().polar(follower.sighting.place) == pytest.approx((1.2, 0.56), abs=0.03)
    follower.glimpse(2.0, Pose(), 0.5)
    assert follower.sighting.time == 0.5


def test_after_its_search_it_waits_where_it_lost_them_and_follows_when_they_are_back():
    room = floor((5, -3, 5.1, 3), (-3.1, -3, -3, 3), (-3, 3, 5, 3.1), (-3, -3.1, 5, -3))
    values = {"controller.search_time": 8.0, "patience": 60.0}
    follower, poses, ending = follow(lambda t: (2 + t, 1), 30, room, 1, **values)
    assert (ending, follower.sketch.phase) == (None, "wait")
    assert math.dist(poses[-1][:2], (2.9, 1)) < 2
    assert math.dist(poses[-1][:2], poses[-50][:2]) < 0.05
    assert np.ptp(np.unwrap([pose.yaw for pose in poses[-100:]])) > 3
    follower.sight(Sighting(30, poses[-1].to_world(np.array([2.0, 0])), np.zeros(2), 0.5))
    follower.step(30, poses[-1], room)
    assert follower.sketch.phase == "follow"


@pytest.mark.parametrize("gap", [0.8, 1.0, 1.2])
def test_it_drives_on_behind_a_stranger_who_hides_its_walking_target(gap):
    stranger = [lambda t: (2.2 - gap + 0.6 * t, max(3 - t, 0))]
    _, poses, _ = follow(lambda t: (2.2 + 0.6 * t, 0), 9, seen_until=3, others=stranger)
    assert poses[-1].x > poses[30].x + 2.5
    assert max(abs(pose.yaw) for pose in poses) < 1
