"""DETR as a person detector: slow, and the most accurate that we have."""

import cv2
import numpy as np

from tracking_models import catalogue
from tracking_models.converters.detr import WIDTH, convert
from tracking_models.detection.base import Detection, distinct, grid_size
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

PERSON = 1
CARRIED = [27, 31, 33, 39, 43]  # backpack, handbag, suitcase, bat and racket
BOARDS = [35, 36, 41, 42]  # skis, snowboard, skateboard and surfboard, which may also be ridden
UMBRELLA = [28]
STRIDE = 32


def _places(rows: int, columns: int) -> Array:
    """DETR's sine position encoding of each cell, row by row."""
    periods = 10000 ** (np.arange(WIDTH // 4) / (WIDTH // 4))

    def along(count: int) -> Array:
        angles = (np.arange(1, count + 1) / count * 2 * np.pi)[:, None] / periods
        return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(count, -1)

    both = [np.repeat(along(rows), columns, 0), np.tile(along(columns), (rows, 1))]
    return np.hstack(both).astype(np.float32)


def _owner(thing: Box, people: list[Detection]) -> Detection | None:
    """Whoever it overlaps most, among those who are large enough to carry it."""

    def shared(person: Detection) -> float:
        return person.box.grown(1.1).intersection(thing).area * (thing.area < 0.6 * person.box.area)

    return max(filter(shared, people), key=shared, default=None)


def _bearer(board: Box, people: list[Detection]) -> Detection | None:
    """Whoever has it beside their trunk. One who rides it has it at their feet."""

    def shared(person: Detection) -> float:
        x, y, w, h = person.box
        is_held = board.centre[1] < y + 0.75 * h and board.area < 2.5 * person.box.area
        return Box(x, y + 0.2 * h, w, 0.5 * h).intersection(board).area * is_held

    return max(filter(shared, people), key=shared, default=None)


def _holder(umbrella: Box, people: list[Detection]) -> Detection | None:
    """Whoever has their head under it. A parasol is wider, or far behind them and so smaller."""

    def shared(person: Detection) -> float:
        x, y, w, h = person.box
        is_portable = 0.5 * h < umbrella.w < max(0.9 * h, 2 * w)
        is_over = abs(umbrella.centre[0] - person.box.centre[0]) < 0.35 * umbrella.w
        return Box(x, y, w, 0.25 * h).intersection(umbrella).area * is_portable * is_over

    return max(filter(shared, people), key=shared, default=None)


class DetrDetector:
    def __init__(
        self, compute: Compute = ONE_THREAD, *, pixels: int = 640 * 480, least: float = 0.85
    ) -> None:
        """Images are resized to about `pixels`, whatever their shape, so the cost is fixed."""
        self._session = Session(catalogue.converted(catalogue.DETR, convert), compute)
        self._pixels, self._least = pixels, least

    def detect(self, image: Image) -> list[Detection]:
        height, width = image.shape[:2]
        columns, rows = (side // STRIDE for side in grid_size(image.shape, self._pixels))
        resampling = cv2.INTER_AREA if width > columns * STRIDE else cv2.INTER_LINEAR
        resized = cv2.resize(image, (columns * STRIDE, rows * STRIDE), interpolation=resampling)
        rgb = (resized[..., ::-1] / np.float32(255) - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        pixels = np.ascontiguousarray(rgb.transpose(2, 0, 1)[None], np.float32)
        classes, boxes = self._session.run({"pixels": pixels, "places": _places(rows, columns)})
        boxes = boxes * (width, height, width, height)
        people = distinct(boxes, classes[:, PERSON], image.shape, least=self._least, overlap=0.8)
        owners = [
            (thing.box, owner(thing.box, people))
            for kinds, owner in ((CARRIED, _owner), (BOARDS, _bearer), (UMBRELLA, _holder))
            for thing in distinct(
                boxes, classes[:, kinds].sum(1), image.shape, least=0.5, overlap=0.8
            )
        ]
        return [
            person._replace(belongings=tuple(box for box, owner in owners if owner is person))
            for person in people
        ]
