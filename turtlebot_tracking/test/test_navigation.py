"""What the default controller makes of the building and of the people in it."""

import numpy as np
import pytest
from floors import floor

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import BLOCKED, UNCHECKED, UNKNOWN
from turtlebot_tracking.following.belief import Belief
from turtlebot_tracking.following.building_map import BuildingMap, Company, is_fixed
from turtlebot_tracking.following.bystanders import Bystanders
from turtlebot_tracking.following.candidates import Candidates
from turtlebot_tracking.following.controller import Person, Target
from turtlebot_tracking.following.looks import RAYS, free_ranges
from turtlebot_tracking.following.planner import Planner, Scene


def cell(grid, *place):
    return grid.window(np.array(place), np.array(place)).cells.item()


def unknown_beyond(space, x):
    space.cells[:, space.index(np.array([x, 0]))[0] :] = UNKNOWN
    return space


def test_the_map_keeps_a_wall_that_the_costmap_has_left_behind():
    world, wall = floor((1, -1, 1.1, 1)), np.array([1.05, 0])
    building = BuildingMap(0.5)
    for place in np.linspace((0, 0), (9, 0.3), 30):
        building.update(world.window(place - 4, place + 4), Pose(*place), Company(), 0.1)
    assert cell(building.grid, *wall) == BLOCKED


@pytest.mark.parametrize("seed", range(5))
def test_a_vanished_walker_is_not_believed_to_be_behind_a_wall_or_in_plain_view(seed):
    place, velocity = np.random.default_rng(seed).uniform(((1, -1), (-1, -1)), ((2, 1), (1, 1)))
    room = floor((3, -3, 3.1, 3), (-3.1, -3, -3, 3), (-3, 3, 3, 3.1), (-3, -3.1, 3, -3))
    belief = Belief(place, velocity, velocity, 0.5)
    for _ in range(20):
        belief.watch(0, 0.4)
        belief.conclude_look(room, Pose(), [])
    planner = Planner(room.window(*belief.bounds), Scene(np.zeros(2), [], [], 0.4), 0.28, 3)
    places, chances = belief.hypotheses(planner)
    outside = np.maximum(np.abs(places.real), np.abs(places.imag)) > 3.1
    watched = (np.abs(np.angle(places)) < 0.35) & (np.abs(places) > 1)
    assert chances[outside].sum() < 0.01
    assert chances[watched].sum() < 0.15 * chances.sum()


def test_a_probable_sighting_is_a_lead_until_that_track_proves_a_strangers():
    candidates, place = Candidates(), np.zeros(2)
    leads = []
    for people in ([(1, 0.5)], [(1, 0.9)], [], [(2, 0.1)], [(1, 0.5)], [(1, 0.1)]):
        candidates.update([Person(n, place, place, 0, chance) for n, chance in people], 0.1)
        leads.append(candidates.lead and candidates.lead.id)
    assert leads == [None, 1, 1, 1, 1, None]


def test_a_wall_is_taken_to_go_on_in_its_line():
    space = unknown_beyond(floor((0, 1, 2, 1.08)), 2)
    planner = Planner(space, Scene(np.zeros(2), [], [], 0.4), 0.28)
    likely = [planner.likely_wall[planner.cell(np.array(at))] for at in ((3.2, 1.04), (3.2, 0))]
    assert likely == [True, False]


def test_a_wall_that_ends_at_a_corner_does_not_go_on():
    space = unknown_beyond(floor((0, 1, 2, 1.08), (1.92, -0.5, 2, 1.08)), 2)
    planner = Planner(space, Scene(np.zeros(2), [], [], 0.4), 0.28)
    assert not planner.likely_wall[planner.cell(np.array([3.2, 1.04]))]


def test_no_wall_is_imagined_across_the_line_of_sight_to_a_walker():
    building, walker = BuildingMap(0.5), [np.array([3.5, 0])]
    costmap = unknown_beyond(floor(), 1).window(np.full(2, -4.0), np.full(2, 4.0))
    building.update(costmap, Pose(), Company(walker, walker), 0)
    assert [cell(building.grid, 2.5, y) for y in (0, 0.5)] == [UNCHECKED, UNKNOWN]


def test_somebody_in_a_door_does_not_explain_its_frame_away():
    person, frame = np.array([2.05, 0.1]), (2, 0.45, 2.1, 3)
    building, bounds = BuildingMap(0.5), (np.full(2, -4.0), np.full(2, 4.0))
    building.update(floor(frame).window(*bounds), Pose(), Company(), 0)
    both = floor(frame, (1.9, -0.05, 2.1, 0.25)).window(*bounds)
    building.update(both, Pose(), Company([person], [person]), 0)
    assert [is_fixed(cell(building.grid, 2.02, y)) for y in (0.1, 0.47)] == [False, True]
    planner = Planner(building.grid, Scene(np.zeros(2), [], [person], 0.4), 0.28)
    assert planner.room[planner.cell(np.array([2.02, 0.47]))] < 0.06


def test_a_look_rules_nobody_out_where_it_showed_no_floor():
    ranges = free_ranges(unknown_beyond(floor(), 1.5), np.zeros(2), [], np.cos(RAYS) > 0.9)
    assert ranges[0] == pytest.approx(1.55, abs=0.1)
    assert ranges[len(RAYS) // 8] > 6


@pytest.mark.parametrize(("stride", "stands"), [(0.1, True), (2.0, False)])
def test_somebody_who_only_steps_to_and_fro_counts_as_standing(stride, stands):
    bystanders, still = Bystanders(0.5), np.zeros(2)
    for phase in np.arange(0, 2, 0.1) * 0.7 / stride:
        place, velocity = np.array([[2, stride * np.sin(phase)], [0, 0.7 * np.cos(phase)]])
        target = Target(np.array([5.0, 0]), still, 0, True, 0.5, 1.2)
        bystanders.update([Person(1, place, velocity)], target, Pose(), 0.1)
    assert len(bystanders.places(settled=True)) == stands


def test_somebody_who_stands_is_remembered_after_a_brief_track_on_their_other_leg():
    bystanders, still = Bystanders(0.5), np.zeros(2)
    target = Target(np.array([5.0, 0]), still, 0, True, 0.5, 1.2)
    one_leg, other_leg = Person(1, np.array([0.5, 0.5]), still), Person(2, np.full(2, 0.3), still)
    for people in [[one_leg]] * 30 + [[other_leg]] * 2 + [[]] * 30:
        bystanders.update(people, target, Pose(), 0.1)
    assert len(bystanders.places(settled=True)) == 1
