"""What a user would otherwise build: YOLOX-nano, with ByteTrack from the `trackers` package."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tracking_models.detection.base import Detection, distinct
from tracking_models.session import Session
from tracking_system_tests.benchmarks.bench import MissingInput
from tracking_util.arrays import Image
from tracking_util.boxes import Box
from turtlebot_tracking.io.footage import Video

YOLOX = "yolox_nano_416x416.onnx"
SIDE = 416
Frames = list[dict[int, Box]]  # each frame's boxes, by id


def add_peer_packages() -> None:
    """Last on the path, so that their OpenCV does not replace ours."""
    if "TRACKING_PEERS" not in os.environ:
        raise MissingInput("the peers' packages are installed by ./run; start this by it")
    sys.path.append(os.environ["TRACKING_PEERS"])


class Yolox:
    """As its own demo runs it: BGR, letterboxed at the top left."""

    def __init__(self, path: Path, least: float) -> None:
        self._session, self._least = Session(path), least
        self._cells = np.vstack(
            [
                (*(stride * index for index in (column, row)), stride)
                for stride in (8, 16, 32)
                for row, column in np.ndindex(SIDE // stride, SIDE // stride)
            ]
        )

    def detect(self, image: Image) -> list[Detection]:
        scale = SIDE / max(image.shape)
        small = cv2.resize(image, None, fx=scale, fy=scale)
        padded = np.full((1, 3, SIDE, SIDE), 114, np.float32)
        padded[0, :, : len(small), : small.shape[1]] = small.transpose(2, 0, 1)
        rows = self._session.run(dict.fromkeys(self._session.inputs, padded))[0][0]
        strides = self._cells[:, 2:]
        boxes = np.hstack(
            [rows[:, :2] * strides + self._cells[:, :2], np.exp(rows[:, 2:4]) * strides]
        )
        scores = rows[:, 4] * rows[:, 5]
        return distinct(boxes / scale, scores, image.shape, least=self._least, overlap=0.45)


def yolox_detections(video: Path, weights: Path) -> tuple[list[list[list[float]]], float]:
    """Each frame's corners and scores, and the ms that a frame takes."""
    detector, frames, times = Yolox(weights, least=0.1), [], []
    for frame in Video(video).frames(0):
        began = time.perf_counter()
        found = detector.detect(frame.image)
        times.append(1000 * (time.perf_counter() - began))
        frames.append([[b.x, b.y, b.right, b.bottom, score] for b, score, _ in found])
    return frames, float(np.mean(times))


def byte_track(detections: list[Any], rate: float) -> Iterator[dict[int, Box]]:
    add_peer_packages()
    import supervision
    from trackers import ByteTrackTracker

    tracker = ByteTrackTracker(frame_rate=rate)
    for found in detections:
        rows = np.reshape(found, (-1, 5))
        tracked = tracker.update(supervision.Detections(rows[:, :4], confidence=rows[:, 4]))
        numbered = zip(tracked.tracker_id.tolist(), tracked.xyxy.tolist(), strict=True)
        yield {number: Box.between(*corners) for number, corners in numbered if number >= 0}


def follow_id(frames: Frames, first: Box) -> list[Box | None]:
    """The first id whose box matches the chosen one. ByteTrack gives no id in its first frame."""
    boxes: list[Box | None] = []
    chosen = None
    for tracks in frames:
        if chosen is None:
            matching = {number: box.overlap(first) for number, box in tracks.items()}
            best = max(matching, key=matching.__getitem__, default=None)
            chosen = best if best is not None and matching[best] > 0.3 else None
        boxes.append(None if chosen is None else tracks.get(chosen))
    return boxes
