import math
from itertools import pairwise
from pathlib import Path

import pytest

from tracking_simulation.robot.kobuki import Kobuki
from tracking_simulation.scripted import robot_model, scripted_world
from tracking_simulation.worlds.scenario import load
from tracking_util.errors import InputError
from tracking_util.pose import Velocity

PACKAGE = Path(__file__).parents[1]
WORLDS = sorted(PACKAGE.glob("worlds/*.yaml"))
LEAST = "room: [[-2, -2], [5, 2]]\ntarget: {path: [[2, 0], [4, 0]]}\n"


@pytest.mark.parametrize("path", [p for p in WORLDS if p.stem != "demo"], ids=lambda p: p.stem)
def test_the_target_covers_ten_metres_whatever_the_seed(path):
    for seed in range(0, 1010, 50):
        places = [point.at for point in load(path, seed).routes[0].waypoints]
        assert sum(math.dist(*ends) for ends in pairwise(places)) >= 10


@pytest.mark.parametrize("path", WORLDS, ids=lambda path: path.stem)
def test_sdf_worlds_are_current(path):
    assert path.with_suffix(".sdf").read_text() == scripted_world(load(path, 0))


def test_the_sdf_robot_is_current():
    assert (PACKAGE / "models/turtlebot2/model.sdf").read_text() == robot_model()


@pytest.mark.parametrize(
    ("extra", "complaint"),
    [
        ("furniture: [{kind: piano, at: [1, 1]}]", r"furniture\[0\].kind"),
        ("strangers: [{path: [[1, 1]], speed: 9}]", r"strangers\[0\].speed"),
        ("strangers: [{path: [[40, 1]]}]", r"strangers\[0\].path\[0\].*outside"),
        ("duration: .nan", "duration"),
        ("wals: []", "wals"),
        ("room: []", "given twice"),
        ("walls: [", "not valid YAML"),
    ],
)
def test_a_mistake_names_its_field(tmp_path, extra, complaint):
    (tmp_path / "own.yaml").write_text(LEAST + extra)
    with pytest.raises(InputError, match=complaint):
        load(tmp_path / "own.yaml", 0)


def test_the_base_stops_by_itself_after_its_time_out():
    base = Kobuki(load(WORLDS[0], 0))
    base.command(0.0, Velocity(0.2, 0.0))
    speeds = [base.speeds(frame / 10)[-1][0] for frame in range(10)]
    assert (speeds[5], speeds[9]) == pytest.approx((0.2, 0.0))
