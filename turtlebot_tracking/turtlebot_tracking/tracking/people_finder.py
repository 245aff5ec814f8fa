"""Detecting, embedding and ranging the people in a frame."""

import math
from dataclasses import dataclass

import numpy as np

from tracking_models.boxes import Box
from tracking_models.detection.base import Detector
from tracking_models.detection.fast import PIXELS
from tracking_models.embedding import Embedder
from turtlebot_tracking.tracking.camera_motion import image_shift
from turtlebot_tracking.tracking.frames import Detections, Frame, Person
from turtlebot_tracking.tracking.settings import PeopleSettings


@dataclass(frozen=True)
class PeopleFinder:
    detector: Detector
    embedder: Embedder
    settings: PeopleSettings

    def find(
        self, frame: Frame, previous: Frame | None = None, near: Box | None = None
    ) -> Detections:
        """With `near`, those nearest to that box come first, and a small one is zoomed in on."""
        image, settings = frame.image, self.settings
        region = self.region(image.shape, near)
        found = [
            (box.moved(region.x, region.y), score)
            for box, score, _ in self.detector.detect(image[region.slices(image.shape)])
        ]
        if near:
            found.sort(
                key=lambda item: math.dist(item[0].centre, near.centre) + abs(item[0].h - near.h)
            )
        found = found[: settings.most_detections]
        embeddings = self.embedder.embed(image, [box for box, _ in found]) if found else []
        people = [
            Person(
                box, score, embedding, frame.surroundings.layers(box) if frame.surroundings else []
            )
            for (box, score), embedding in zip(found, embeddings, strict=True)
        ]
        return Detections(frame, people, image_shift(previous, frame) if previous else np.zeros(2))

    def sure_of(self, found: Detections) -> list[Person]:
        return [person for person in found.people if person.score >= self.settings.sure_score]

    def region(self, shape: tuple[int, ...], near: Box | None) -> Box:
        height, width = shape[:2]
        if near is None or near.area * PIXELS >= self.settings.least_size**2 * width * height:
            return Box(0, 0, width, height)
        area = max(near.area * PIXELS / self.settings.least_size**2, 128**2)
        h = min(round(math.sqrt(0.75 * area)), height)
        w = min(round(area / h), width)
        x, y = round(near.centre[0] - w / 2), round(near.centre[1] - h / 2)
        return Box(min(max(x, 0), width - w), min(max(y, 0), height - h), w, h)
