"""What the default controller makes of the building and of the people in it."""

import math

import numpy as np
import pytest
from floors import floor
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import UNKNOWN
from turtlebot_tracking.following.controller import ControllerContext, Person, Target
from turtlebot_tracking.following.smooth import planner
from turtlebot_tracking.following.smooth.navigator import Navigator
from turtlebot_tracking.following.smooth.settings import Settings
from turtlebot_tracking.following.smooth.target_belief import TargetBelief
from turtlebot_tracking.following.smooth.target_state import TargetState
from turtlebot_tracking.following.smooth.visibility import (
    cell_at,
    is_bottleneck,
    openness,
    place_of,
)
from turtlebot_tracking.robot_model import RobotModel
from turtlebot_tracking.sensing.camera import CameraSettings

STILL, HERE = np.zeros(2), Pose(0.0, 0.0, 0.0)
GONE = Target(np.array([5.0, 3.0]), STILL, 9.0, False, 0.5, 1.2)


def watching(costmap, people=(), seconds=1.0, pose=HERE, navigator=None):
    navigator = navigator or Navigator(
        Settings(), ControllerContext(RobotModel(), CameraSettings())
    )
    for _ in range(round(10 * seconds)):
        navigator.update(pose, costmap, GONE, people, 0.1)
    return navigator


def is_wall(navigator, x, y):
    building = navigator.static_map.around(np.array([x, y]))
    return building.clearance[cell_at(building, x, y)] == 0


def unknown_beyond(space, x):
    space.cells[:, space.index(np.array([x, 0]))[0] :] = UNKNOWN
    return space


def test_the_map_keeps_a_wall_that_the_costmap_has_left_behind():
    world, navigator = floor((1, -1, 1.1, 1)), None
    for place in np.linspace((0, 0), (9, 0.3), 30):
        near = world.window(place - 4, place + 4)
        navigator = watching(near, seconds=0.1, pose=Pose(*place, 0.0), navigator=navigator)
    assert is_wall(navigator, 1.02, 0.0)


def test_somebody_in_a_door_is_no_wall_and_does_not_explain_its_frame_away():
    frame, person = (2, 0.45, 2.1, 3), Person(1, np.array([2.05, 0.3]), STILL)
    navigator = watching(floor(frame))
    watching(floor(frame, (1.9, 0.1, 2.1, 0.3)), [person], 5, navigator=navigator)
    assert [is_wall(navigator, 2.02, y) for y in (0.2, 0.47)] == [False, True]


@pytest.mark.parametrize(("yaw", "is_static"), [(0.0, True), (2.0, False)])
def test_what_came_with_somebody_is_static_once_it_is_seen_without_them(yaw, is_static):
    box = floor((1.9, -0.1, 2.1, 0.1))
    navigator = watching(box, [Person(1, np.array([2.0, 0.3]), STILL)])
    watching(box, seconds=12, pose=Pose(0.0, 0.0, yaw), navigator=navigator)
    assert is_wall(navigator, 1.93, 0.0) == is_static


def test_no_wall_is_presumed_across_the_line_of_sight_to_somebody():
    navigator = watching(unknown_beyond(floor(), 1), [Person(1, np.array([3.5, 0.0]), STILL)])
    building = navigator.terrain.building
    assert [building.unknown[cell_at(building, 2.5, y)] for y in (0.01, 0.5)] == [False, True]


def test_a_wall_hides_people_and_a_chair_hardly_does():
    building = watching(floor((2, 0.5, 2.1, 3), (2, -1.2, 2.4, -0.8))).terrain.building
    wall, chair, free = (openness(building, 0.0, 0.0, 4.0, y, 0.7) for y in (3.0, -2.0, 0.0))
    assert (wall, free) == (0, 1)
    assert chair > 0.6


def test_a_door_is_a_bottleneck_and_a_corner_is_not():
    walls = floor((2, -3, 2.1, -0.45), (2, 0.45, 2.1, 3), (-3, 3, 2.1, 3.1))
    building = watching(walls).terrain.building
    places = [(2.05, 0.0), (1.7, 0.0), (1.6, 2.6), (0.0, 0.0)]
    assert [is_bottleneck(building, *at, 0.83) for at in places] == [True, True, False, False]


@given(st.floats(-4, 4), st.floats(-4, 4))
def test_on_open_floor_the_travel_time_is_the_distance_over_the_speed(x, y):
    building = watching(floor(), seconds=0.1).terrain.building
    times = planner.times_from(building, np.full_like(building.clearance, 2), 0.04, 0.04, 1e3)
    distance = math.dist(place_of(building, *cell_at(building, x, y)), (0.04, 0.04))
    assert times[cell_at(building, x, y)] == pytest.approx(2 * distance, abs=0.25)


@pytest.mark.parametrize("seed", range(5))
def test_a_vanished_walker_is_not_believed_to_be_behind_a_wall_or_in_plain_view(seed):
    place, velocity = np.random.default_rng(seed).uniform(((1, -1), (-1, -1)), ((2, 1), (1, 1)))
    navigator = watching(
        floor((3, -3, 3.1, 3), (-3.1, -3, -3, 3), (-3, 3, 3, 3.1), (-3, -3.1, 3, -3))
    )
    s, view = navigator.settings, navigator.view
    belief = TargetBelief(place, velocity, velocity / np.hypot(*velocity), s)
    for _ in range(20):
        belief.look(HERE, view, np.zeros((0, 2)), s, 0.4)
        belief.advance(navigator.static_map, HERE, view, s, 0.4)
    places = belief.places @ (1, 1j)
    outside = np.abs(belief.places).max(1) > 3.1
    watched = (np.abs(np.angle(places)) < 0.35) & (np.abs(places) > 1)
    assert belief.weights[outside].sum() < 0.01
    assert belief.weights[watched].sum() < 0.15


def test_false_walls_round_the_last_sighting_do_not_pin_the_belief_to_it():
    ring = [(x, -0.4, x + 0.1, 0.4) for x in (1.6, 2.3)]
    ring += [(1.6, y, 2.4, y + 0.1) for y in (-0.4, 0.3)]
    navigator = watching(floor(*ring))
    belief = TargetBelief(np.array([2.0, 0.0]), STILL, STILL, navigator.settings)
    belief.advance(navigator.static_map, HERE, navigator.view, navigator.settings, 0.1)
    assert belief.weights.max() < 0.5


def test_a_probable_sighting_starts_the_search_anew_and_a_doubtful_one_is_only_looked_at():
    state, seen = TargetState(watching(floor())), []
    for chance in (0.1, 0.1, 0.5, 0.9):
        people = [Person(1, np.array([2.0, 0.0]), STILL, 0.0, chance)]
        state.update(state.inspect(GONE, people, 0.1), 0.1)
        seen.append((bool(state.candidate), state.place[0]))
    assert seen == [(False, 5), (False, 5), (True, 5), (True, 2)]


@pytest.mark.parametrize(("stride", "stands"), [(0.1, True), (2.0, False)])
def test_somebody_who_only_steps_to_and_fro_counts_as_standing(stride, stands):
    navigator = None
    for phase in np.arange(0, 2, 0.1) * 0.7 / stride:
        place, velocity = np.array([[2, stride * np.sin(phase)], [0, 0.7 * np.cos(phase)]])
        navigator = watching(floor(), [Person(1, place, velocity)], 0.1, navigator=navigator)
    assert len(navigator.standing) == stands


def test_somebody_who_stands_is_remembered_after_a_brief_track_on_their_other_leg():
    one_leg, other_leg = Person(1, np.array([0.5, 0.5]), STILL), Person(2, np.full(2, 0.3), STILL)
    navigator = watching(floor(), [one_leg], 3)
    watching(floor(), [other_leg], 0.2, navigator=navigator)
    assert len(watching(floor(), seconds=3, navigator=navigator).standing) == 1


@pytest.mark.parametrize(("speed", "is_in_the_way"), [(0.0, True), (0.2, False)])
def test_a_route_goes_round_a_target_who_stands_but_not_one_who_sets_off(speed, is_in_the_way):
    navigator, place = watching(floor()), np.array([0.7, 0.0])
    for velocity in [STILL] * 20 + [np.array([speed, 0.0])] * 4:
        navigator.update(HERE, floor(), Target(place, velocity, 0.0, True, 0.5, 1.2), [], 0.1)
    terrain = navigator.terrain
    assert (terrain.room[cell_at(terrain.building, *place)] < 0) == is_in_the_way


def test_somebody_whose_legs_were_mapped_as_a_wall_is_where_they_are_seen():
    navigator = watching(floor((1.9, -0.1, 2.1, 0.1)))
    state, place = TargetState(navigator), np.array([2.0, 0.0])
    state.update(Target(place, STILL, 0.0, True, 0.5, 1.2), 0.1)
    assert is_wall(navigator, *place)
    assert state.expected()[0] == pytest.approx(place)
