"""A family or a map, and a seed, as the document of a scenario."""

from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import shapely
from numpy.random import Generator

from tracking_simulation.worlds.floor_plan import FloorPlan
from tracking_simulation.worlds.generator.furnishing import Furnisher
from tracking_simulation.worlds.generator.layouts import FAMILIES, Layout, Room
from tracking_simulation.worlds.generator.people import STANDING_ROOM, Itinerary, NoPlaceError
from tracking_simulation.worlds.maps import floor_of
from tracking_simulation.worlds.scenario import FLOOR, scenario_of
from tracking_util.errors import InputError

Document = dict[str, Any]
STRANGERS = {"home": (0, 2), "office": (2, 5), "corridor": (3, 8), "lobby": (4, 8)}
TIME_LIMIT = 150  # s
MOST_BEHIND = 7  # m; the person stops at 4
MAP_REACH = 16.0  # m of a map round a run's middle
TILE = 4.0  # m of a square that counts as a room
FLOOR_EACH, MOST_STRANGERS = 30.0, 8  # m² of a map for each stranger
SPACES = [1.0] * 4 + [0.85] * 4 + [0.7] * 12  # of each try, for a building that is cramped


def generate(family: str, seed: int) -> Document:
    random = np.random.default_rng([seed, *family.encode()])
    while True:
        with suppress(NoPlaceError):
            return _draw(family, seed, random)


def generate_on_map(document: Document, seed: int) -> Document:
    """`document` names the map, and holds its floor."""
    random, floor = np.random.default_rng([seed, 7]), floor_of(document[FLOOR])
    roomy = floor.buffer(-min(SPACES) * STANDING_ROOM)
    low, high = np.reshape(floor.bounds, (2, 2))
    places = random.uniform(low, high, (20_000, 2))
    for middle, space in zip(places[shapely.contains_xy(roomy, places)], SPACES, strict=False):
        room = np.array([np.maximum(middle - MAP_REACH, low), np.minimum(middle + MAP_REACH, high)])
        room = (room + np.array([[-0.1], [0.1]])).round(2)
        building = _heading("A route on a map.", seed) | document | {"room": room.tolist()}
        corners = product(*(np.arange(start, end, TILE) for start, end in room.T))
        rooms = [Room("hall", x, y, x + TILE, y + TILE) for x, y in corners]
        most = min(
            int(shapely.clip_by_rect(floor, *room.ravel()).area / FLOOR_EACH), MOST_STRANGERS
        )
        with suppress(NoPlaceError):
            return _peopled(
                building, [Room("hall", *middle, *middle), *rooms], (most // 2, most), random, space
            )
    raise InputError(
        f"{document['map']} has no room for a route, which needs 3 m of floor that is 1 m wide, "
        f"with doors of 0.7 m. Its floor is {floor.area:.1f} m²; check its resolution and negate"
    )


def _heading(description: str, seed: int) -> Document:
    return {
        "description": description,
        "seed": seed,
        "vary": False,
        "walking": "navigating",
        "time_limit": TIME_LIMIT,
        "most_behind": MOST_BEHIND,
    }


def _draw(family: str, seed: int, random: Generator) -> Document:
    layout = Layout(random)
    FAMILIES[family](layout)
    corners = np.array([[room.low, room.high] for room in layout.rooms]).reshape(-1, 2)
    bounds = np.array([corners.min(0), corners.max(0)])
    inner = [wall for wall in layout.walls() if not (wall[:, None] == bounds).all(0).any()]
    building = _heading(f"A generated {family}.", seed) | {
        "room": bounds.tolist(),
        "walls": [wall.round(2).tolist() for wall in inner],
        "furniture": Furnisher(layout).items,
    }
    if well := layout.stairwell:
        building["stairwell"] = np.round([well.low, well.high], 2).tolist()
    return _peopled(building, layout.rooms, STRANGERS[family], random)


def _peopled(
    building: Document,
    rooms: list[Room],
    strangers: tuple[int, int],
    random: Generator,
    space: float = 1,
) -> Document:
    """People keep to the floor that is connected to the first room."""
    empty = scenario_of({**building, "target": {"path": [[0, 0]]}}, "", building["seed"])
    itinerary = Itinerary(random, FloorPlan(empty.room, empty.obstacles), rooms, space)
    count = int(random.integers(*strangers, endpoint=True))
    people = {"target": itinerary.target(count), "strangers": itinerary.strangers(count)}
    return {**building, "robot": itinerary.robot, **people}
