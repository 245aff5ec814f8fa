"""Walls and furniture as upright cuboids."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from tracking_util.arrays import Array

WALL_HEIGHT = 2.4
WALL_THICKNESS = 0.1
SIZES = {  # length, width and height in metres
    "box": (0.4, 0.4, 0.4),
    "chair": (0.45, 0.45, 0.9),
    "panel": (1.0, 0.05, 2.0),  # of bright steel
    "pillar": (0.5, 0.5, WALL_HEIGHT),
    "screen": (1.1, 0.08, 1.2),  # black and shiny
    "shelf": (1.2, 0.35, 1.8),
    "sofa": (1.8, 0.8, 0.85),
    "table": (1.2, 0.7, 0.75),
}


@dataclass(frozen=True)
class Block:
    kind: str
    x: float
    y: float
    yaw: float
    length: float
    width: float
    bottom: float
    top: float

    @classmethod
    def spanning(cls, kind: str, corners: Array, bottom: float, top: float) -> "Block":
        (x, y), (length, width) = corners.mean(0), np.abs(corners[1] - corners[0])
        return cls(kind, x, y, 0.0, length, width, bottom, top)

    @property
    def is_wall(self) -> bool:
        return self.kind == "wall"

    def offset(self, points: Array) -> Array:
        """From each point (..., 2) to the nearest point of the footprint."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        axes = np.array([[cos, sin], [-sin, cos]])
        local, half = (points - (self.x, self.y)) @ axes.T, np.array([self.length, self.width]) / 2
        return (local.clip(-half, half) - local) @ axes

    def covers(self, points: Array) -> bool:
        return bool((np.linalg.norm(self.offset(points), axis=-1) < 1e-9).any())

    def outline(self) -> Array:
        corners = np.array([1, -1]) * self.length / 2 + 1j * self.width / 2
        turned = np.concatenate([corners, -corners]) * np.exp(1j * self.yaw)
        return np.column_stack([turned.real + self.x, turned.imag + self.y])


OBJECT = Block("object", 0, 0, 0, 0.3, 0.4, 0.02, 0.6)  # what is followed in place of a person


def table_of(blocks: Sequence[Block]) -> Array:
    """(n, 7), for compiled code: x, y, yaw, length, width, bottom and top."""
    rows = [(b.x, b.y, b.yaw, b.length, b.width, b.bottom, b.top) for b in blocks]
    return np.array(rows, float).reshape(-1, 7)


def tree_of(blocks: Sequence[Block]) -> shapely.STRtree:
    """Their footprints, for finding the nearest."""
    return shapely.STRtree(shapely.polygons(np.reshape([b.outline() for b in blocks], (-1, 4, 2))))


def offsets(blocks: list[Block], points: Array) -> Array:
    """(points, blocks, 2): to the nearest point of each footprint, in that block's own axes."""
    x, y, yaw, length, width = np.array([(b.x, b.y, b.yaw, b.length, b.width) for b in blocks]).T
    local = (points[:, :1] - x + 1j * (points[:, 1:] - y)) * np.exp(-1j * yaw)
    along = local.real.clip(-length / 2, length / 2) - local.real
    return np.dstack([along, local.imag.clip(-width / 2, width / 2) - local.imag])


def wall(start: Array, end: Array) -> Block:
    (x, y), (dx, dy) = (start + end) / 2, end - start
    length = math.hypot(dx, dy) + WALL_THICKNESS
    return Block("wall", x, y, math.atan2(dy, dx), length, WALL_THICKNESS, 0, WALL_HEIGHT)


def furnish(kind: str, at: Array, yaw: float, size: tuple[float, ...]) -> list[Block]:
    length, width, height = size

    def part(dx: float, dy: float, long: float, wide: float, bottom: float, top: float) -> Block:
        place = complex(*at) + complex(dx, dy) * np.exp(1j * yaw)
        return Block(kind, place.real, place.imag, yaw, long, wide, bottom, top)

    if kind == "sofa":
        back = part(0, 0.375 * width, length, width / 4, height / 2, height)
        return [part(0, 0, length, width, 0, height / 2), back]
    if kind not in ("chair", "table"):
        return [part(0, 0, length, width, 0, height)]
    leg, surface = (0.03, height / 2) if kind == "chair" else (0.05, height)
    parts = [part(0, 0, length, width, surface - 0.025, surface)]
    for dx in ((leg - length) / 2, (length - leg) / 2):
        parts += [part(dx, side * (width - leg) / 2, leg, leg, 0, surface) for side in (-1, 1)]
    if kind == "chair":
        parts.append(part(0, (width - leg) / 2, length, leg, surface, height))
    return parts
