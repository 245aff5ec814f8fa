"""Keeping the distance, and getting round the building."""

import math

import numpy as np
import pytest
from closed_loop import follow
from floors import floor

from tracking_util.pose import Pose
from tracking_util.settings import build
from turtlebot_tracking.costmap.grid import MOVING, UNKNOWN
from turtlebot_tracking.following import side
from turtlebot_tracking.following.controller import Side
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.sensing.camera import CameraSettings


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


def test_with_no_way_through_it_waits_where_it_can_see_the_obstacle():
    _, poses, _ = follow(lambda t: (4, 0), 12, floor((2, -6, 2.1, 5.9)))
    assert 0.6 < 2 - poses[-1].x < 0.9


@pytest.mark.parametrize("wanted", [Side.LEFT, Side.RIGHT])
def test_it_walks_to_the_side_and_falls_in_behind_at_a_door(wanted):
    walls = floor((9, -6, 9.1, -0.5), (9, 0.5, 9.1, 5))
    _, poses, _ = follow(lambda t: (2.2 + 0.45 * t, 0), 23, walls, goal=(2.2, 0, wanted))
    assert poses[100].y == pytest.approx(0.75 * wanted, abs=0.15)
    assert poses[-1].x > 9.3


def test_a_side_that_the_camera_cannot_see_is_refused_with_the_remedy():
    assert "it sees 57; follow from 2.1 m or more" in side.refusal(1.2, CameraSettings())
    assert not side.refusal(2.1, CameraSettings())
    assert not side.refusal(1.2, CameraSettings(focal_length=200, depth_width=110))


def test_it_goes_through_a_door_instead_of_straight_at_the_wall():
    walls = floor((2, -6, 2.1, 0.8), (2, 1.6, 2.1, 5))
    _, poses, _ = follow(lambda t: (4.2, 0), 25, walls)
    assert poses[-1].polar(np.array([4.2, 0]))[0] == pytest.approx(1.2, abs=0.15)


def test_it_shows_itself_to_somebody_who_waits_half_behind_a_corner():
    _, poses, _ = follow(lambda t: (2.4, 0), 12, floor((1.9, 0.12, 2.0, 3)))
    reach, bearing = Pose(2.4, 0).polar(poses[-1].place)
    corners = Pose(2.4, 0, bearing).to_local(np.array([(1.9, 0.12), (2.0, 0.12)]))
    assert np.abs(corners[:, 1]).min() > 0.15  # the sight passes them; it was 0.12 m at the start
    assert reach == pytest.approx(1.2, abs=0.2)


def test_a_live_change_keeps_the_map():
    follower, poses, _ = follow(lambda t: (1.2, 0), 1, floor((3, -3, 3.1, 3)))
    slower, controller = build(FollowerSettings, {"base.max_speed": 0.3}), follower._controller
    follower.retune(slower, slower.retuned(controller))
    follower.step(
        1, poses[-1], floor((-4, -6, 15, 5.9), kind=UNKNOWN).window(-np.ones(2), np.ones(2))
    )
    assert controller._navigator.static_map.around(np.zeros(2)).clearance.min() == 0


def test_noise_does_not_rock_a_robot_that_has_arrived_at_a_door():
    settings, random = FollowerSettings(), np.random.default_rng(0)
    follower = Follower(settings, settings.new_controller(), 0, Request())
    door = floor((0.5, 0.15, 0.6, 3), (0.5, -3, 0.6, -0.7))
    for now in np.arange(0, 3.5, 0.1):
        noise = random.normal(0, 0.03, (2, 2)) * (now > 0)
        follower.sight(Sighting(now, np.add((1.25, -0.05), noise[0]), noise[1], 0.5))
        follower.step(now, Pose(yaw=-0.04), door)
        assert follower.velocity.linear == 0
        assert abs(follower.velocity.angular) < 0.3


def test_unseen_floor_just_past_a_door_is_not_waited_at_for_ever():
    door = floor((0.2, 0.35, 0.3, 3), (0.2, -3, 0.3, -0.5))
    patch = floor((0.32, -0.1, 0.65, 2), kind=UNKNOWN)
    door.cells[patch.cells == UNKNOWN] = UNKNOWN
    _, poses, _ = follow(lambda t: (3, 0), 15, door)
    assert poses[-1].x > 1.5


@pytest.mark.parametrize("bearing", np.radians([-30, -45, -60, -75]))
def test_it_steps_clear_of_a_door_frame_that_pins_it(bearing):
    x, y = 0.235 * math.cos(bearing), 0.235 * math.sin(bearing)
    walls = floor((x, y - 0.12, 6, y), (-3, y + 1.1, 6, y + 1.2))
    _, poses, _ = follow(lambda t: (3.5, y + 0.4), 7, walls)
    assert poses[-1].x > 1


def test_a_broad_target_is_not_taken_to_be_hidden_by_its_own_marks():
    _, poses, _ = follow(lambda t: (2.2, 0), 12, floor((2.12, -0.3, 2.2, 0.3)))
    assert 2.2 - poses[-1].x == pytest.approx(1.2, abs=0.1)
