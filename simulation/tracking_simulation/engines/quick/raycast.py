"""Depth pictures and laser scans of upright cuboids, which are the rows of `table_of`."""

import math

import numpy as np

from tracking_util.arrays import Array
from tracking_util.compiled import compiled

FARTHEST = 30.0  # m
MOST_CROSSINGS = 96  # of one direction, before its first wall
OPAQUE = 2.0  # m; nothing shows behind a cuboid that stands on the floor and is this high


@compiled
def _crossings(
    cuboids: Array, eye: Array, first: float, step: float, count: int
) -> tuple[Array, Array]:
    """For each of `count` level directions, where it enters and leaves cuboids, nearest first.

    `eye` is x, y and yaw. The results are (count, MOST_CROSSINGS, 3) with the cuboid's index
    last, and how many each direction has.
    """
    found, sizes = np.empty((count, MOST_CROSSINGS, 3)), np.zeros(count, np.int64)
    horizon = np.full(count, FARTHEST)
    directions = np.exp(1j * (eye[2] + first + step * np.arange(count)))
    for index in range(len(cuboids)):
        x, y, yaw, length, width, bottom, top = cuboids[index]
        offset, turn = complex(eye[0] - x, eye[1] - y), complex(math.cos(yaw), -math.sin(yaw))
        start, radius = offset * turn, math.hypot(length, width) / 2
        spread = math.asin(radius / abs(offset)) if abs(offset) > radius else math.pi
        middle = (math.atan2(-offset.imag, -offset.real) - eye[2] - first) % math.tau
        for centre in (middle - math.tau, middle, middle + math.tau):
            low, high = math.ceil((centre - spread) / step), math.ceil((centre + spread) / step)
            for ray in range(max(low, 0), min(high, count)):
                along = directions[ray] * turn
                a = (-length / 2 - start.real) / along.real
                b = (length / 2 - start.real) / along.real
                c, d = (-width / 2 - start.imag) / along.imag, (width / 2 - start.imag) / along.imag
                enter, leave = max(min(a, b), min(c, d), 0.0), min(max(a, b), max(c, d))
                if not enter < min(leave, horizon[ray]):
                    continue
                if bottom <= 0 and top >= OPAQUE:
                    horizon[ray] = enter
                slot = min(sizes[ray], MOST_CROSSINGS - 1)
                while slot and found[ray, slot - 1, 0] > enter:
                    for part in range(3):
                        found[ray, slot, part] = found[ray, slot - 1, part]
                    slot -= 1
                found[ray, slot, 0], found[ray, slot, 1], found[ray, slot, 2] = enter, leave, index
                sizes[ray] = min(sizes[ray] + 1, MOST_CROSSINGS)
    return found, sizes


@compiled
def picture(cuboids: Array, eye: Array, height: float, rays: Array) -> tuple[Array, Array]:
    """The depth of each pixel, and its cuboid's index or -1.

    `rays` is (rows, columns, 3): a ray's bearing, and how far it goes across the floor and
    upwards for each metre of depth.
    """
    first, count = rays[0, -1, 0], 2 * rays.shape[1]
    first = min(first, rays[-1, -1, 0])
    step = -2 * first / (count - 1)
    found, sizes = _crossings(cuboids, eye, first, step, count)
    depth, shown = np.full(rays.shape[:2], np.inf, np.float32), np.full(rays.shape[:2], -1)
    for column in range(rays.shape[1]):
        for row in range(rays.shape[0]):
            ray = int((rays[row, column, 0] - first) / step + 0.5)
            run = rays[row, column, 1] / rays[row, column, 2]  # across, for a metre up
            nearest = FARTHEST
            for slot in range(sizes[ray]):
                if found[ray, slot, 0] >= nearest:
                    break
                index = int(found[ray, slot, 2])
                a, b = (cuboids[index, 5] - height) * run, (cuboids[index, 6] - height) * run
                enter = max(found[ray, slot, 0], min(a, b))
                if enter < min(found[ray, slot, 1], max(a, b), nearest):
                    nearest, shown[row, column] = enter, index
                    depth[row, column] = enter / rays[row, column, 1]
    return depth, shown


@compiled
def scan(cuboids: Array, eye: Array, height: float, beams: int) -> Array:
    """All round, from behind and to the left."""
    cut = cuboids[(cuboids[:, 5] < height) & (cuboids[:, 6] > height)]
    found, sizes = _crossings(cut, eye, -math.pi, math.tau / beams, beams)
    return np.where(sizes > 0, found[:, 0, 0], np.inf)
