"""Detecting and describing the people in a frame, without holding up the frames after it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from tracking_models.arrays import Array
from tracking_models.boxes import Box
from tracking_models.detection.base import Detector
from tracking_models.embedding import Embedder
from turtlebot_tracking.tracking.frames import Frame, Person

MOST_PEOPLE = 8
ZOOM = 3.2  # heights of a small target that the detector's view spans


@dataclass(frozen=True)
class Survey:
    frame: Frame
    region: Box  # the part that was searched for people
    people: list[Person]
    box: Box | None  # where the target was held in that frame
    looks: Array | None  # of that box


@dataclass(frozen=True)
class Surveyor:
    detector: Detector
    close_up: Detector  # quicker; the view round a target needs fewer pixels
    embedder: Embedder

    def survey(self, frame: Frame, box: Box | None = None, near: Box | None = None) -> Survey:
        """With `near`, only round that box if it is small, which lets the detector see it."""
        region = _region(frame.image.shape, near)
        detector = self.close_up if near else self.detector
        found = detector.detect(frame.image[region.slices(frame.image.shape)])
        found = [person._replace(box=person.box.moved(region.x, region.y)) for person in found]
        if near:
            found.sort(
                key=lambda item: abs(item.box.centre[0] - near.centre[0]) + abs(item.box.h - near.h)
            )
        boxes = [item.box for item in found[:MOST_PEOPLE]] + ([box] if box else [])
        looks = list(self.embedder.describe(frame.image, boxes)) if boxes else []
        own = looks.pop() if box else None
        people = [
            Person(place, score, described, frame.locate(place, standing=True))
            for (place, score, _), described in zip(found, looks, strict=False)
        ]
        return Survey(frame, region, people, box, own)


def _region(shape: tuple[int, ...], near: Box | None) -> Box:
    height, width = shape[:2]
    if near is None:
        return Box(0, 0, width, height)
    tall = max(ZOOM * near.h, 128)
    w, h = min(round(1.35 * tall), width), min(round(tall), height)
    x, y = round(near.centre[0] - w / 2), round(near.centre[1] - h / 2)
    return Box(min(max(x, 0), width - w), min(max(y, 0), height - h), w, h)


class Errand:
    """One survey at a time, in the background.

    With a `delay` it is done on the spot and handed over that much later, so that runs repeat.
    """

    def __init__(self, delay: float | None) -> None:
        self._delay = delay
        self._worker = ThreadPoolExecutor(1, "survey") if delay is None else None
        self._pending: Future[Survey] | None = None
        self._due = 0.0

    @property
    def busy(self) -> bool:
        return self._pending is not None

    def start(self, now: float, work: Callable[[], Survey]) -> None:
        self._due = now + (self._delay or 0.0)
        if self._worker:
            self._pending = self._worker.submit(work)
        else:
            self._pending = Future()
            self._pending.set_result(work())

    def collect(self, now: float) -> Survey | None:
        if not (self._pending and self._pending.done() and now >= self._due - 1e-6):
            return None
        done, self._pending = self._pending, None
        return done.result()

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown(wait=False)
