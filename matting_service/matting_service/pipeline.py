"""From a picture to an alpha, by any of the methods."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from matting_service import paper, people, refinement, semantic
from matting_service.networks import Networks
from matting_service.options import Options
from matting_service.progress import Progress
from tracking_models.crops import Patch
from tracking_models.detection.base import Detection
from tracking_models.sam import TILE
from tracking_models.segmenters import body_region, segment_region
from tracking_util.arrays import Alpha, Array, Depth, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

MOST_TILES = {"best": 6, "quick": 1}  # of SAM's input, for one person
TILES_IN_ALL = 18  # shared among the people of a picture, each of whom gets at least one


@dataclass(frozen=True)
class Matte:
    alpha: Array  # bytes, at the picture's size
    boxes: list[Box]  # of those who were cut out, largest first
    numbered: list[Box]  # of all who were found, from the left
    progress: Progress


class Matter:
    def __init__(self, networks: Networks | None = None) -> None:
        self.networks = networks or Networks()

    def matte(
        self,
        image: Image,
        options: Options,
        *,
        boxes: list[Box] | None = None,
        mask: Alpha | None = None,
        depth: Depth | None = None,
        previews: bool = False,
    ) -> Matte:
        """`boxes` take the place of detection, and `mask` that of the stock models."""
        shape = image.shape[:2]
        if mask is not None and mask.shape != shape:
            sizes = "{1}x{0}, but the picture is {3}x{2}".format(*mask.shape, *shape)
            raise InputError(f"the mask is {sizes}")
        progress = Progress(shape, previews=previews)
        found = self._people(image, boxes, mask)
        progress.done("detect")
        # The paper keeps the largest of the corrected boxes, so it chooses later.
        choice = replace(options, subject="all") if options.method == "paper" else options
        wanted = people.chosen(found, choice)
        if options.method in MOST_TILES:
            given = None if mask is None else Patch(mask, Box(0, 0, *shape[::-1]))
            masks = self.coarse_masks(
                image, wanted, options, progress, given, depth, found if boxes is None else None
            )
            alpha, kept = self._refined(image, list(masks.values()), options, progress), list(masks)
        else:
            alpha, kept = self._by_stock_model(
                image, [p.box for p in wanted], options, progress, mask
            )
        return Matte(alpha, kept, [p.box for p in people.from_the_left(found)], progress)

    def _people(self, image: Image, boxes: list[Box] | None, mask: Alpha | None) -> list[Detection]:
        if boxes is not None:
            checked = sorted((box.checked(image.shape) for box in boxes), key=lambda b: -b.area)
            return [Detection(box, 1.0) for box in checked]
        found = people.find_people(self.networks.detector, image)
        if mask is not None:
            # A user's mask says where the people are, even those whom the detector misses.
            found = [person for person in found if mask[person.box.slices(mask.shape)].mean() > 0.1]
            marked = Box.of_mask(mask > 0.5)
            found = found or [Detection(marked, 1.0)] * (min(marked.w, marked.h) >= 2)
        return found

    def coarse_masks(
        self,
        image: Image,
        wanted: list[Detection],
        options: Options,
        progress: Progress,
        given: Patch | None = None,
        depth: Depth | None = None,
        detected: list[Detection] | None = None,
    ) -> dict[Box, Patch]:
        """By box, for `wanted`, who come largest first. Bystanders may be left out.

        `detected` is everyone in the picture, if a detector has looked.
        """
        total = sum(people.laden(person).area for person in wanted)

        def mask_of(person: Detection) -> Patch:
            area = people.laden(person).area
            useful = 16 * area / TILE**2  # beyond this, SAM only sees enlarged pixels
            tiles = max(
                1, round(min(MOST_TILES[options.method], TILES_IN_ALL * area / total, useful))
            )
            return semantic.coarse_mask(
                self.networks,
                image,
                person,
                options,
                progress,
                tiles=tiles,
                is_alone=detected is not None and people.is_alone(person, detected),
                given=given,
                depth=depth,
            )

        if not wanted:
            return {}
        main, others = mask_of(wanted[0]), wanted[1:]
        if options.subject == "all" and not given:
            others = [p for p in others if not people.is_sliver(p, wanted[0], image.shape)]
            others = people.in_focus(image, main, others)
        return {people.laden(wanted[0]): main} | {people.laden(p): mask_of(p) for p in others}

    def _refined(
        self, image: Image, masks: list[Patch], options: Options, progress: Progress
    ) -> Array:
        alpha = np.zeros(image.shape[:2], np.uint8)
        for mask in masks:
            fine = refinement.refine(self.networks, image, refinement.joined(mask, masks), options)
            refinement.paste(alpha, Patch(fine, mask.region))
        progress.done("edges")
        return alpha

    def _by_stock_model(
        self,
        image: Image,
        boxes: list[Box],
        options: Options,
        progress: Progress,
        mask: Alpha | None,
    ) -> tuple[Array, list[Box]]:
        alpha = mask if mask is not None and boxes else np.zeros(image.shape[:2], np.float32)
        for box in boxes if mask is None else ():
            body = segment_region(self.networks.body, image, body_region(box))
            _draw(body, alpha)
        progress.done("semantic", Patch(alpha, Box(0, 0, *alpha.shape[::-1])))
        if options.method == "paper" and boxes:
            alpha, boxes = paper.refine(
                image, alpha, boxes, options, progress, self.networks.compute
            )
        return cv2.convertScaleAbs(alpha, alpha=255), boxes


def _draw(patch: Patch, alpha: Alpha) -> None:
    rows, columns = patch.region.slices(alpha.shape)
    part = Box.between(columns.start, rows.start, columns.stop, rows.stop)
    inside = alpha[rows, columns]
    np.maximum(inside, patch.resampled(part, (round(part.w), round(part.h))), out=inside)
