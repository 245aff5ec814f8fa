"""A family and a seed, as the text of a scenario file."""

from contextlib import suppress
from typing import Any

import numpy as np
import yaml
from numpy.random import Generator

from tracking_simulation.floor_plan import FloorPlan
from tracking_simulation.generator.furnishing import Furnisher
from tracking_simulation.generator.layouts import FAMILIES, Layout
from tracking_simulation.generator.people import Itinerary, NoPlaceError
from tracking_simulation.scenario import scenario_of

STRANGERS = {"home": (0, 2), "office": (2, 5), "corridor": (3, 8), "lobby": (4, 8)}
TIME_LIMIT = 150  # s
MOST_BEHIND = 7  # m; the person stops at 4


def generate(family: str, seed: int) -> str:
    random = np.random.default_rng([seed, *family.encode()])
    while True:
        with suppress(NoPlaceError):
            document = _draw(family, seed, random)
            return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=100)


def _draw(family: str, seed: int, random: Generator) -> dict[str, Any]:
    layout = Layout(random)
    FAMILIES[family](layout)
    corners = np.array([[room.low, room.high] for room in layout.rooms]).reshape(-1, 2)
    bounds = np.array([corners.min(0), corners.max(0)])
    inner = [wall for wall in layout.walls() if not (wall[:, None] == bounds).all(0).any()]
    building = {
        "description": f"A generated {family}.",
        "seed": seed,
        "vary": False,
        "walking": "navigating",
        "time_limit": TIME_LIMIT,
        "most_behind": MOST_BEHIND,
        "room": bounds.tolist(),
        "walls": [wall.round(2).tolist() for wall in inner],
        "furniture": Furnisher(layout).items,
    }
    if well := layout.stairwell:
        building["stairwell"] = np.round([well.low, well.high], 2).tolist()
    empty = scenario_of({**building, "target": {"path": [[0, 0]]}}, family, seed)
    itinerary = Itinerary(random, FloorPlan(empty.room, empty.obstacles), layout.rooms)
    count = int(random.integers(*STRANGERS[family], endpoint=True))
    people = {"target": itinerary.target(count), "strangers": itinerary.strangers(count)}
    return {**building, "robot": itinerary.robot, **people}
