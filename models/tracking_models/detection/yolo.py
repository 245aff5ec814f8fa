"""A user's own YOLO as the person detector. People must be class 0, as in COCO."""

from pathlib import Path

import cv2
import numpy as np

from tracking_models.crops import crop
from tracking_models.detection.base import Detection, distinct
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

EXPECTED = (
    "a YOLO, YOLOX or RT-DETR from (1, 3, h, w) to (1, 4 + classes, n), (1, n, 5 + classes), "
    "(1, 300, 6 or more) or YOLOv3's three maps, or the ONNX Model Zoo's YOLOv3"
)
STRIDES = (8, 16, 32)
MOST_SELECTED = 1000  # rows, of a network that has already chosen its best boxes
# YOLOv3's, in pixels, from its finest map to its coarsest.
ANCHORS = np.array(
    [
        [[10, 13], [16, 30], [33, 23]],
        [[30, 61], [62, 45], [59, 119]],
        [[116, 90], [156, 198], [373, 326]],
    ],
    np.float32,
)


def _centred(corners: Array) -> Array:
    return np.hstack([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]])


def _darknet(maps: list[Array], width: int) -> tuple[Array, Array]:
    boxes, scores = [], []
    for raw, anchors in zip(sorted(maps, key=lambda m: -m.size), ANCHORS, strict=True):
        cells = raw[0].reshape(3, -1, *raw.shape[2:]).transpose(0, 2, 3, 1)
        chances = 1 / (1 + np.exp(-cells[..., :6].clip(-30, 30)))
        grid = np.indices(raw.shape[2:])[::-1].transpose(1, 2, 0)
        centres = (chances[..., :2] + grid) * width / raw.shape[3]
        sizes = np.exp(cells[..., 2:4].clip(max=10)) * anchors[:, None, None]
        boxes.append(np.concatenate([centres, sizes], -1).reshape(-1, 4))
        scores.append((chances[..., 4] * chances[..., 5]).ravel())
    return np.concatenate(boxes), np.concatenate(scores)


def _cells(size: tuple[int, int]) -> Array:
    """The column, row and stride of each box of a network without anchors."""
    return np.array(
        [(x, y, s) for s in STRIDES for y in range(size[1] // s) for x in range(size[0] // s)],
        np.float32,
    )


def _selected(rows: Array, size: tuple[int, int]) -> tuple[Array, Array]:
    """Each row is a box, a score and a class, and then perhaps a mask's or a pose's numbers.

    RT-DETR gives centres and sizes in shares of the image, and may give each class's score.
    """
    has_classes = rows.shape[1] > 5 and bool(np.all(rows[:, 5] == rows[:, 5].round()))
    scores = rows[:, 4] * (rows[:, 5] == 0) if has_classes else rows[:, 4]
    in_shares = np.abs(rows[:, :4]).max() < 2
    return rows[:, :4] * np.tile(size, 2) if in_shares else _centred(rows[:, :4]), scores


class YoloDetector:
    def __init__(self, path: Path, compute: Compute = ONE_THREAD, *, least: float = 0.4) -> None:
        self._session, self._least = Session(path, compute), least
        inputs = self._session.inputs
        self._zoo = "image_shape" in inputs
        self._input = next(name for name in inputs if name != "image_shape")
        shape = inputs[self._input]
        if len(inputs) != 1 + self._zoo or len(shape) != 4 or shape[1] not in (3, None):
            raise self._session.mismatch(EXPECTED)
        usual = 416 if self._zoo else 640
        self._size = (shape[3] or usual, shape[2] or usual)
        self._cells, self._is_yolox = _cells(self._size), False
        blank = np.zeros((*self._size[::-1], 3), np.uint8)
        first = self._run(blank)[0]
        # YOLOv6 has the same shape, but its objectness is always 1.
        if first.ndim == 3 and first.shape[1] == len(self._cells) and first.shape[2] >= 6:
            self._is_yolox = not np.all(first[0, :, 4] == 1)
        self.detect(blank)

    def detect(self, image: Image) -> list[Detection]:
        height, width = image.shape[:2]
        scale = max(width / self._size[0], height / self._size[1])
        letterbox = Box.around(width / 2, height / 2, self._size[0] * scale, self._size[1] * scale)
        boxes, scores = self._decode(self._run(crop(image, letterbox, self._size)))
        if not np.all(np.abs(scores - 0.5) <= 0.501):
            raise self._session.mismatch(EXPECTED)
        boxes = boxes * scale + (letterbox.x, letterbox.y, 0, 0)
        return distinct(boxes, scores, image.shape, least=self._least, overlap=0.6)

    def _run(self, pixels: Image) -> list[Array]:
        """YOLOX takes BGR from 0 to 255, and the others RGB from 0 to 1."""
        gain = 1.0 if self._is_yolox else 1 / 255
        feeds = {self._input: cv2.dnn.blobFromImage(pixels, gain, swapRB=not self._is_yolox)}
        if self._zoo:
            feeds["image_shape"] = np.array([self._size[::-1]], np.float32)
        return self._session.run(feeds)

    def _decode(self, outputs: list[Array]) -> tuple[Array, Array]:
        """Boxes as cx, cy, w, h in the network's pixels, and their scores for a person."""
        first = outputs[0]
        if self._zoo and len(outputs) > 1 and first.shape[2:] == (4,) and outputs[1].ndim == 3:
            return _centred(first[0][:, [1, 0, 3, 2]]), outputs[1][0, 0]
        if len(outputs) == 3 and all(
            m.ndim == 4 and m.shape[1] % 3 == 0 and m.shape[1] >= 18 for m in outputs
        ):
            return _darknet(outputs, self._size[0])
        if first.ndim == 3 and min(first.shape[1:]) >= 5:
            rows = first[0]
            if rows.shape[1] > max(len(rows), len(self._cells) / 8):
                return rows[:4].T, rows[4]
            if len(rows) <= min(MOST_SELECTED, len(self._cells) - 1):
                return _selected(rows, self._size)
            if rows.shape[1] >= 6:
                return self._in_pixels(rows[:, :4]), rows[:, 4] * rows[:, 5]
        raise self._session.mismatch(EXPECTED)

    def _in_pixels(self, boxes: Array) -> Array:
        """YOLOX's usual export leaves each box relative to its cell."""
        if not self._is_yolox or boxes[:, 0].max() > self._size[0] / 2:
            return boxes
        centres, sizes = boxes[:, :2] + self._cells[:, :2], np.exp(boxes[:, 2:].clip(max=10))
        return np.hstack([centres, sizes]) * self._cells[:, 2:]
