import math
from itertools import combinations

import numpy as np
import pytest

from tracking_simulation.people.crowd import crowd_of
from tracking_simulation.people.walkers import BODY, RobotState
from tracking_simulation.worlds.floor_plan import CELL, FloorPlan
from tracking_simulation.worlds.furniture import offsets
from tracking_simulation.worlds.generator.layouts import FAMILIES
from tracking_simulation.worlds.generator.scenarios import generate
from tracking_simulation.worlds.scenario import load, scenario_of
from tracking_simulation.worlds.sources import scenario_named, text_of
from tracking_util.pose import Pose, Velocity


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("family", FAMILIES)
def test_a_generated_file_is_a_scenario_that_its_people_can_walk(tmp_path, family, seed):
    (tmp_path / "drawn.yaml").write_text(text_of(generate(family, seed)))
    scenario = load(tmp_path / "drawn.yaml")
    assert scenario.seed == seed
    assert len(scenario.routes) <= 9
    assert all(0.6 <= point.speed <= 1.3 for point in scenario.routes[0].waypoints[1:])
    assert (
        FloorPlan(scenario.room, scenario.obstacles).clearance(np.array(scenario.robot[:2])) > 0.5
    )
    crowd, frames = crowd_of(scenario), []
    while not crowd.walkers[0].finished:
        crowd.step(None)
        frames.append([walker.place for walker in crowd.walkers])
        assert len(frames) < 900
    places = np.array(frames)
    to_things = np.linalg.norm(offsets(scenario.obstacles, places.reshape(-1, 2)), axis=-1)
    assert to_things.min() > BODY - 0.05
    for one, other in combinations(places.swapaxes(0, 1), 2):
        assert np.hypot(*(one - other).T).min() > 2 * BODY - 0.1


def test_a_seed_decides_everything():
    assert generate("office", 5) == generate("office", 5) != generate("office", 6)


def test_clearances_are_exact_so_that_equal_paths_tie_alike_in_every_run():
    scenario = scenario_named("corridor", 3)
    squares = (FloorPlan(scenario.room, scenario.obstacles).clearances.astype(float) / CELL) ** 2
    assert np.abs(squares - squares.round()).max() < 1e-9


def walk(robot, seconds, person="waits", seed=0, **target):
    document = {"room": [[-2, -3], [14, 3]], "walking": "navigating", "vary": False}
    document["target"] = {"speed": 1.0, "path": [[1, 0], [12, 0]], **target}
    crowd = crowd_of(scenario_of(document, "test", seed, person=person))
    for _ in range(10 * seconds):
        crowd.step(RobotState(Pose(*robot), Velocity()))
        yield crowd.walkers[0].place


def test_a_user_waits_for_a_robot_that_has_fallen_behind():
    *_, last = walk((0, 0), 10, waits=True)
    assert 4 < last[0] < 4.6


def test_people_walk_round_a_robot_that_stands_in_their_way():
    places = list(walk((5, 0), 20))
    assert min(math.dist(place, (5, 0)) for place in places) > BODY + 0.178
    assert places[-1] == pytest.approx((12, 0), abs=0.3)


def test_one_who_returns_comes_back_for_the_robot_after_10_to_20_s():
    places = np.array(list(walk((0, 0), 32, "returns")))[:, 0]
    stopped = np.argmax(np.diff(places[10:]) == 0) + 10
    assert 9 < np.argmax(np.diff(places[stopped:]) < 0) / 10 < 20
    assert places[stopped:].min() < 2.8


@pytest.mark.parametrize("seed", range(3))
def test_one_who_strolls_never_waits(seed):
    *_, last = walk((0, 0), 15, "strolls", seed)
    assert 0.4 <= (last[0] - 1) / 14.7 <= 0.66
