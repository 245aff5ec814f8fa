"""A record of the stages of one call: how long each took, and on request what each made."""

import time
from collections import defaultdict

import numpy as np

from tracking_models.crops import Patch
from tracking_util.arrays import Alpha
from tracking_util.boxes import Box

PREVIEW_SIDE = 480


class Progress:
    def __init__(self, shape: tuple[int, ...], *, previews: bool = False) -> None:
        self._since = time.perf_counter()
        self._whole = Box(0, 0, shape[1], shape[0]) if previews else None
        scale = PREVIEW_SIDE / max(shape[:2])
        self.size = max(1, round(shape[1] * scale)), max(1, round(shape[0] * scale))
        self.milliseconds: dict[str, float] = defaultdict(float)
        self.previews: dict[str, Alpha] = {}

    def done(self, stage: str, result: Patch | None = None) -> None:
        """A stage that runs once for each person adds up."""
        self.milliseconds[stage] += 1000 * (time.perf_counter() - self._since)
        if self._whole and result:
            preview = result.resampled(self._whole, self.size)
            self.previews[stage] = np.maximum(preview, self.previews.get(stage, 0))
        self._since = time.perf_counter()
