"""Correcting the box by detections, while keeping the way that the user framed the person."""

import numpy as np

from tracking_models.boxes import Box

SAMPLES = 5  # the first detections, while the box is still the one that was drawn
CORRECTION = 0.4  # share of a detection in the corrected box
KEPT = 0.7  # of the framing; the rest of the first box's difference is taken for chance


class Framing:
    def __init__(self, *, drawn: bool) -> None:
        self._margins = [] if drawn else [np.zeros(4)] * SAMPLES

    def correction(self, held: Box, detected: Box) -> Box:
        """What to add to the box."""
        size = np.tile(detected[2:], 2)
        if len(self._margins) < SAMPLES:
            self._margins.append(np.subtract(held, detected) / size)
        wanted = detected + KEPT * np.median(self._margins, 0) * size
        return Box(*(CORRECTION * (wanted - held)).tolist())
