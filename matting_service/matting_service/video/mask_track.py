"""The mask of one subject, from frame to frame."""

import math

import cv2
import numpy as np

from matting_service import refinement, semantic
from matting_service.masks import box_of, over
from matting_service.networks import Networks
from matting_service.options import Options
from matting_service.stages.logits import alpha_of, logits_of
from matting_service.video.propagation import Step
from tracking_models.crops import Patch
from tracking_models.sam import Features
from tracking_util.arrays import Depth, Image
from tracking_util.boxes import Box

TILES = {"best": 4, "quick": 1}  # of SAM's input
COARSE_MEMORY, FINE_MEMORY = 0.5, 0.5  # the past's share, where the picture has not changed
UNSTEADY = 0.4  # the weight of a predicted mask where the flow does not fit
LEEWAY = 0.4  # of a detection's size, by which limbs and carried things may stick out of it
USUAL_FILL = 0.45  # the share of their box that a person covers
LEAST_CONFIDENCE = 0.5
LEAST_SIDE = 4  # pixels
CARRIED_SIDE = 224  # pixels along a mask that is cut out of a shared region
FRAME_DOUBT = 0.1  # the doubt that a frame adds even where the flow fits
RESIZE_DOUBT = 10.0  # the doubt for a relative change of the mask's area
MOST_DOUBT = 1.2  # up to which the propagation network is as good as SAM


def _area(mask: Patch) -> float:
    """In the picture's pixels, and never 0."""
    return float((mask.alpha > 0.5).mean()) * mask.region.area + 1


def _near(box: Box, detected: Box) -> Box:
    """`box`, with each side moved to at most `LEEWAY` outside the detection, and never inside."""
    return box.intersection(detected.grown(1 + 2 * LEEWAY)).including(detected)


class MaskTrack:
    """For each frame, call `advance`, then `observe` or `coast`, then `alpha`."""

    def __init__(self, networks: Networks, options: Options, image: Image, mask: Patch) -> None:
        self._networks, self._options, self._image = networks, options, image
        self.mask, self.box = mask, box_of(mask)
        self.doubt = 0.0  # how far the flow may have led the mask astray since SAM last looked
        self._fine: Patch | None = None
        self._steadiness = Patch(np.zeros((1, 1), np.float32), mask.region)

    @property
    def is_empty(self) -> bool:
        return min(self.box.w, self.box.h) < LEAST_SIDE

    @property
    def is_due(self) -> bool:
        """Whether this should be a key frame, in which SAM looks again."""
        return self.is_empty or self._options.method == "best" or self.doubt > MOST_DOUBT

    def fit(self, detected: Box) -> float:
        """Like the overlap of the boxes, but not spoilt by something long that is carried."""
        fill = float((over(self.mask, detected, (16, 32)) > 0.5).mean())
        held = fill * detected.area / _area(self.mask)
        return max(self.box.overlap(detected), min(held, fill / USUAL_FILL, 1))

    def advance(self, image: Image) -> None:
        """Predict the mask and the box in the next frame."""
        self._step = step = Step(self._image, image, self.mask, self.box)
        self._image, self._steadiness = image, step.flow.steadiness
        before, self.mask, self.box = self.mask, step.carried, step.box
        self._fine = self._fine and step.flow.carried(self._fine)
        outline = self.mask.alpha * (1 - self.mask.alpha) + 1e-6
        steadiness = cv2.resize(self._steadiness.alpha, outline.shape[::-1])
        self.doubt += FRAME_DOUBT + 1 - float(np.average(steadiness, weights=outline))
        # Whoever passes in front squeezes the mask, though the flow may fit.
        self.doubt += RESIZE_DOUBT * abs(math.log(_area(self.mask) / _area(before)))

    def coast(self) -> bool:
        """Correct the prediction without SAM. Returns whether anything is left of it."""
        if not self.is_empty:
            region = semantic.region_round(self.box, self._image.shape)
            self.mask = Patch(self._networks.propagation.correct(self._step.layers(region)), region)
            self.box = box_of(self.mask)
        return not self.is_empty

    def _move_to(self, region: Box) -> None:
        scale = min(1, CARRIED_SIDE / max(region.w, region.h))
        size = max(1, round(scale * region.w)), max(1, round(scale * region.h))
        self.mask = Patch(over(self.mask, region, size), region)

    def prompt(self, detected: Box | None) -> Box:
        """The box that SAM is asked about."""
        agrees = detected and not self.is_empty and self.box.overlap(detected)
        return _near(self.box, detected) if detected and agrees else detected or self.box

    def observe(
        self, detected: Box | None, depth: Depth | None = None, features: Features | None = None
    ) -> bool:
        """Correct the prediction with SAM. Returns whether the subject is still there.

        `features` are those of a region that holds the subject, if that has been encoded already.
        """
        if self.is_empty and not detected:
            return False
        sam, box = self._networks.sam, self.prompt(detected)
        own = semantic.region_round(box, self._image.shape)
        features = features or sam.encode(self._image, own, TILES[self._options.method])
        region = features.region
        past = logits_of(over(self.mask, region, features.size))
        steadiness = over(self._steadiness, region, features.size)
        suggestion = past * (UNSTEADY + (1 - UNSTEADY) * steadiness)
        logits, confidence = semantic.select(sam, features, box, suggestion, depth)
        share = COARSE_MEMORY * steadiness
        self.mask = semantic.cleared(Patch(alpha_of(logits + share * (past - logits)), region), box)
        if region != own:
            self._move_to(own)
        self.box, self.doubt = box_of(self.mask), 0.0
        return not self.is_empty and (detected is not None or confidence >= LEAST_CONFIDENCE)

    def alpha(self, others: list[Patch]) -> Patch:
        """Bytes at the frame's resolution. `others` are the masks of all who are kept."""
        region = self.mask.region
        fine = refinement.refine(
            self._networks, self._image, refinement.joined(self.mask, others), self._options
        )
        if self._fine:
            size = fine.shape[::-1]
            share = FINE_MEMORY * over(self._steadiness, region, size)
            mixed = cv2.blendLinear(over(self._fine, region, size), fine, share, 1 - share)
            # A trace of the past must not keep the background faintly visible.
            fine = np.where(cv2.absdiff(mixed, fine) < 4, fine, mixed)
        self._fine = Patch(fine, region)
        return self._fine
