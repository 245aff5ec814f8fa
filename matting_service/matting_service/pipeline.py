"""From a picture to an alpha, by any of the methods."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from matting_service import best, paper
from matting_service.options import Options
from matting_service.progress import Progress
from tracking_models import segmenters
from tracking_models.crops import Patch
from tracking_models.detail import DetailNetwork
from tracking_models.detection.base import Detector
from tracking_models.detection.detr import DetrDetector
from tracking_models.detection.yolo import YoloDetector
from tracking_models.segmenters import Segmenter, segment_region
from tracking_models.session import ONE_THREAD, Compute
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

MOST_PEOPLE = 30


@dataclass(frozen=True)
class Matte:
    alpha: Array  # bytes, at the picture's size
    boxes: list[Box]  # largest first
    progress: Progress


class Matter:
    """Stock models are loaded, and if need be downloaded, when first used."""

    def __init__(
        self,
        compute: Compute = ONE_THREAD,
        *,
        detector: Path | None = None,
        model: Path | None = None,
    ) -> None:
        self._compute = compute
        self._own_model = segmenters.ModnetSegmenter(model, compute) if model else None
        self._own_detector = YoloDetector(detector, compute) if detector else None
        self._detail = DetailNetwork(compute=compute)
        self.provider = self._detail.provider

    @cached_property
    def detector(self) -> Detector:
        return self._own_detector or DetrDetector(self._compute)

    @cached_property
    def segmenters(self) -> list[Segmenter]:
        """The one for whole bodies first."""
        if self._own_model:
            return [self._own_model]
        return [segmenters.pose(self._compute), segmenters.selfie(self._compute)]

    def load(self, *, detector: bool = True, segmenters: bool = True) -> None:
        """Now, instead of at first use."""
        _ = detector and self.detector, segmenters and self.segmenters

    def matte(
        self,
        image: Image,
        options: Options,
        *,
        box: Box | None = None,
        mask: Alpha | None = None,
        previews: bool = False,
    ) -> Matte:
        """`box` takes the place of detection, and `mask` that of the stock models."""
        shape = image.shape[:2]
        if mask is not None and mask.shape != shape:
            sizes = "{1}x{0}, but the picture is {3}x{2}".format(*mask.shape, *shape)
            raise InputError(f"the mask is {sizes}")
        progress = Progress(shape, previews=previews)
        boxes = [box.checked(shape)] if box else self._people(image, mask, options.method == "best")
        progress.done("detect")
        if options.subject == "largest" and options.method != "paper":
            boxes = boxes[:1]
        whole = Box(0, 0, *shape[::-1])
        given = None if mask is None else Patch(mask, whole)
        alpha = np.zeros(shape, np.float32)
        for person in boxes:
            masks = (
                (given, given) if given else self._semantic(image, person, options.method == "best")
            )
            progress.done("semantic", masks[0])
            if options.method == "best":
                result = best.refine(image, person, masks, self._detail, options, progress)
                # Where two people touch, each has half of the pixels on their border.
                inside = alpha[result.region.slices(shape)]
                np.minimum(np.add(inside, result.alpha, out=inside), 1, out=inside)
            elif mask is None:
                _draw(masks[0], alpha)
            else:
                alpha = mask
        if options.method == "paper" and boxes:
            alpha, boxes = paper.refine(image, alpha, boxes, options, progress, self._compute)
        return Matte(cv2.convertScaleAbs(alpha, alpha=255), boxes, progress)

    def _people(self, image: Image, mask: Alpha | None, laden: bool) -> list[Box]:
        """If `laden`, a box takes in what its person carries."""
        found = self.detector.detect(image)
        boxes = [p.box.including(*p.belongings) if laden else p.box for p in found]
        if mask is not None:
            # A user's mask says where the people are, even those whom the detector misses.
            boxes = [box for box in boxes if mask[box.slices(mask.shape)].mean() > 0.1]
            marked = Box.of_mask(mask > 0.5)
            boxes = boxes or [marked] * (min(marked.w, marked.h) >= 2)
        return sorted(boxes, key=lambda box: -box.area)[:MOST_PEOPLE]

    def _semantic(self, image: Image, box: Box, thorough: bool) -> tuple[Patch, Patch]:
        first, *others = self.segmenters
        body = segment_region(
            first, image, segmenters.body_region(box), mirror=thorough and bool(others)
        )
        if not (thorough and others):
            return body, body
        return body, segment_region(others[0], image, segmenters.portrait_region(box, image.shape))


def _draw(patch: Patch, alpha: Alpha) -> None:
    rows, columns = patch.region.slices(alpha.shape)
    part = Box.between(columns.start, rows.start, columns.stop, rows.stop)
    inside = alpha[rows, columns]
    np.maximum(inside, patch.resampled(part, (round(part.w), round(part.h))), out=inside)
