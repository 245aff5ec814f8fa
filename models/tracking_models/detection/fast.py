"""Our own person detector: fast enough for the robot, and trained on legs."""

from pathlib import Path

import cv2
import numpy as np

from tracking_models.arrays import Image
from tracking_models.boxes import Box
from tracking_models.catalogue import WEIGHTS
from tracking_models.crops import crop
from tracking_models.detection.base import Detection, distinct, grid_size
from tracking_models.session import ONE_THREAD, Compute, Session

STRIDE = 8


class FastDetector:
    def __init__(
        self,
        path: Path = WEIGHTS / "person_detector.onnx",
        compute: Compute = ONE_THREAD,
        *,
        pixels: int = 384 * 288,
        least: float = 0.3,
    ) -> None:
        self._session = Session(path, compute)
        self._pixels, self._least = pixels, least

    def detect(self, image: Image) -> list[Detection]:
        height, width = image.shape[:2]
        size = grid_size(image.shape, self._pixels)
        resized = crop(image, Box(0, 0, width, height), size)
        (scores,), (sides,) = self._session.run({"image": resized[None]})
        rows, columns = np.nonzero(scores >= cv2.dilate(scores, np.ones((3, 3), np.uint8)))
        left, top, right, bottom = sides[:, rows, columns]
        cx, cy = (
            (columns + 0.5) * STRIDE + (right - left) / 2,
            (rows + 0.5) * STRIDE + (bottom - top) / 2,
        )
        boxes = np.column_stack([cx, cy, left + right, top + bottom])
        boxes *= np.tile([width / size[0], height / size[1]], 2)
        return distinct(boxes, scores[rows, columns], image.shape, least=self._least, overlap=0.5)
