"""Seeded pictures for floors, walls and furniture."""

import cv2
import numpy as np
from numpy.random import Generator

from tracking_util.arrays import Array, Image

PIXELS_PER_METRE = 96
LARGEST = 1536


def _colour(random: Generator, low: float, high: float, tint: float) -> Array:
    return (random.uniform(low, high) + random.normal(0, tint, 3)).clip(10, 245)


def _mottled(shape: tuple[int, int], colour: Array, random: Generator) -> Array:
    image = np.ones((*shape, 3), np.float32) * colour.astype(np.float32)
    for grain, strength in ((40, 0.04), (3, 0.035)):
        noise = random.normal(1, strength, (shape[0] // grain + 2, shape[1] // grain + 2))
        image *= cv2.resize(noise.astype(np.float32), shape[::-1])[..., None]
    return image


def _tile(image: Array, tall: int, wide: int, random: Generator) -> None:
    rows, columns = np.indices(image.shape[:2])
    columns = columns + rows // tall % 2 * (wide // 2)
    shades = random.normal(1, 0.07, (rows.max() // tall + 1, columns.max() // wide + 1))
    joints = (rows % tall == 0) | (columns % wide == 0)
    image *= (shades[rows // tall, columns // wide] * np.where(joints, 0.65, 1))[..., None]


def _patches(image: Array, count: int, sizes: tuple[int, int], random: Generator) -> None:
    for _ in range(count):
        top, left = (random.integers(side) for side in image.shape[:2])
        tall, wide = random.integers(*sizes, 2)
        patch = image[top : top + tall, left : left + wide]
        blots = random.uniform(20, 235, (random.integers(1, 5), random.integers(1, 5), 3))
        patch[:] = 50
        if min(patch.shape[:2]) > 4:
            patch[2:-2, 2:-2] = cv2.resize(blots, (patch.shape[1] - 4, patch.shape[0] - 4))


def texture(kind: str, size: tuple[float, float], seed: int, index: int) -> Image:
    """For a face of `size` metres. Things of one kind share their colour."""
    style = np.random.default_rng([seed, *kind.encode()])
    random = np.random.default_rng([seed, index])
    width, height = (int(np.clip(side * PIXELS_PER_METRE, 16, LARGEST)) for side in size)
    if kind == "floor":
        image = _mottled((height, width), _colour(style, 110, 200, 14) * (0.85, 0.95, 1.05), random)
        _tile(image, *[(14, 110), (40, 40), (58, 58)][style.integers(3)], random)
    elif kind in ("wall", "pillar"):
        image = _mottled((height, width), _colour(style, 170, 235, 14), random)
        _patches(image, round(size[0] * 0.9), (25, 90), random)
        image[-9:] = image[:9] = _colour(style, 60, 230, 10)
    elif kind in ("panel", "screen"):
        image = _mottled((height, width), np.full(3, 185 if kind == "panel" else 18), random)
    else:
        image = _mottled((height, width), _colour(random, 70, 190, 35), random)
        if kind in ("shelf", "box", "object"):
            _patches(image, 3 + round(size[0] * size[1] * 25), (8, 28), random)
    return np.asarray(image.clip(0, 255), np.uint8)
