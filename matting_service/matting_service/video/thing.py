"""Telling a subject that is not a person from whatever hides it, and finding it again."""

import cv2
import numpy as np

from matting_service.video.identity import VIEWS, colours_of
from matting_service.video.mask_track import MaskTrack
from tracking_models.crops import crop, shrunk
from tracking_models.detection.base import Detection
from tracking_models.gallery import Gallery
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

LEAST_LIKENESS, CLEAR_LIKENESS = 0.8, 0.95  # of a mask's colours, to keep it and to learn from it
LEAST_CORRELATION = 0.6  # of a place with the thing's last clear view
TEMPLATE_SIDE = 32  # pixels


def _colours(image: Image, track: MaskTrack) -> Array:
    alpha, region = track.mask
    return colours_of(crop(image, region, alpha.shape[::-1]), alpha > 0.5)


class Thing:
    def __init__(self, image: Image, track: MaskTrack) -> None:
        self._gallery = Gallery(_colours(image, track), VIEWS)
        self._keep_view(image, track.box)

    def _keep_view(self, image: Image, box: Box) -> None:
        self._box, self._scale = box, min(TEMPLATE_SIDE / max(box.w, box.h), 1)
        small = shrunk(image, self._scale)
        self._template = small[box.scaled(self._scale, self._scale).slices(small.shape)].copy()

    def confirms(self, image: Image, track: MaskTrack, people: list[Detection]) -> bool:
        """Whether the mask still shows it. Beside people, only a clear likeness is learnt from."""
        colours = _colours(image, track)
        likeness = float((self._gallery.views @ colours).max())
        is_touched = any(person.box.intersection(track.box).area for person in people)
        if likeness > (CLEAR_LIKENESS if is_touched else LEAST_LIKENESS):
            self._gallery.add(colours)
        if likeness > CLEAR_LIKENESS and not is_touched:
            self._keep_view(image, track.box)
        return likeness > LEAST_LIKENESS

    def find(self, image: Image) -> Box | None:
        """The place that is most like its last clear view, unless none is."""
        scale, template = self._scale, self._template
        now = shrunk(image, scale)
        if not template.size or np.greater(template.shape, now.shape).any():
            return None
        _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(now, template, cv2.TM_CCOEFF_NORMED))
        return Box(x / scale, y / scale, *self._box[2:]) if best > LEAST_CORRELATION else None
