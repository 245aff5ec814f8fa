import math
from dataclasses import replace

import numpy as np
import pytest

from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.pose import Pose
from turtlebot_tracking.sensing.camera import CameraSettings, Intrinsics, Tilt
from turtlebot_tracking.sensing.floor import Floor
from turtlebot_tracking.sensing.motion import Motion
from turtlebot_tracking.sensing.ranging import Fix
from turtlebot_tracking.tracking.frames import Frame, Framer, Person
from turtlebot_tracking.tracking.people.floor_track import FloorTrack
from turtlebot_tracking.tracking.people.track import Track
from turtlebot_tracking.tracking.selection import nearest
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.target_motion import TargetMotion


def legs(x):
    return [(x - 0.06, x + 0.06, y - 0.05, y + 0.05, 0.9) for y in (-0.22, 0.22)]


def surroundings(depth, pose=Pose(), camera=CameraSettings()):  # noqa: B008
    framer = Framer()
    framer.odometry.add(0, pose)
    framer.add_depth(0, depth, None, camera)
    return framer.frame(0, np.zeros((480, 640, 3), np.uint8), None).surroundings


def locate(around, box, expected=None, *, standing=False):
    """As the target is ranged, with a track at `expected`."""
    frame = Frame(0, np.zeros((480, 640, 3), np.uint8), around)
    motion = TargetMotion(frame, box, PeopleSettings(), standing=standing)
    motion.on_floor = None if expected is None else FloorTrack(0, Fix(expected), PeopleSettings())
    return motion.locate(frame, box)


@pytest.mark.parametrize("width", [160, 640])
@pytest.mark.parametrize("distance", [0.8, 1.2, 2.5])
def test_legs_are_ranged_and_not_the_wall_between_them(render, distance, width):
    around = surroundings(render(legs(distance), width=width))
    box = around.box_at(np.array([distance, 0]), 0.6, 1.7).clipped((480, 640))
    assert locate(around, box).place == pytest.approx((distance, 0), abs=0.06)


def test_legs_too_near_to_measure_give_no_range_rather_than_the_walls(render):
    assert locate(surroundings(render(legs(0.3))), Box(0, 0, 640, 480)) is None


def test_the_place_is_in_the_odometry_frame(render):
    around = surroundings(render(legs(1.5)), Pose(2, 1, math.pi / 2))
    assert locate(around, Box(210, 0, 220, 340)).place == pytest.approx((2, 2.5), abs=0.06)


def test_an_expected_target_is_told_from_what_stands_before_it(render):
    around = surroundings(render([(1, 1.1, 0, 0.1, 2), *legs(2.2)]))
    box, expected = Box(240, 0, 160, 310), np.array([2.1, 0])
    assert locate(around, box, expected).place[0] == pytest.approx(2.2, abs=0.08)
    assert around.cover(box, expected) > 0.2


def test_a_pixel_selects_a_thing_but_not_the_wall_or_floor(render):
    around = surroundings(render([(1.5, 1.8, -0.2, 0.2, 0.5)]))
    assert around.thing_at(320, 260).overlap(Box(250, 173, 132, 165)) > 0.75
    assert around.thing_at(50, 100) is None
    assert around.thing_at(320, 450) is None


@pytest.mark.parametrize(("aside", "is_refused"), [(0.0, True), (-0.25, True), (-0.8, False)])
def test_the_nearest_person_is_not_somebody_behind_a_user_who_was_missed(render, aside, is_refused):
    user, stranger = (1.7, 1.9, aside - 0.2, aside + 0.2, 1.7), (3.1, 3.3, 0.8, 1.2, 1.7)
    around = surroundings(render([user, stranger]))
    frame = Frame(0, np.zeros((480, 640, 3), np.uint8), around)

    def person_at(*place):
        return Person(around.box_at(np.array(place), 0.4, 1.7), 0.9, None, [Fix(np.array(place))])

    near, far = person_at(1.8, aside), person_at(3.2, 1.0)
    assert nearest(frame, [far, near]) is near
    if is_refused:
        with pytest.raises(InputError, match=r"may be a person stands 1\.[78] m ahead"):
            nearest(frame, [far])
    else:  # a pillar to one side does not keep anybody from being chosen
        assert nearest(frame, [far]) is far


@pytest.mark.parametrize("degrees", [(0, 0), (12, 0), (-8, 2), (5, -3)])
def test_the_floor_gives_the_cameras_tilt(render, degrees):
    tilt = Tilt(*np.radians(degrees))
    found = Floor().view(render(legs(1.5), tilt=tilt), None, CameraSettings()).tilt
    assert found == pytest.approx(tilt, abs=math.radians(0.3))


def test_a_wall_alone_is_not_taken_for_the_floor(render):
    floor = Floor()
    floor.view(render(wall=0.5), None, CameraSettings())
    assert floor.fit is None


def test_motion_learns_a_walkers_velocity():
    motion, random = Motion(0, np.zeros(2), 0.1, 0.25), np.random.default_rng(0)
    for time in np.arange(0.1, 3, 0.1):
        motion.update(time, np.array([0.5 * time, 0]) + random.normal(0, 0.02, 2), 0.1)
    assert motion.velocity == pytest.approx((0.5, 0), abs=0.1)
    assert (motion.likelihood(3, np.array([[1.5, 0], [3, 0]]), 0.1) > 0).tolist() == [True, False]


def test_depth_from_beside_the_colour_camera_is_matched_to_the_box(render):
    post = [(0.8, 0.85, -0.02, 0.02, 1)]
    box = surroundings(render(post, width=640)).box_at(np.array([0.8, 0]), 0.04, 0.6)
    beside = render(post, width=640, pose=Pose(y=0.06))
    around = surroundings(beside, camera=CameraSettings(depth_left=0.06))
    assert locate(around, box).place == pytest.approx((0.84, 0), abs=0.015)
    assert locate(surroundings(beside), box) is None


def test_someone_brushing_past_in_front_is_not_taken_for_part_of_the_target(render):
    around = surroundings(render([(0.8, 0.9, -0.1, 0.05, 1), *legs(1.3)]))
    place = locate(around, Box(190, 0, 260, 360), np.array([1.3, 0])).place
    assert place[0] == pytest.approx(1.3, abs=0.08)


@pytest.mark.parametrize(
    ("k", "complaint"),
    [
        (np.eye(3), "identity"),
        (np.full((3, 3), np.nan), "NaN"),
        ([[0.8, 0, 0.5], [0, 1.1, 0.5], [0, 0, 1]], "cannot belong"),
        ([[525, 0, 319.5], [0, 525, 239.5], [0, 0, 1]], "is for 640x480, but the image is 640x360"),
    ],
)
def test_a_wrong_camera_info_is_named(k, complaint):
    with pytest.raises(ValueError, match=complaint):
        Intrinsics.calibrated(np.ravel(k), 640, 480, (360, 640))


def test_colour_that_comes_late_gets_the_depth_of_its_own_moment(render):
    framer = Framer()
    for step in range(4):
        framer.odometry.add(step / 10, Pose(step / 10))
        framer.add_depth(step / 10, render(), None, CameraSettings())
    assert framer.frame(0.11, np.zeros((48, 64, 3), np.uint8), None).surroundings.pose == Pose(0.1)
    assert not framer.has_depth_for(0.5)


@pytest.mark.parametrize("gap", [0.5, 0.8])
def test_a_stranger_just_behind_does_not_draw_the_range_to_them(render, gap):
    around = surroundings(render([*legs(1.0), (1 + gap, 1.2 + gap, -0.15, 0.15, 1.7)]))
    box = around.box_at(np.array([1.0, 0]), 0.56, 1.7).clipped((480, 640))
    assert around.candidates(box)[0].place[0] == pytest.approx(1, abs=0.08)
    halfway = np.array([1 + 0.6 * gap, 0])
    assert locate(around, box, halfway, standing=True).place[0] == pytest.approx(1, abs=0.08)


def test_legs_without_depth_are_not_ranged_at_the_stranger_behind_them(render):
    depth = render([(0.7, 0.8, -0.25, 0.05, 0.9), (1.3, 1.4, -0.5, 0.5, 1.7)])
    depth[:112][depth[:112] < 0.95] = np.nan
    around = surroundings(depth)
    assert around.candidates(around.box_at(np.array([0.7, 0]), 0.5, 1.7).clipped((480, 640))) == []


def test_velocity_follows_a_walker_who_turns_back():
    settings = PeopleSettings()
    motion = Motion(0, np.zeros(2), settings.position_noise, settings.agility)
    for time in np.arange(0.1, 3.55, 0.1):
        place = np.array([1.3 * min(time, 6 - time), 0])
        assert motion.likelihood(time, place, settings.position_noise) > 0
        motion.update(time, place, settings.position_noise)
    assert motion.velocity[0] < -0.5


@pytest.mark.parametrize("hidden", [0.0, 0.07, 0.14])
@pytest.mark.parametrize("stature", [1.6, 1.85])
def test_beyond_depth_a_box_that_misses_the_feet_is_not_placed_far_away(render, stature, hidden):
    around = surroundings(render(wall=9))
    box = around.box_at(np.array([4.2, 0]), 0.5, stature)
    (fix,) = around.candidates(box._replace(h=box.h * (1 - hidden / stature)))
    assert not fix.exact
    assert fix.place == pytest.approx((4.2, 0), abs=0.75)


def test_somebody_behind_a_sofa_is_not_ranged_at_the_sofa(render):
    around = surroundings(render([(1.6, 1.7, -0.5, 0.5, 0.45), (3.1, 3.3, -0.2, 0.2, 1.7)], wall=9))
    head, sofa = (around.box_at(np.array([x, 0]), 0.5, 1.7) for x in (3.2, 1.6))
    box = Box.between(head.x, max(head.y, 15), head.right, sofa.bottom - 60)
    assert locate(around, box, np.array([1.6, 0]), standing=True).place[0] == pytest.approx(
        3.1, abs=0.15
    )


def test_the_foot_of_a_near_wall_does_not_pull_a_good_fit_of_the_floor(render):
    floor, random = Floor(), np.random.default_rng(0)
    floor.view(render(), None, CameraSettings())
    for wall, yaw in random.uniform((0.5, -1), (1.1, 1), (60, 2)):
        tilt = floor.view(render(wall=wall, pose=Pose(yaw=yaw)), None, CameraSettings()).tilt
        assert np.abs(tilt).max() < 0.006


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("reach", [1.5, 2.5])
def test_somebody_beside_the_depths_view_is_not_ranged_at_the_wall_behind(render, side, reach):
    around = surroundings(render(wall=reach + 0.8))
    place = np.array([reach, side * 0.66 * reach])
    (fix,) = around.candidates(around.box_at(place, 0.35, 1.7).clipped((480, 640)))
    assert not fix.exact
    assert fix.place == pytest.approx(place, abs=0.2)


def test_many_rough_places_do_not_outweigh_one_that_depth_has_measured():
    motion = Motion(0, np.array([4.8, 0]), 0.6, 0.3)
    for time in np.arange(0.1, 3, 0.1):
        motion.update(time, np.array([4.8, 0]), 0.6)
    assert motion.likelihood(3, np.array([3.9, 0]), 0.1) > 0
    motion.update(3, np.array([3.9, 0]), 0.1)
    assert motion.place[0] == pytest.approx(3.9, abs=0.05)
    assert abs(motion.velocity[0]) < 0.3


def half_hidden(render, reach=3.0):
    """Somebody whose box is mostly filled by a cupboard 1.5 m before them."""
    cupboard = reach - 1.5, reach - 1.4, -0.5, 0.03, 2
    around = surroundings(render([cupboard, (reach, reach + 0.2, -0.2, 0.2, 1.7)], wall=9))
    return around, around.box_at(np.array([reach, 0]), 0.45, 1.7).clipped((480, 640))


@pytest.mark.parametrize("reach", [2.5, 3.0, 3.6])
def test_the_layer_at_a_half_hidden_persons_feet_outweighs_what_hides_them(render, reach):
    around, box = half_hidden(render, reach)
    assert around.candidates(box)[0].place[0] == pytest.approx(reach, abs=0.15)


def test_a_track_that_began_on_what_hides_the_person_soon_moves_to_them(render):
    around, box = half_hidden(render)
    person = Person(box, 0.8, np.ones((2, 2)), around.candidates(box))
    track = Track(1, 0, replace(person, fixes=[Fix(np.array([1.5, 0]))]), PeopleSettings())
    for step in range(1, 6):
        track.update(Frame(step / 10, None, around), person, [], is_doubtful=False)
    assert track.on_floor.place[0] == pytest.approx(3, abs=0.15)


def test_an_arm_at_the_images_side_is_not_placed_far_away(render):
    assert surroundings(render()).candidates(Box(0, 0, 30, 265)) == []


@pytest.mark.parametrize("side", [-1, 1])
def test_somebody_who_is_leaving_the_view_is_not_placed_at_the_leg_that_shows(render, side):
    place = np.array([1.6, 0.9 * side])
    cuboids = [(1.54, 1.66, place[1] + y - 0.05, place[1] + y + 0.05, 0.9) for y in (-0.16, 0.16)]
    around = surroundings(render(cuboids))
    box = around.box_at(place, 0.42, 1.7).clipped((480, 640))
    assert around.candidates(box)[0].place == pytest.approx(place, abs=0.08)


def test_a_chest_that_shows_over_something_near_is_not_ranged_at_that(render):
    around = surroundings(render([(0.6, 0.9, -1, 1, 0.53), (2.4, 2.6, -0.25, 0.25, 1.7)]))
    box = around.box_at(np.array([2.4, 0]), 0.5, 1.7).clipped((480, 640))._replace(h=80)
    assert [round(fix.place[0], 1) for fix in around.candidates(box)] == [2.4, 0.6]


@pytest.mark.parametrize("stature", [1.45, 1.7, 1.9])
def test_somebody_beyond_the_reach_of_depth_is_ranged_by_their_own_stature(render, stature):
    around, place = surroundings(render(wall=9)), np.array([5.0, 0.5])
    track = FloorTrack(0, Fix(place, 0.6), PeopleSettings())
    track.stature = stature
    fix, _ = track.choose(0, around.candidates(around.box_at(place, 0.45, stature)))
    assert fix.place == pytest.approx(place, abs=0.25)


def test_a_box_that_stops_short_of_the_images_top_gives_no_stature_where_no_head_could_show(render):
    around = surroundings(render())

    def stature(reach, top):
        place = np.array([reach, 0])
        return around.stature(around.box_at(place, 0.45, top), Fix(place))

    assert stature(3.5, 1.55) == pytest.approx(1.55, abs=0.02)
    assert math.isnan(stature(2.7, 1.45))


def test_the_feet_tell_somebody_from_a_knee_that_passes_just_before_them(render):
    around = surroundings(render([(0.55, 0.65, 0.04, 0.16, 0.9), (0.95, 1.1, -0.2, 0.2, 0.9)]))
    box = around.box_at(np.array([0.95, 0]), 0.45, 1.7).clipped((480, 640))
    assert around.candidates(box)[0].place[0] == pytest.approx(1.0, abs=0.06)
