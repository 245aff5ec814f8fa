"""Keeping the way that the user framed the person, when detections correct the box."""

import numpy as np

from tracking_models.boxes import Box

SAMPLES = 5  # the first detections, while the box is still the one that was drawn
KEPT = 0.7  # of the framing; the rest of the first box's difference is taken for chance


class Framing:
    def __init__(self, *, drawn: bool) -> None:
        self._margins = [] if drawn else [np.zeros(4)] * SAMPLES

    def framed(self, detected: Box, held: Box | None = None) -> Box:
        """The box that the user would draw round that detection. At first it learns from `held`."""
        size = np.tile(detected[2:], 2)
        if held and len(self._margins) < SAMPLES:
            self._margins.append(np.subtract(held, detected) / size)
        return Box(*(detected + KEPT * np.median(self._margins, 0) * size).tolist())
