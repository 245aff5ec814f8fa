"""Detecting, embedding and ranging the people in a frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracking_models.crops import PADDING
from tracking_models.detection.base import Detector
from tracking_models.detection.fast import PIXELS
from tracking_models.embedding import Embedder
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from turtlebot_tracking.sensing.ranging import AT_TOP, BODY_DEPTH, STATURE, Fix, Surroundings
from turtlebot_tracking.tracking.frames import Detections, Frame, Person
from turtlebot_tracking.tracking.people.camera_motion import image_shift
from turtlebot_tracking.tracking.settings import PeopleSettings

INSIDE = 0.7  # of a box, within another
LEGS_APART = 0.35  # m between two legs; two people do not stand so close
LEVEL = 0.1  # of a box, between the feet of one person
BREADTH = 0.5  # m, of a walker's box
HELD_OVERLAP = 0.4  # intersection over union
Ranged = tuple[Box, float, list[Fix]]  # with its score


def _is_part(one: Ranged, other: Ranged) -> bool:
    """A hand or a leg of somebody who was also found whole, or their other leg."""
    (box, score, fixes), (whole, whole_score, whole_fixes) = one, other
    if not (score < whole_score and fixes and whole_fixes):
        return False
    apart = math.dist(fixes[0].place, whole_fixes[0].place)
    if box.intersection(whole).area > INSIDE * box.area:
        return apart < BODY_DEPTH
    return (
        apart < LEGS_APART and fixes[0].exact and abs(box.bottom - whole.bottom) < LEVEL * whole.h
    )


def share_shown(box: Box, frame: Frame, fixes: list[Fix]) -> float:
    """Of a whole body. Without a range, the shape of a box that is cut off is all that tells."""
    around, height = frame.surroundings, len(frame.image)
    if around and fixes:
        metres = box.h / (around.intrinsics.fy * height) * around.pose.polar(fixes[0].place)[0]
    elif around or box.y < AT_TOP * height:
        metres = BREADTH * box.h / box.w
    else:
        return 1.0
    return min(metres / STATURE, 1.0)


def isolated(box: Box, image: Image, around: Surroundings, fixes: list[Fix]) -> Image:
    """Its pixels, with whoever shares it painted out, or two people would be learnt as one."""
    pixels = image[box.slices(image.shape)].copy()
    if fixes and fixes[0].exact and (others := around.others_in(box, fixes[0].place)).any():
        mask = cv2.resize(others.astype(np.uint8), pixels.shape[1::-1])
        cv2.copyTo(np.full_like(pixels, PADDING), mask, pixels)
    return pixels


@dataclass(frozen=True)
class PeopleFinder:
    detector: Detector
    embedder: Embedder
    settings: PeopleSettings

    def find(
        self,
        frame: Frame,
        previous: Frame | None = None,
        near: Box | None = None,
        confidence: float | None = None,
        *,
        zoom: bool = True,
    ) -> Detections:
        """With `near`, those nearest to that box come first, and a small one is zoomed in on.

        With GOTURN's `confidence` in that box, it is a view of its own if nobody is found there.
        """
        image, settings = frame.image, self.settings
        region = self.region(image.shape, near if zoom else None)
        found = [
            (box.moved(region.x, region.y), score)
            for box, score, _ in self.detector.detect(image[region.slices(image.shape)])
            if score >= settings.least_score
        ]
        if near:
            found.sort(
                key=lambda item: math.dist(item[0].centre, near.centre) + abs(item[0].h - near.h)
            )
        found = found[: settings.most_detections]
        around = frame.surroundings
        ranged = [(box, score, around.candidates(box) if around else []) for box, score in found]
        whole = [one for one in ranged if not any(_is_part(one, other) for other in ranged)]
        held = None
        if near and confidence is not None:
            held = max((box for box, *_ in whole), key=near.overlap, default=None)
            if not (held and held.overlap(near) > HELD_OVERLAP):
                held, fixes = near, around.candidates(near) if around else []
                # At the image's side GOTURN stays on the background when somebody leaves.
                if fixes or min(near.x, image.shape[1] - near.right) > near.w / 4:
                    whole.append((near, 0.0, fixes))
        embeddings = self._embed(frame, whole)
        people = [
            Person(
                box,
                score,
                embedding,
                fixes,
                share_shown(box, frame, fixes),
                around.stature(box, fixes[0]) if around and fixes else math.nan,
                confidence if box is held else None,
            )
            for (box, score, fixes), embedding in zip(whole, embeddings, strict=True)
        ]
        return Detections(frame, people, image_shift(previous, frame) if previous else np.zeros(2))

    def _embed(self, frame: Frame, people: list[Ranged]) -> list[Array]:
        image, around = frame.image, frame.surroundings
        if around is None:
            return list(self.embedder.embed(image, [box for box, *_ in people])) if people else []
        crops = (isolated(box, image, around, fixes) for box, _, fixes in people)
        return [self.embedder.embed(crop, [Box(0, 0, *crop.shape[1::-1])])[0] for crop in crops]

    def region(self, shape: tuple[int, ...], near: Box | None) -> Box:
        height, width = shape[:2]
        if near is None or near.area * PIXELS >= self.settings.least_size**2 * width * height:
            return Box(0, 0, width, height)
        area = max(near.area * PIXELS / self.settings.least_size**2, 128**2)
        h = min(round(math.sqrt(0.75 * area)), height)
        w = min(round(area / h), width)
        x, y = round(near.centre[0] - w / 2), round(near.centre[1] - h / 2)
        return Box(min(max(x, 0), width - w), min(max(y, 0), height - h), w, h)
