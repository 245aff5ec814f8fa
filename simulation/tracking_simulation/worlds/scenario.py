"""A scenario file, checked and then varied by a seed."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from tracking_bringup.documents import read_yaml
from tracking_simulation.people.appearance import Appearance, Colour
from tracking_simulation.people.habits import Habits, habits_of
from tracking_simulation.robot.hardware import TURTLEBOT, Hardware
from tracking_simulation.worlds.furniture import SIZES, Block, furnish, wall
from tracking_simulation.worlds.maps import floor_of, read_map, walls_of
from tracking_simulation.worlds.schema import APPEARANCE, SCENARIO
from tracking_util.arrays import Array
from tracking_util.errors import InputError

STAIR_SLOPE = 0.17 / 0.28
DISTANCE = 1.2  # m
STAIR_TREAD = 0.28  # m
LARGEST_ROOM = 100  # m each way
FLOOR = "floor"  # in a document, what was read from its map
TROUSERS: list[Colour] = [
    (0.06, 0.10, 0.35),
    (0.05, 0.05, 0.06),
    (0.55, 0.45, 0.28),
    (0.35, 0.36, 0.38),
    (0.40, 0.07, 0.08),
    (0.14, 0.28, 0.12),
    (0.25, 0.42, 0.62),
]


class Waypoint(NamedTuple):
    at: Array
    speed: float  # on the way here
    wait: float  # once here


@dataclass(frozen=True)
class Route:
    waypoints: list[Waypoint]
    appearance: Appearance
    is_person: bool
    starts_at_waypoint: int
    leaves: bool
    habits: Habits | None  # of somebody who heeds the robot


class Fault(NamedTuple):
    kind: str
    time: float
    duration: float
    share: float = 0.3


@dataclass(frozen=True)
class Scenario:
    name: str
    seed: int
    room: Block
    blocks: list[Block]
    stairwell: Block | None
    robot: tuple[float, float, float]
    camera_tilt: float
    routes: list[Route]  # the target's first
    light: list[tuple[float, float]]
    faults: list[Fault]
    duration: float | None
    ends_following: bool
    most_behind: float
    time_limit: float
    people_navigate: bool
    hardware: Hardware
    distance: float
    goal_distance: float  # 0 leaves it to the follower's parameter
    side: str

    @property
    def obstacles(self) -> list[Block]:
        """What people walk round."""
        return [*self.blocks, *filter(None, [self.stairwell])]

    @property
    def floor(self) -> list[Block]:
        """Slabs round the stairwell, and its steps."""
        if self.stairwell is None:
            return [self.room]
        (east, north), _, (west, south), _ = self.room.outline()
        (far, left), _, (near, right), _ = self.stairwell.outline()
        around = [
            [[west, south], [near, north]],
            [[far, south], [east, north]],
            [[near, left], [far, north]],
            [[near, south], [far, right]],
        ]
        slabs = [Block.spanning("floor", np.array(corners), -3, 0) for corners in around]
        for start in np.arange(near, far, STAIR_TREAD):
            tread = np.array([[start, right], [min(start + STAIR_TREAD, far), left]])
            top = -STAIR_SLOPE * (start - near + STAIR_TREAD)
            slabs.append(Block.spanning("floor", tread, top - 0.3, top))
        return [slab for slab in slabs if min(slab.length, slab.width) > 1e-3]

    def floor_height(self, at: Array) -> float:
        """Stairs go down along x."""
        well = self.stairwell
        return (
            -STAIR_SLOPE * (at[0] - well.x + well.length / 2) if well and well.covers(at) else 0.0
        )


def read(path: Path) -> dict[str, Any]:
    document = read_yaml(path, SCENARIO)
    if "map" in document:
        document[FLOOR] = read_map(path.parent / Path(document["map"]).expanduser())
        document.setdefault("room", np.reshape(floor_of(document[FLOOR]).bounds, (2, 2)).tolist())
    if mistake := _inconsistency(document):
        raise InputError(f"{path}: {mistake}")
    return document


def _inconsistency(document: dict[str, Any]) -> str | None:
    room = Block.spanning("room", np.array(document["room"], float), 0, 0)
    if not 2 <= min(room.length, room.width) <= max(room.length, room.width) <= LARGEST_ROOM:
        return f"room: it must be 2 to {LARGEST_ROOM} m each way"
    if "map" in document and document.get("vary"):
        return "vary: a seed cannot change a map"
    if document["target"].get("waits") and document.get("walking") != "navigating":
        return "target.waits: it needs `walking: navigating`"
    places = {"robot.at": document.get("robot", {}).get("at", [0, 0])}
    places |= {f"stairwell[{i}]": at for i, at in enumerate(document.get("stairwell", []))}
    walkers = {f"strangers[{i}]": w for i, w in enumerate(document.get("strangers", []))}
    for name, walker in {"target": document["target"], **walkers}.items():
        if walker.get("starts_at_waypoint", 0) >= len(document["target"]["path"]):
            return f"{name}.starts_at_waypoint: the target's path has no such waypoint"
        for index, point in enumerate(walker["path"]):
            places[f"{name}.path[{index}]"] = point["at"] if isinstance(point, dict) else point
    outside = (name for name, at in places.items() if not room.covers(np.array(at, float)))
    if stray := next(outside, None):
        return f"{stray}: {places[stray]} is outside the room"
    if "map" not in document:
        return None
    is_free = shapely.contains_xy(floor_of(document[FLOOR]), list(places.values()))
    walled = (name for name, free in zip(places, is_free, strict=True) if not free)
    return next((f"{name}: {places[name]} is not on the map's free floor" for name in walled), None)


class _Variation:
    """Seed 0 keeps the file's layout; others may mirror it, stretch it along x and nudge things."""

    def __init__(self, seed: int, *, varied: bool) -> None:
        self.random, varied = np.random.default_rng(seed), varied and seed != 0
        self.side = self.random.choice([-1, 1]) if varied else 1
        self._stretch = self.random.uniform(1.0, 1.1) if varied else 1.0
        self._amount = float(varied)
        self._pace = self.random.uniform(0.3, 0.6)
        self._trousers = [TROUSERS[i] for i in self.random.permutation(len(TROUSERS))]

    def place(self, at: Any, nudge: float = 0.0) -> Array:
        moved = np.array(at, float) * (self._stretch, self.side)
        return moved + self._amount * self.random.uniform(-nudge, nudge, moved.shape)

    def angle(self, degrees: float, nudge: float) -> float:
        return math.radians(self.side * degrees + self._amount * self.random.uniform(-nudge, nudge))

    def route(self, walker: dict[str, Any], earlier: list[Route]) -> Route:
        points = [p if isinstance(p, dict) else {"at": p} for p in walker["path"]]
        speed = walker.get("speed", self._pace)
        trousers = self._trousers[len(earlier) % len(TROUSERS)]
        if walker.get("same_trousers"):
            trousers = earlier[0].appearance.trousers
        waypoints = [
            Waypoint(self.place(p["at"], 0.05), p.get("speed", speed), p.get("wait", 0))
            for p in points
        ]
        given: dict[str, Any] = {
            "top": self.random.uniform(0.03, 0.8, 3).tolist(),
            "trousers": trousers,
        }
        given |= {key: value for key, value in walker.items() if key in APPEARANCE}
        given |= {key: tuple(value) for key, value in given.items() if isinstance(value, list)}
        return Route(
            waypoints,
            Appearance(**given),
            is_person=walker.get("kind") != "object",
            starts_at_waypoint=walker.get("starts_at_waypoint", 0),
            leaves=walker.get("leaves", False),
            habits=Habits() if walker.get("waits") else None,
        )


def load(path: Path, seed: int | None = None) -> Scenario:
    """With no seed, the file's own."""
    document = read(path)
    return scenario_of(document, path.stem, int(document.get("seed", 0)) if seed is None else seed)


def with_habits(route: Route, habits: Habits) -> Route:
    points = [
        Waypoint(at, habits.pace or speed, wait * habits.pauses if index else wait)
        for index, (at, speed, wait) in enumerate(route.waypoints)
    ]
    return replace(route, waypoints=points, habits=habits)


def scenario_of(
    document: dict[str, Any],
    name: str,
    seed: int,
    hardware: Hardware = TURTLEBOT,
    person: str = "waits",
) -> Scenario:
    """With `waits`, the target is as the document says."""
    vary = _Variation(seed, varied=document.get("vary", "map" not in document))
    room = Block.spanning("floor", vary.place(document["room"]), -0.1, 0)
    lines = [room.outline()[[0, 1, 2, 3, 0]], *map(vary.place, document.get("walls", []))]
    blocks = [wall(*ends) for line in lines for ends in pairwise(line)]
    blocks += walls_of(document[FLOOR], room) if "map" in document else []
    for item in document.get("furniture", []):
        size = tuple(item.get("size", SIZES[item["kind"]]))
        yaw = vary.angle(item.get("heading", 0), 6) + (math.pi if vary.side < 0 else 0)
        blocks += furnish(item["kind"], vary.place(item["at"], 0.06), yaw, size)
    routes: list[Route] = []
    for walker in (document["target"], *document.get("strangers", [])):
        routes.append(vary.route(walker, routes))
    if person != "waits":
        routes[0] = with_habits(routes[0], habits_of(person, seed))
    robot, well = document.get("robot", {}), document.get("stairwell")
    x, y = vary.place(robot.get("at", [0, 0]), 0.05)
    return Scenario(
        name=name,
        seed=seed,
        room=room,
        blocks=blocks,
        stairwell=Block.spanning("stairwell", vary.place(well), 0, 0) if well else None,
        robot=(x, y, vary.angle(robot.get("heading", 0), 6)),
        camera_tilt=math.radians(robot.get("camera_tilt", math.degrees(hardware.usual_tilt))),
        routes=routes,
        light=sorted((step["time"], step["level"]) for step in document.get("light", [])),
        faults=[Fault(**fault) for fault in document.get("faults", [])],
        duration=document.get("duration"),
        ends_following=document.get("ending") != "stopped",
        most_behind=document.get("most_behind", 4.0),
        time_limit=document.get("time_limit", 600.0),
        people_navigate=document.get("walking") == "navigating" or person != "waits",
        hardware=hardware,
        distance=document.get("goal", {}).get("distance", DISTANCE),
        goal_distance=document.get("goal", {}).get("distance", 0.0),
        side=document.get("goal", {}).get("side", "behind"),
    )
