"""Following on a base that cannot turn everywhere."""

import numpy as np
import pytest
from closed_loop import CART, follow
from floors import floor

from tracking_util.pose import Pose
from tracking_util.settings import build
from turtlebot_tracking.costmap.grid import UNCHECKED, UNKNOWN
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting


@pytest.mark.parametrize("place", [(-0.3, 1.2), (-0.3, -1.2), (-2.5, 0.3)])
def test_a_base_with_corners_drives_on_until_it_has_room_to_turn(place):
    posts = floor((-0.1, 0.32, 0.1, 0.4), (-0.1, -0.4, 0.1, -0.32))
    _, poses, _ = follow(lambda t: place, 25, posts, **CART)
    assert max(pose.x for pose in poses) > 0.2
    assert abs(poses[-1].polar(np.array(place))[1]) < 0.35


def test_it_does_not_drive_at_somebody_to_get_room_to_turn():
    posts = floor((-0.1, 0.32, 0.1, 0.4), (-0.1, -0.4, 0.1, -0.32))
    _, poses, _ = follow(lambda t: (-0.3, 1.2), 10, posts, others=[lambda t: (0.75, 0)], **CART)
    assert max(pose.x for pose in poses) < 0.75 - 0.25 - 0.28 - 0.1


def test_a_base_with_corners_does_not_swing_into_the_unseen_back_of_a_pillar():
    space = floor((-0.3, 0.5, 0.3, 0.6))
    space.cells[floor((-0.3, 0.3, 0.3, 0.5)).cells > 0] = UNCHECKED
    space.cells[floor((-0.3, 0.6, 0.3, 0.9)).cells > 0] = UNKNOWN
    settings = build(FollowerSettings, CART | {"controller.mapping_time": 0.1})
    follower, pose = Follower(settings, settings.new_controller(), 0, Request()), Pose()
    for now in np.arange(0, 8, 0.1):
        follower.sight(Sighting(now, np.array([-0.3, -1.2]), np.zeros(2), 0.5))
        follower.step(now, pose, space)
        linear, angular = follower.velocity
        pose = Pose(*pose.to_world(np.array([linear / 10, 0])), pose.yaw + angular / 10)
        x, y = pose.to_world(settings.base.outline).T
        assert not ((np.abs(x) < 0.3) & (y > 0.32)).any()
    assert abs(pose.polar(np.array([-0.3, -1.2]))[1]) < 0.5
