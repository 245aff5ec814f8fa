import math
import time

import numpy as np
import pytest
from floors import floor
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.pose import Pose, Velocity
from tracking_util.settings import build
from turtlebot_tracking.costmap.grid import BLOCKED, MOVING, UNCHECKED, UNKNOWN, VACATED
from turtlebot_tracking.following import side
from turtlebot_tracking.following.controller import Person, Side
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.following.goal import Ending, limit_reached
from turtlebot_tracking.following.smooth.critics import speed_among
from turtlebot_tracking.following.smooth.settings import Settings, numbers
from turtlebot_tracking.following.velocity_smoother import ramped
from turtlebot_tracking.following.zones import zone_velocity
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

CART = {"base.footprint": "[[0.28, 0.22], [-0.28, 0.22], [-0.28, -0.22], [0.28, -0.22]]"}
REVERSES = {"base.blind_reverse": True}


def follow(path, seconds, space=None, seen_until=math.inf, others=(), goal=(), **values):
    """Close the loop on a perfect robot. Returns the follower, its poses and how it ended."""
    settings, space = build(FollowerSettings, values), space or floor()
    follower, poses = Follower(settings, settings.new_controller(), 0, Request(*goal)), [Pose()]

    def motion(walk, now):
        return np.array(walk(now), float), 10 * np.subtract(walk(now + 0.1), walk(now))

    for now in np.arange(0, seconds, 0.1):
        pose, (place, velocity) = poses[-1], motion(path, now)
        if now < seen_until:
            across = 0.5 - 0.82 * math.tan(pose.polar(place)[1])
            follower.sighting = Sighting(now, place, velocity, across)
        follower.people = [Person(n, *motion(walk, now)) for n, walk in enumerate(others)]
        follower.step(now, pose, space)
        linear, angular = follower.velocity
        poses.append(Pose(*pose.to_world(np.array([linear / 10, 0])), pose.yaw + angular / 10))
        if ending := limit_reached(follower, now):
            return follower, poses, ending[0]
    return follower, poses, None


def least_gap(poses, walk):
    return min(math.dist(pose[:2], walk(n / 10)) for n, pose in enumerate(poses)) - 0.25 - 0.178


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


def test_with_no_way_through_it_waits_where_it_can_see_the_obstacle():
    _, poses, _ = follow(lambda t: (4, 0), 12, floor((2, -6, 2.1, 5.9)))
    assert 0.6 < 2 - poses[-1].x < 0.9


@pytest.mark.parametrize(
    ("wall", "seen_until", "ending"),
    [(9, 99, Ending.NONE), (0.3, 99, Ending.BLOCKED), (9, 0, Ending.TARGET_LOST)],
)
def test_at_the_time_limit_it_says_followed_only_if_it_did(wall, seen_until, ending):
    space = floor((wall, -6, wall + 0.1, 5.9))
    assert follow(lambda t: (3, 0), 9, space, seen_until, goal=(0, 8))[2] is ending


def test_a_passer_by_who_spoils_the_last_sightings_does_not_make_it_turn_away():
    _, poses, _ = follow(
        lambda t: (1.2 if t < 2.95 else 0.75, 0), 5, None, 3.25, [lambda t: (0.7, 0.2 * (t - 3.5))]
    )
    assert max(abs(pose.yaw) for pose in poses) < 0.1


def test_it_turns_after_a_target_who_walks_past():
    _, poses, _ = follow(lambda t: (2.5 - t, 0.5), 6, seen_until=1.8)
    assert max(pose.yaw for pose in poses[:50]) > 2.8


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


class Raising:
    def __init__(self, settings, context):
        self.calls = 0

    def reset(self):
        pass

    def compute(self, target, people, pose, costmap, dt):
        self.calls += 1
        return Velocity(0.3, 0) if self.calls < 10 else self.fail()

    def fail(self):
        raise ZeroDivisionError


class Nonsense(Raising):
    def fail(self):
        return Velocity(math.nan, 0)


class Slow(Raising):
    def fail(self):
        time.sleep(0.3)
        return Velocity(0.3, 0)


@pytest.mark.parametrize("kind", ["Raising", "Nonsense", "Slow"])
def test_a_controller_that_fails_stops_the_robot_and_is_named(kind):
    name = f"{__name__}:{kind}"
    follower, _, ending = follow(lambda t: (4, 0), 5, controller=name, controller_time_limit=0.25)
    assert (ending, follower.velocity) == (Ending.PLUGIN_FAILED, (0, 0))
    assert f"the controller {name}" in limit_reached(follower, 5)[1]


def test_it_goes_through_a_door_instead_of_straight_at_the_wall():
    walls = floor((2, -6, 2.1, 0.8), (2, 1.6, 2.1, 5))
    _, poses, _ = follow(lambda t: (4.2, 0), 25, walls)
    assert poses[-1].polar(np.array([4.2, 0]))[0] == pytest.approx(1.2, abs=0.15)


def test_it_gives_up_when_there_is_no_way():
    _, poses, ending = follow(lambda t: (4, 0), 40, floor((2, -6, 2.1, 5.9)), patience=25.0)
    assert ending is Ending.BLOCKED
    assert poses[-1].x < 1.8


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


@given(st.lists(st.builds(Velocity, st.floats(-9, 9), st.floats(-9, 9)), max_size=40))
def test_velocity_keeps_within_kobukis_limits(wishes):
    last = Velocity()
    for wish in wishes:
        new = ramped(last, wish, 0.1, RobotModel())
        assert -0.1 <= new.linear <= 0.7
        assert abs(new.angular) <= 1.8
        assert -0.106 <= new.linear - last.linear <= (0.0801 if last.linear >= 0 else 0.106)
        assert abs(new.angular - last.angular) <= 0.3001
        last = new


def test_it_shows_itself_to_somebody_who_waits_half_behind_a_corner():
    _, poses, _ = follow(lambda t: (2.4, 0), 12, floor((1.9, 0.12, 2.0, 3)))
    reach, bearing = Pose(2.4, 0).polar(poses[-1].place)
    corners = Pose(2.4, 0, bearing).to_local(np.array([(1.9, 0.12), (2.0, 0.12)]))
    assert np.abs(corners[:, 1]).min() > 0.15  # the sight passes them; it was 0.12 m at the start
    assert reach == pytest.approx(1.2, abs=0.2)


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


def test_a_stranger_who_only_stands_nearby_does_not_lengthen_the_search():
    _, poses, _ = follow(lambda t: (1.2, 0), 30, None, 0.5, [lambda t: (0, 1.3)], patience=3.0)
    assert len(poses) / 10 == pytest.approx(3.5, abs=0.3)


def test_unseen_floor_just_past_a_door_is_not_waited_at_for_ever():
    door = floor((0.2, 0.35, 0.3, 3), (0.2, -3, 0.3, -0.5))
    patch = floor((0.32, -0.1, 0.65, 2), kind=UNKNOWN)
    door.cells[patch.cells == UNKNOWN] = UNKNOWN
    _, poses, _ = follow(lambda t: (3, 0), 15, door)
    assert poses[-1].x > 1.5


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


@pytest.mark.parametrize("bearing", np.radians([-30, -45, -60, -75]))
def test_it_steps_clear_of_a_door_frame_that_pins_it(bearing):
    x, y = 0.235 * math.cos(bearing), 0.235 * math.sin(bearing)
    walls = floor((x, y - 0.12, 6, y), (-3, y + 1.1, 6, y + 1.2))
    _, poses, _ = follow(lambda t: (3.5, y + 0.4), 7, walls)
    assert poses[-1].x > 1


def test_a_broad_target_is_not_taken_to_be_hidden_by_its_own_marks():
    _, poses, _ = follow(lambda t: (2.2, 0), 12, floor((2.12, -0.3, 2.2, 0.3)))
    assert 2.2 - poses[-1].x == pytest.approx(1.2, abs=0.1)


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
