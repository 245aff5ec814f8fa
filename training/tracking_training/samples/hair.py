"""Drawn hair, whose alpha is known exactly. No public set that we may train on has soft alpha."""

from typing import NamedTuple, SupportsInt

import cv2
import numpy as np
from numpy.random import Generator

from tracking_util.arrays import Alpha, Array

DENSITY = 3  # samples to a pixel, on each axis
STEPS = 14  # points along a strand
# BGR: black, dark brown, brown, blond, pale blond, red and grey.
DARK = [[22, 20, 22], [28, 34, 48], [48, 70, 105]]
COLOURS = np.array([*DARK, [95, 145, 190], [150, 190, 220], [35, 70, 150], [175, 175, 180]], "f4")


class Hair(NamedTuple):
    alpha: Alpha
    shade: Array  # brightness, about 1


def noise(random: Generator, side: int, cells: int, channels: int = 1) -> Array:
    """Smooth, with a deviation of about 1."""
    values = random.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(values, (side, side), interpolation=cv2.INTER_CUBIC)


def silhouette(random: Generator, side: int) -> Alpha:
    """A shape whose outline passes near the centre."""
    angle, (y, x) = random.uniform(0, 2 * np.pi), np.indices((side, side), np.float32) / side - 0.5
    field = x * np.cos(angle) + y * np.sin(angle) - random.uniform(0, 1.5) * (x * x + y * y)
    for cells, amount in ((4, 0.15), (9, 0.05), (30, 0.008)):
        field += amount * random.random() ** 2 * noise(random, side, cells)
    slope = np.hypot(*np.gradient(field)) + 1e-6
    return (field / slope + 0.5).clip(0, 1).astype(np.float32)


def _lock(
    random: Generator, root: Array, heading: float, length: float, curl: float, count: int
) -> Array:
    """Strands (count, STEPS, 2) that follow one wavy line, and gather or fray at its end."""
    along = np.linspace(0, 1, STEPS)
    wave = np.sin(random.uniform(0, 7) + random.uniform(2, 9) * along)
    angles = heading + curl * (wave + random.normal(0, 1.2) * along)
    angles = angles + random.uniform(0.02, 0.25) * random.normal(size=(count, 1)) * along
    steps = length / STEPS * random.uniform(0.5, 1.1, (count, 1, 1))
    lines = np.cumsum(steps * np.stack([np.cos(angles), np.sin(angles)], -1), 1)
    spread = random.normal(0, 0.5 + count**0.5 * random.uniform(0.3, 1.2), (count, 1, 2))
    return root + lines + spread * (1 - random.random() * along)[:, None]


def grow(random: Generator, scalp: Alpha) -> Hair:
    """Locks and stray strands that start just inside the outline of `scalp`."""
    side, smooth = len(scalp), cv2.GaussianBlur(scalp, (0, 0), 8)
    dy, dx = np.gradient(smooth)
    rim = np.argwhere((smooth > 0.55) & (smooth < 0.97))
    if not len(rim):
        return Hair(scalp, np.ones_like(scalp))
    inner = np.argwhere(scalp > 0.5)
    size = (side * DENSITY,) * 2
    cover, shade = np.zeros(size, np.uint8), np.full(size, 110, np.uint8)
    turn = random.choice([-1, 1]) * random.uniform(0.3, 1.6) ** 0.5 * 1.25  # from straight out
    curl, reach = random.uniform(0.05, 1) ** 2 + 0.05, np.exp(random.uniform(2.6, 4.6))
    thickness = int(random.choice([1, 1, 1, 2, 2, 3, 4]))
    combed = np.arctan2(-dy.sum(), -dx.sum()) + turn
    for y, x in inner[random.integers(len(inner), size=50)]:
        lines = _lock(random, np.array([x, y]), combed, 70, curl, 12)
        _draw(shade, lines, random.integers(50, 200), thickness + 1)
    locks, strays = random.integers(0, 45), random.integers(0, 70)
    for index, (y, x) in enumerate(rim[random.integers(len(rim), size=locks + strays)]):
        stray = index < strays
        heading = np.arctan2(-dy[y, x], -dx[y, x]) + turn + random.normal(0, 0.6 if stray else 0.2)
        count = int(random.integers(1, 3) if stray else random.integers(4, 45))
        lines = _lock(
            random,
            np.array([x, y]),
            heading,
            reach * random.uniform(0.5, 1.5),
            curl + 0.2 * stray,
            count,
        )
        _draw(cover, lines, random.integers(120, 256) if stray else 255, thickness)
        _draw(shade, lines, random.integers(70, 190), thickness + 1)
    strands, tone = (
        cv2.resize(v, (side, side), interpolation=cv2.INTER_AREA) / np.float32(255)
        for v in (cover, shade)
    )
    core = cv2.GaussianBlur(scalp, (0, 0), random.uniform(0.5, 3))
    return Hair(1 - (1 - core) * (1 - strands), tone / 0.45)


def _draw(canvas: Array, lines: Array, value: SupportsInt, thickness: int) -> None:
    cv2.polylines(canvas, np.rint(DENSITY * lines).astype(np.int32), False, int(value), thickness)
