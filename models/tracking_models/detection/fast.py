"""Our own person detector: fast enough for the robot, and trained on legs."""

from pathlib import Path

import cv2
import numpy as np

from tracking_models.catalogue import WEIGHTS
from tracking_models.crops import resized
from tracking_models.detection.base import Detection, distinct, grid_size
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Array, Image

STRIDE = 8
DUPLICATE_OVERLAP = 0.55  # intersection over union
PIXELS = 352 * 256  # to which every image is resized


def is_ours(session: Session) -> bool:
    return list(session.outputs) == ["scores", "sides"]


class FastDetector:
    def __init__(
        self,
        path: Path = WEIGHTS / "person_detector.onnx",
        compute: Compute = ONE_THREAD,
        *,
        pixels: int = PIXELS,
        least: float = 0.3,
    ) -> None:
        self._session = Session(path, compute)
        self._pixels, self._least = pixels, least
        if not is_ours(self._session):
            raise self._session.mismatch("a detector written by `./run train`")

    def detect(self, image: Image) -> list[Detection]:
        height, width = image.shape[:2]
        size = grid_size(image.shape, self._pixels)
        (scores,), (sides,) = self._session.run({"image": resized(image, size)[None]})
        rows, columns = np.nonzero(scores > self._least)
        cells = (np.array([columns, rows]) + 0.5) * STRIDE
        corners = np.vstack([cells - sides[:2, rows, columns], cells + sides[2:, rows, columns]])
        corners, scores = _voted(corners, scores[rows, columns])
        boxes = np.vstack([(corners[:2] + corners[2:]) / 2, corners[2:] - corners[:2]]).T
        boxes *= np.tile([width / size[0], height / size[1]], 2)
        return distinct(boxes, scores, image.shape, least=self._least, overlap=DUPLICATE_OVERLAP)


def _voted(corners: Array, scores: Array) -> tuple[Array, Array]:
    """Each best box of corners (4, n), averaged with those that agree, which steadies it."""
    sizes = corners[2:] - corners[:2]
    kept = list(cv2.dnn.NMSBoxes(np.vstack([corners[:2], sizes]).T, scores, 0, DUPLICATE_OVERLAP))
    best, areas = corners[:, kept, None], sizes.prod(0)
    shared = np.minimum(best[2:], corners[2:, None]) - np.maximum(best[:2], corners[:2, None])
    shared = shared.clip(0).prod(0)
    votes = scores**2 * (shared / (areas[kept, None] + areas - shared) > DUPLICATE_OVERLAP)
    return corners @ votes.T / votes.sum(1), scores[kept]
