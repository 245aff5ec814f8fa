"""Furniture for each room, where it leaves the doors free."""

import math
from typing import Any

import numpy as np

from tracking_simulation.worlds.furniture import SIZES, WALL_THICKNESS, Block
from tracking_simulation.worlds.generator.layouts import Layout, Room
from tracking_util.arrays import Array

Item = dict[str, Any]

BY_WALL = {
    "bedroom": ["bed", "shelf", "chair", "box"],
    "study": ["desk", "shelf", "box"],
    "living": ["sofa", "screen", "shelf", "chair", "box"],
    "dining": ["shelf", "panel", "box"],
    "desks": ["shelf", "shelf", "desk", "screen", "box"],
    "lobby": ["sofa", "sofa", "sofa", "screen", "shelf", "box", "box"],
    "lift": ["panel", "panel"],
    "hall": ["box", "shelf"],
}
FREE_STANDING = {
    "living": ["table"],
    "dining": ["table"],
    "desks": ["table"] * 4,
    "lobby": ["pillar"] * 4 + ["table", "sofa", "box"],
}
VARIANTS = {"bed": ("box", (2.0, 1.0, 0.5)), "desk": ("table", (1.4, 0.7, 0.75))}
DOOR_SPACE = 0.9  # m round a door's threshold
AISLE = 0.9  # m round whatever stands free, and past whatever stands by a wall
TRIES = 25


class Furnisher:
    def __init__(self, layout: Layout) -> None:
        self._random, self.items = layout.random, list[Item]()
        ends = [(edge.point(edge.start), edge.point(edge.end)) for edge in layout.openings]
        if well := layout.stairwell:
            ends += [(well.low, np.array([well.west, well.north])), (well.low, well.high)]
        self._thresholds = np.vstack([np.linspace(*pair, 8) for pair in ends])
        self._taken: list[Block] = []
        for room in layout.rooms:
            for name in BY_WALL.get(room.use, []):
                self._place(room, name, by_wall=True)
            for name in FREE_STANDING.get(room.use, []):
                self._place(room, name, by_wall=False)

    def _place(self, room: Room, name: str, *, by_wall: bool) -> None:
        kind, size = VARIANTS.get(name) or (name, SIZES[name])
        if name == "box":
            size = tuple(self._random.uniform((0.25, 0.25, 0.1), (0.5, 0.4, 0.6)))
        has_chairs = name == "table" and room.use != "living"
        length, width = size[0], size[1] + 0.7 * has_chairs
        for _ in range(TRIES):
            at, heading = (self._by_wall if by_wall else self._inside)(room, length, width)
            block = Block(kind, at[0], at[1], math.radians(heading), length, width, 0, size[2])
            if self._fits(block, room, 0.0 if by_wall else AISLE):
                self._taken.append(block)
                self._add(kind, at, heading, size)
                for side in (-1, 1) * has_chairs:
                    offset = 0.5j * side * np.exp(1j * block.yaw)
                    turned = heading + 90 * (1 - side) + self._random.uniform(-20, 20)
                    self._add("chair", at + np.array([offset.real, offset.imag]), turned)
                return

    def _add(self, kind: str, at: Array, heading: float, size: tuple[float, ...] = ()) -> None:
        item = {"kind": kind, "at": at.round(2).tolist(), "heading": round(heading)}
        self.items.append(item | ({"size": np.round(size, 2).tolist()} if size else {}))

    def _by_wall(self, room: Room, length: float, width: float) -> tuple[Array, float]:
        side = int(self._random.integers(4))
        edge, inward = room.edges()[side], 1 - 2 * (side % 2)
        along = edge.start + length / 2 + self._random.random() * (edge.end - edge.start - length)
        at = edge._replace(at=edge.at + inward * (width + WALL_THICKNESS + 0.04) / 2).point(along)
        return at, (180, 0, 90, -90)[side]

    def _inside(self, room: Room, length: float, width: float) -> tuple[Array, float]:
        return self._random.uniform(room.low, room.high), 90 * int(self._random.integers(2))

    def _fits(self, block: Block, room: Room, space: float) -> bool:
        corners = block.outline()
        to_walls = np.concatenate([corners.min(0) - room.low, room.high - corners.max(0)])
        past = np.maximum(to_walls[:2], to_walls[2:]) > AISLE + 0.2
        if to_walls.min() < max(space, WALL_THICKNESS / 2) or not (past.all() or block.width < 0.1):
            return False
        door_space = DOOR_SPACE if block.width > 0.1 else 0.2
        if np.hypot(*block.offset(self._thresholds).T).min() < door_space:
            return False
        rim = np.linspace(corners, np.roll(corners, 1, 0), 8).reshape(-1, 2)
        gaps = (np.hypot(*other.offset(rim).T).min() for other in self._taken)
        inside = any(block.covers(np.array([other.x, other.y])) for other in self._taken)
        return not inside and all(gap > max(space, 0.15) for gap in gaps)
