"""Our person detector beside DETR and FastestDet, on whole, far and legs-only views."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from tracking_models.arrays import Image
from tracking_models.boxes import Box
from tracking_models.crops import crop
from tracking_models.datasets.discovery import find_tracks
from tracking_models.detection.base import Detection, Detector, distinct
from tracking_models.detection.detr import DetrDetector
from tracking_models.detection.fast import FastDetector
from tracking_models.pictures import read_frame
from tracking_models.session import Session
from tracking_system_tests.benchmarks.bench import Bench, table

VIEWS = ("whole", "far", "legs")
SIZE = (640, 480)
LEAST = 0.03  # score
MOST_PHOTOS = 100


class FastestDet:
    def __init__(self, path: Path) -> None:
        self._session = Session(path)

    def detect(self, image: Image) -> list[Detection]:
        blob = cv2.dnn.blobFromImage(
            cv2.resize(image, (352, 352), interpolation=cv2.INTER_AREA), 1 / 255
        )
        cells = self._session.run(dict.fromkeys(self._session.inputs, blob))[0][0]
        centres = (np.indices(cells.shape[1:])[::-1] + np.tanh(cells[1:3])) / cells.shape[1]
        boxes = np.vstack([centres, 1 / (1 + np.exp(-cells[3:5]))]).reshape(4, -1).T
        scores = cells[0] ** 0.6 * cells[5] ** 0.4 * (cells[5:].argmax(0) == 0)
        return distinct(
            boxes * (image.shape[1::-1] * 2), scores.ravel(), image.shape, least=LEAST, overlap=0.45
        )


def _views(folder: Path, view: str) -> Iterator[tuple[Image, list[Box]]]:
    people = defaultdict(list)
    for sighting in (s for track in find_tracks(folder) for s in track.sightings):
        people[sighting.image].append(sighting.box)
    for path in sorted(people)[:MOST_PHOTOS]:
        image, boxes = read_frame(path), people[path]
        height, width = image.shape[:2]
        tall = max(height, 0.75 * width) * (4 if view == "far" else 1)
        region = Box.around(width / 2, height / 2, tall / 0.75, tall)
        if view == "legs":
            subject = max(boxes, key=lambda box: box.h)
            if subject.h < 1.7 * subject.w:  # not standing
                continue
            tall = 0.65 * subject.h
            region = Box(subject.centre[0] - tall / 1.5, subject.centre[1], tall / 0.75, tall)
        scale = SIZE[1] / region.h
        shown = [
            b.intersection(region).moved(-region.x, -region.y).scaled(scale, scale) for b in boxes
        ]
        # DETR takes mid-grey for the padding that it was trained with, and misplaces its boxes.
        yield crop(image, region, SIZE, padding=0), [box for box in shown if box.area]


def average_precision(folder: Path, view: str, name: str, peer: Path | None) -> list[float]:
    """AP50, and ms. People under half the tallest one's height are often unlabelled: left out."""
    detector: Detector = FastestDet(peer) if peer else FastDetector(least=LEAST)
    if name == "DETR":
        detector = DetrDetector(least=LEAST, pixels=480 * 360)
    outcomes, wanted, times = [], 0, []
    for image, boxes in tqdm(_views(folder, view), f"{name}, {view}", leave=False):
        began = time.perf_counter()
        found = detector.detect(image)
        times.append(1000 * (time.perf_counter() - began))
        least = max(box.h for box in boxes) / 2
        wanted += sum(box.h >= least for box in boxes)
        for box, score, _ in found:
            match = max(boxes, key=box.overlap, default=Box(0, 0, 0, 0))
            if hit := match.overlap(box) >= 0.5:
                boxes.remove(match)
            if (match if hit else box).h >= least:
                outcomes.append((score, hit))
    hits = np.array([hit for _, hit in sorted(outcomes, reverse=True)], bool)
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return [float(envelope[hits].sum() / wanted), float(np.median(times))]


def report(bench: Bench) -> None:
    detectors: dict[str, Path | None] = {"ours": None, "DETR": None}
    if peer := bench.peer("FastestDet.onnx"):
        detectors["FastestDet"] = peer
    for folder in bench.photos or [bench.folder("matting/carried")]:
        rows = []
        for name, path in detectors.items():
            results = [bench.once(average_precision, folder, view, name, path) for view in VIEWS]
            rows.append([name, *(f"{ap:.2f}" for ap, _ in results), f"{results[0][1]:.1f}"])
        table(f"AP50 on {folder.name}", ["", *VIEWS, "ms"], rows)
