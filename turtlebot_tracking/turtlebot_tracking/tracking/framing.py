"""Keeping the way that the user framed the person, when detections correct the box."""

import numpy as np

from tracking_util.boxes import Box

FIRST_DETECTIONS = 5  # the first detections, while the box is still the one that was drawn
KEPT = 0.6  # of the framing; the rest of the first box's difference is taken for chance


class Framing:
    def __init__(self, *, drawn: bool) -> None:
        self._samples = [] if drawn else [(0.0, 0.0, 0.0)] * FIRST_DETECTIONS

    def framed(self, detected: Box, held: Box | None = None) -> Box:
        """The box that the user would draw round that detection. At first it learns from `held`."""
        (x, y), (w, h) = detected.centre, detected[2:]
        if held and len(self._samples) < FIRST_DETECTIONS:
            self._samples.append(((held.centre[1] - y) / h, held.w / w - 1, held.h / h - 1))
        lower, wider, taller = (KEPT * np.median(self._samples, 0)).tolist()
        return Box.around(x, y + lower * h, w * (1 + wider), h * (1 + taller))
