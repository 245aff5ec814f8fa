"""What every person detector offers."""

import math
from typing import NamedTuple, Protocol

import cv2

from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box


class Detection(NamedTuple):
    box: Box
    score: float
    belongings: tuple[Box, ...] = ()  # what they carry, if the detector knows such things


class Detector(Protocol):
    def detect(self, image: Image) -> list[Detection]:
        """The people in a BGR image, surest first, with boxes inside the image."""


def grid_size(shape: tuple[int, ...], pixels: int) -> tuple[int, int]:
    """A width and height in multiples of 32, with about that area and the image's proportions."""
    aspect = min(max(shape[1] / shape[0], 1 / 8), 8)
    width, height = (32 * round(math.sqrt(pixels * a) / 32) for a in (aspect, 1 / aspect))
    return width, height


def distinct(
    boxes: Array, scores: Array, shape: tuple[int, ...], *, least: float, overlap: float
) -> list[Detection]:
    """Non-maximum suppression of boxes (n, 4), each cx, cy, w, h in pixels."""
    sure = scores > least
    candidates = [Box.around(*box).clipped(shape) for box in boxes[sure].tolist()]
    kept = cv2.dnn.NMSBoxes(candidates, scores[sure].tolist(), least, overlap)
    found = [Detection(candidates[index], float(scores[sure][index])) for index in kept]
    return [person for person in found if min(person.box.w, person.box.h) >= 2]
