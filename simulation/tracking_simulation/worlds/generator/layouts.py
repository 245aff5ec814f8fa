"""The rooms, doors and walls of each family of buildings."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tracking_simulation.worlds.furniture import WALL_THICKNESS
from tracking_util.arrays import Array

DOORS = (0.8, 1.0)  # m, the clear width
LIFT = 1.7  # m each way
STAIRS = 2.2  # m of floor that the visible steps take


class Room(NamedTuple):
    use: str
    west: float
    south: float
    east: float
    north: float

    @property
    def low(self) -> Array:
        return np.array([self.west, self.south])

    @property
    def high(self) -> Array:
        return np.array([self.east, self.north])

    def edges(self) -> list["Edge"]:
        along_x = [Edge(0, y, self.west, self.east) for y in (self.south, self.north)]
        return along_x + [Edge(1, x, self.south, self.north) for x in (self.west, self.east)]


class Edge(NamedTuple):
    axis: int  # along which it runs
    at: float  # on the other axis
    start: float
    end: float

    def point(self, along: float) -> Array:
        return np.array([along, self.at] if self.axis == 0 else [self.at, along])


@dataclass
class Layout:
    random: Generator
    rooms: list[Room] = field(default_factory=list)
    openings: list[Edge] = field(default_factory=list)
    stairwell: Room | None = None

    def add(self, use: str, *corners: float) -> Room:
        self.rooms.append(Room(use, *(round(float(value), 2) for value in corners)))
        return self.rooms[-1]

    def row(self, uses: list[str], west: float, east: float, *sides: float) -> list[Room]:
        """Rooms of uneven widths side by side."""
        shares = np.cumsum([0, *self.random.uniform(0.8, 1.2, len(uses))])
        walls = pairwise(west + (east - west) * shares / shares[-1])
        return [
            self.add(u, a, sides[0], b, sides[1]) for u, (a, b) in zip(uses, walls, strict=True)
        ]

    def join(self, a: Room, b: Room) -> None:
        """With no wall between."""
        self.openings.append(_shared(a, b))

    def door(self, a: Room, b: Room, widths: tuple[float, float] = DOORS) -> None:
        edge, width = _shared(a, b), self.random.uniform(*widths) + WALL_THICKNESS
        spare = edge.end - edge.start - width
        start = edge.start + self.random.uniform(min(0.25, spare / 2), max(spare - 0.25, spare / 2))
        self.openings.append(edge._replace(start=start, end=start + width))

    def lift(self, hall: Room, west: float, *, north: bool) -> None:
        south = hall.north if north else hall.south - LIFT
        self.door(hall, self.add("lift", west, south, west + LIFT, south + LIFT), (0.9, 1.0))

    def stairs_at_end_of(self, hall: Room) -> None:
        self.stairwell = Room("stairs", hall.east - STAIRS, hall.south, hall.east, hall.north)

    def walls(self) -> list[Array]:
        """The rooms' edges less the openings, each as its two ends."""
        lines = defaultdict(list)
        for edge in (edge for room in self.rooms for edge in room.edges()):
            lines[edge[:2]].append(edge)
        walls = []
        for line, edges in lines.items():
            gaps = [gap for gap in self.openings if gap[:2] == line]
            stops = sorted({end for edge in edges + gaps for end in edge[2:]})
            runs: list[list[float]] = []
            for start, end in pairwise(stops):
                if _covers(edges, (start + end) / 2) and not _covers(gaps, (start + end) / 2):
                    if runs and runs[-1][1] == start:
                        start = runs.pop()[0]
                    runs.append([start, end])
            walls += [np.array([edges[0].point(along) for along in run]) for run in runs]
        return walls


def _covers(edges: list[Edge], along: float) -> bool:
    return any(edge.start < along < edge.end for edge in edges)


def _shared(a: Room, b: Room) -> Edge:
    one, other = next(
        (e, f) for e in a.edges() for f in b.edges() if e[:2] == f[:2] and _meet(e, f)
    )
    return one._replace(start=max(one.start, other.start), end=min(one.end, other.end))


def _meet(a: Edge, b: Edge) -> bool:
    return min(a.end, b.end) > max(a.start, b.start)


def home(layout: Layout) -> None:
    """A narrow hall with rooms on both sides, some of which also open into each other."""
    random = layout.random
    length, south, width, north = random.uniform((10, 3.2, 1.3, 3.6), (13, 4.2, 1.7, 4.8))
    hall = layout.add("hall", 0, south, length, south + width)
    has_stairs = random.random() < 0.4
    for uses, sides in (
        (["bedroom", "study", "bedroom"], (0, hall.south)),
        (list(random.permutation(["living", "dining"])), (hall.north, hall.north + north)),
    ):
        rooms = layout.row(uses, 0, length, *sides)
        for room in rooms:
            layout.door(room, hall, (0.8, 0.9))
        for pair in pairwise(rooms):
            if random.random() < 0.5:
                layout.door(*pair, (0.8, 0.9))
    if has_stairs:
        landing = layout.add("stairs", length, hall.south, length + STAIRS + 0.2, hall.north)
        layout.join(hall, landing)
        layout.stairs_at_end_of(landing)


def office(layout: Layout) -> None:
    """A corridor between small offices and an open-plan room, with a lift."""
    random = layout.random
    length, south, width, north = random.uniform((14, 3.4, 1.6, 5), (18, 4.2, 2.1, 6.5))
    hall = layout.add("hall", 0, south, length, south + width)
    for room in layout.row(["study", "dining", "study", "study"], 0, length, 0, hall.south):
        layout.door(room, hall, (0.85, 1.0))
    layout.lift(hall, 0, north=True)
    split, top = random.uniform(0.62, 0.72) * length, hall.north + north
    desks = layout.add("desks", LIFT, hall.north, split, top)
    lounge = layout.add("living", split, hall.north, length, top)
    for pair in ((desks, hall), (lounge, hall), (desks, lounge)):
        layout.door(*pair, (0.85, 1.0))


def corridor(layout: Layout) -> None:
    """A ring of corridors with fire doors, a dead end, a lift, stairs and two rooms inside."""
    random = layout.random
    length, depth, wide, narrow = random.uniform((12, 8.5, 1.9, 1.5), (16, 11, 2.5, 2.0))
    south = layout.add("hall", 0, 0, length + STAIRS + 1, wide)
    north = layout.add("hall", -random.uniform(2, 4), depth - narrow, length, depth)
    for west in (0, length - narrow):
        side = layout.add("hall", west, south.north, west + narrow, north.south)
        for end in (south, north):
            (layout.door if random.random() < 0.35 else layout.join)(side, end)
    inside = narrow, length - narrow, south.north, north.south
    for room in layout.row(["study", "dining"], *inside):
        layout.door(room, (south, north)[random.integers(2)])
    layout.lift(south, random.uniform(2, length - 3), north=False)
    layout.stairs_at_end_of(south)


def lobby(layout: Layout) -> None:
    """An open hall with pillars and seats, two lifts, open stairs and side rooms."""
    random = layout.random
    length, depth = random.uniform((12, 9), (16, 12))
    hall = layout.add("lobby", 0, 0, length, depth)
    first = random.uniform(1, length - 6)
    for west in (first, first + LIFT + 0.6):
        layout.lift(hall, west, north=True)
    split = random.uniform(0.4, 0.6) * depth
    for use, sides in (("dining", (0, split)), ("living", (split, depth))):
        layout.door(hall, layout.add(use, -4.2, sides[0], 0, sides[1]), (0.9, 1.0))
    south = random.uniform(1, depth - 3)
    layout.stairwell = Room("stairs", length - STAIRS - 0.2, south, length - 0.2, south + 1.6)


FAMILIES: dict[str, Callable[[Layout], None]] = {
    "home": home,
    "office": office,
    "corridor": corridor,
    "lobby": lobby,
}
