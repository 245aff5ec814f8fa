import math

import cv2
import numpy as np
import pytest
import shapely
import yaml

from tracking_simulation.people.pedestrians import _outlines
from tracking_simulation.worlds.floor_plan import FloorPlan
from tracking_simulation.worlds.furniture import Block
from tracking_simulation.worlds.maps import floor_of, read_map
from tracking_simulation.worlds.scenario import load
from tracking_simulation.worlds.sources import Source, scenario_named, text_of
from tracking_util.errors import InputError

FREE, UNKNOWN = 254, 205


def flat():
    """Two rooms of 6 by 5 m with a door of 0.9 m, a table's leg, and a stray beam."""
    cells = np.full((160, 300), UNKNOWN, np.uint8)
    cells[29:131, 29:272] = 0
    cells[30:130, 30:271] = FREE
    cells[30:130, 150] = 0
    cells[70:88, 150] = FREE
    cells[50, 60] = 0
    cells[:30, 100] = FREE
    return cells


def saved(folder, cells, name="flat.pgm", **fields):
    cv2.imwrite(str(folder / name), cells)
    document = {"image": name, "resolution": 0.05, "origin": [0, 0, 0], "negate": 0} | fields
    (folder / "flat.yaml").write_text(yaml.safe_dump(document))
    return folder / "flat.yaml"


def test_the_floor_keeps_its_door_and_the_leg_and_loses_the_stray_beam(tmp_path):
    floor = floor_of(read_map(saved(tmp_path, flat())))
    assert floor.area == pytest.approx(60, rel=0.02)
    door = floor.intersection(shapely.LineString([(7.525, 0), (7.525, 8)]))
    assert door.length == pytest.approx(0.9, abs=0.06)
    assert shapely.contains_xy(floor, [(3.025, 5.475), (5.025, 7.5)]).tolist() == [False, False]


@pytest.mark.parametrize(
    ("cells", "name", "fields"),
    [
        (flat(), "flat.png", {}),
        (255 - flat(), "flat.png", {"negate": True}),
        (np.dstack([flat()] * 3), "flat.png", {}),
        (flat().astype(np.uint16) * 257, "flat.png", {}),
        (flat(), "flat.pgm", {"free_thresh": 0.25, "mode": "trinary"}),
        (flat(), "flat.pgm", {"image": "/home/somebody/maps/flat.pgm"}),
        (flat(), "flat.pgm", {"image": r"C:\maps\flat.pgm"}),
        (
            np.select([flat() == 0, flat() == FREE], [100, 0], 255).astype("u1"),
            "flat.pgm",
            {"mode": "Raw"},
        ),
    ],
    ids=["png", "negated", "colour", "16 bits", "as saved", "moved", "from Windows", "raw"],
)
def test_a_map_as_people_save_it_gives_the_same_floor(tmp_path, cells, name, fields):
    clean = read_map(saved(tmp_path, flat()))
    assert read_map(saved(tmp_path, cells, name, **fields)) == clean


def test_the_origin_moves_and_turns_it(tmp_path):
    floor = floor_of(read_map(saved(tmp_path, flat(), origin=[-100, 20, math.pi / 2])))
    assert floor.bounds == pytest.approx((-106.5, 21.5, -101.5, 33.55), abs=0.07)


@pytest.mark.parametrize("seed", range(3))
def test_a_route_is_drawn_on_the_floor_and_its_file_repeats_it(tmp_path, seed):
    path = saved(tmp_path, flat(), origin=[3, -7, 0.4])
    scenario, floor = scenario_named(str(path), seed), floor_of(read_map(path))
    places = [point.at for route in scenario.routes for point in route.waypoints]
    assert shapely.contains_xy(floor.buffer(-0.4), [*places, scenario.robot[:2]]).all()
    plan = FloorPlan(scenario.room, scenario.obstacles)
    assert min(plan.clearance(at) for at in plan.path(places[0], places[1])) > 0.2
    (tmp_path / "again.yaml").write_text(text_of(Source.named(str(path)).drawn(seed)))
    again = load(tmp_path / "again.yaml")
    assert (again.blocks, again.robot) == (scenario.blocks, scenario.robot)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"resolution": 0.01}, "no room for a route"),
        ({"free_thresh": 0.0}, "no free floor"),
        ({"image": "gone.pgm"}, "there is no .*gone.pgm"),
        ({"image": "flat.yaml"}, "not a PGM"),
        ({"origin": [0, 0]}, "origin"),
    ],
)
def test_a_useless_map_is_refused_with_the_cause(tmp_path, fields, complaint):
    with pytest.raises(InputError, match=complaint):
        scenario_named(str(saved(tmp_path, flat(), **fields)), 0)


def test_a_scenario_on_a_map_must_keep_to_its_floor(tmp_path):
    saved(tmp_path, flat())
    own = "map: flat.yaml\nrobot: {at: [3, 3]}\ntarget: {path: [[5, 3], [%s, 2]]}\n"
    (tmp_path / "own.yaml").write_text(own % 10)
    assert load(tmp_path / "own.yaml", 5).robot == (3, 3, 0)
    (tmp_path / "own.yaml").write_text(own % 7.52)
    with pytest.raises(InputError, match=r"target.path\[1\].*not on the map's free floor"):
        load(tmp_path / "own.yaml")


def test_thousands_of_walls_are_merged_for_the_people_who_avoid_them():
    zigzag = [Block("wall", n / 100, n % 2 / 100, 0, 0.05, 0.1, 0, 2) for n in range(3000)]
    (outline,) = _outlines(zigzag)
    assert len(outline) < 20
    assert np.ptp(outline, axis=0) == pytest.approx((30, 0.11), abs=0.05)


def test_walkers_ignore_the_tiny_holes_between_very_many_walls_that_cross():
    bars = [
        Block("wall", x + 0.15 * (1 - upright), y + 0.15 * upright, turn, 0.35, 0.05, 0, 2)
        for x, y in 0.3 * np.indices((25, 25)).reshape(2, -1).T
        for upright, turn in enumerate((0, np.pi / 2))
    ]
    assert len(_outlines(bars)) == 1


def test_a_list_that_is_too_long_is_refused_with_its_limit(tmp_path):
    document = {"room": [[0, 0], [5, 5]], "target": {"path": [[1, 1]]}}
    (path := tmp_path / "walls.yaml").write_text(
        yaml.safe_dump(document | {"walls": [[[0, 0], [1, n / 100]] for n in range(201)]})
    )
    with pytest.raises(InputError, match="walls: the limit is 200 entries"):
        Source.named(str(path))
