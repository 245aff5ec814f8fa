"""The picture that modelled networks are shown: in each pixel, who is there and how.

Its channels are the walker's number from 1, the height on their body, and the way they face.
"""

import math
from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.compiled import compiled

HEIGHT_STEP = 0.01  # m
MOST_WALKERS = 11  # any higher number is paint or padding


@compiled
def labelled(
    owners: Array, shown: Array, depth: Array, rays: Array, height: float, headings: Array
) -> Image:
    labels = np.zeros(rays.shape, np.uint8)
    for row, column in np.ndindex(shown.shape):
        owner = owners[shown[row, column]]
        if owner:
            above = height + depth[row, column] * rays[row, column, 2]
            labels[row, column, 0] = owner
            labels[row, column, 1] = min(max(above / HEIGHT_STEP, 0), 255)
            labels[row, column, 2] = headings[owner - 1] % math.tau / math.tau * 255
    return labels


class Figure(NamedTuple):
    """What shows of one walker."""

    walker: int
    box: Box
    area: float  # px
    bottom: float  # m, on their body
    top: float
    upper: float  # the share of the area that is above the waist
    heading: float  # rad, from the camera's own

    @property
    def breadth(self) -> float:
        """The mean width of what shows, in metres."""
        return self.area / self.box.h**2 * max(self.top - self.bottom, HEIGHT_STEP)


WAIST = 0.95  # m


@compiled
def _measured(labels: Image, step: int) -> Array:
    """For each walker: area, upper area, heading, and least and most of column, row and height."""
    sums = np.zeros((MOST_WALKERS, 9))
    sums[:, 3:6] = np.inf
    for row in range(0, labels.shape[0], step):
        for column in range(0, labels.shape[1], step):
            number = int(labels[row, column, 0])
            if 0 < number <= MOST_WALKERS:
                who, above = number - 1, labels[row, column, 1] * HEIGHT_STEP
                sums[who, 0] += step**2
                sums[who, 1] += step**2 * (above > WAIST)
                sums[who, 2] = labels[row, column, 2] * math.tau / 255
                sums[who, 3], sums[who, 6] = min(sums[who, 3], column), max(sums[who, 6], column)
                sums[who, 4], sums[who, 7] = min(sums[who, 4], row), max(sums[who, 7], row)
                sums[who, 5], sums[who, 8] = min(sums[who, 5], above), max(sums[who, 8], above)
    return sums


def figures_in(labels: Image) -> list[Figure]:
    """Any part of a labelled picture will do."""
    step, figures = max(labels.shape[0] // 100, 1), []
    for walker, sums in enumerate(_measured(np.ascontiguousarray(labels), step).tolist()):
        area, upper, heading, left, top, low, right, bottom, high = sums
        if area:
            box = Box.between(left, top, right + step, bottom + step)
            figures.append(Figure(walker, box, area, low, high, upper / area, heading))
    return figures
