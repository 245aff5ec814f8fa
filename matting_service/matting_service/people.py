"""Finding the people in a picture, and deciding which of them are meant."""

import math
from itertools import product

import cv2
import numpy as np

from matting_service.options import Options
from matting_service.stages.focus import blur_radius
from tracking_models.crops import Patch, shrunk
from tracking_models.detection.base import Detection, Detector
from tracking_util.arrays import Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

MOST_PEOPLE = 100
CROWD = 12  # people, from whom on a detector misses some
WIDEST_ASPECT = 2.5  # the ratio of the sides of a picture that a detector takes whole
DETECTOR_PIXELS = 640 * 480
SLIVER_ASPECT = 0.25  # width for height; a whole person is wider, even from the side
FOCUS_SIDE = 1024  # pixels along the picture, at which blur is measured
BLURRED, MORE_BLURRED = 1.8, 2.2  # pixels, and times the main person's blur


def _tiles(part: Box, found: list[Detection]) -> list[Box]:
    """Up to four, or a row along a panorama. They overlap, so that a person is whole in one."""
    if _is_long(part):
        side = max(1.5 * min(part.w, part.h), max(part.w, part.h) / 12)
        size, overlap = np.minimum(part[2:], side), np.full(2, side / 3)
    else:
        usual = np.quantile([p.box[2:] for p in found], 0.8, 0) if found else np.array(part[2:]) / 5
        overlap = 1.3 * usual
        size = (part[2:] + overlap) / 2
        size = np.where(size > 0.85 * np.array(part[2:]), part[2:], size)

    def starts(axis: int) -> list[float]:
        spare = part[2 + axis] - size[axis]
        steps = math.ceil(spare / (size[axis] - overlap[axis]) - 1e-6) if spare else 0
        return list(part[axis] + np.linspace(0, spare, steps + 1))

    tiles = [Box(*map(round, (*corner, *size))) for corner in product(starts(0), starts(1))]
    return tiles if len(tiles) > 1 else []


def _is_long(part: Box) -> bool:
    return max(part.w / part.h, part.h / part.w) > WIDEST_ASPECT and min(part.w, part.h) >= 64


def _is_cut(box: Box, tile: Box, shape: tuple[int, ...]) -> bool:
    """Whether it touches a side of the tile that is not a side of the picture."""
    near = Box.around(*box.centre, box.w + 0.02 * tile.w, box.h + 0.02 * tile.h).clipped(shape)
    return near.intersection(tile).area < 0.9999 * near.area


def _detect_in(detector: Detector, image: Image, part: Box, splits: int) -> list[Detection]:
    """A closer look is taken at a crowd, a panorama, or a large picture that seems empty."""
    found = [
        Detection(p.box.moved(*part[:2]), p.score, tuple(b.moved(*part[:2]) for b in p.belongings))
        for p in detector.detect(image[part.slices(image.shape)])
    ]
    is_whole = part.area == image.shape[0] * image.shape[1]
    seems_empty = not found and part.area > 4 * DETECTOR_PIXELS
    is_crowded = len(found) >= CROWD and part.area > DETECTOR_PIXELS / 2
    closer = []
    if splits and (is_crowded or (is_whole and (_is_long(part) or seems_empty))):
        for tile in _tiles(part, found):
            closer += _detect_in(detector, image, tile, splits - 1)
    closer.sort(key=lambda person: -person.score)
    kept: list[Detection] = []
    for group in (closer, [p for p in found if not _is_cut(p.box, part, image.shape)]):
        for person in group:
            others = kept if group is closer else [other for other in kept if other in closer]
            if all(person.box.overlap(other.box) < 0.5 for other in others):
                kept.append(person)
    return kept


def find_people(detector: Detector, image: Image) -> list[Detection]:
    """Largest first."""
    found = _detect_in(detector, image, Box(0, 0, image.shape[1], image.shape[0]), splits=2)
    return sorted(found, key=lambda person: -laden(person).area)[:MOST_PEOPLE]


def laden(person: Detection) -> Box:
    """Their box, with what they carry."""
    return person.box.including(*person.belongings)


def is_alone(person: Detection, everyone: list[Detection]) -> bool:
    """Whether nobody of about their size is near them."""
    near, least = person.box.grown(1.4), person.box.area / 8
    return not any(
        p is not person and p.box.area > least and p.box.intersection(near).area for p in everyone
    )


def from_the_left(people: list[Detection]) -> list[Detection]:
    return sorted(people, key=lambda person: person.box.centre)


def chosen(people: list[Detection], options: Options) -> list[Detection]:
    if options.person and people:
        if options.person > len(people):
            raise InputError(
                f"there is no person {options.person}: {len(people)} found, counted from the left"
            )
        return [from_the_left(people)[options.person - 1]]
    return people[:1] if options.subject == "largest" else people


def is_sliver(person: Detection, main: Detection, shape: tuple[int, ...]) -> bool:
    """Whether a side of the picture cuts off most of a small bystander."""
    box = person.box
    is_cut = min(box.x, shape[1] - box.right) < 0.1 * box.w
    return is_cut and box.w < SLIVER_ASPECT * box.h and box.area < main.box.area / 8


def in_focus(image: Image, main: Patch, others: list[Detection]) -> list[Detection]:
    """Those of the `others` who are not much more blurred than the person with the mask `main`."""
    if not others:
        return []
    small = shrunk(image, FOCUS_SIDE / max(image.shape))
    scale = small.shape[1] / image.shape[1]
    solid = main.resampled(Box(0, 0, *image.shape[1::-1]), small.shape[1::-1]) > 0.5
    away = cv2.dilate(solid.astype(np.uint8), np.ones((15, 15), np.uint8)) == 0

    def blur(box: Box, where: np.ndarray) -> float:
        inside = box.slices(small.shape)
        return blur_radius(small[inside], where[inside]) if where[inside].sum() > 50 else 0.0

    limit = max(BLURRED, MORE_BLURRED * blur(Box.of_mask(solid), solid))
    return [person for person in others if blur(person.box.scaled(scale, scale), away) < limit]
