"""Carrying a mask from one frame to the next, by optical flow."""

import cv2
import numpy as np

from matting_service.masks import over
from tracking_models.crops import Patch, crop
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

SIDE = 224  # pixels along the region, at which the flow is found
CHANGE = 12.0  # grey levels by which a pixel that was rightly followed may change


class Flow:
    """Where each pixel of a region was in the frame before (DIS; Kroeger et al. 2016)."""

    def __init__(self, before: Image, after: Image, region: Box) -> None:
        self._region, scale = region, SIDE / max(region.w, region.h)
        size = max(32, round(scale * region.w)), max(32, round(scale * region.h))
        old, new = (
            cv2.cvtColor(crop(frame, region, size), cv2.COLOR_BGR2GRAY) for frame in (before, after)
        )
        solver = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        solver.setFinestScale(1)
        self._shifts = solver.calc(new, old, None) / np.array(size, np.float32)
        change = cv2.blur(cv2.absdiff(new, self._warped(old)).astype(np.float32), (5, 5))
        self.steadiness = Patch(np.exp(-((change / CHANGE) ** 2)), region)  # 1 where it is sure

    def _warped(self, values: Array) -> Array:
        height, width = values.shape
        across, down = cv2.split(cv2.resize(self._shifts, (width, height)))
        across = across * width + np.arange(width, dtype=np.float32)
        down = down * height + np.arange(height, dtype=np.float32)[:, None]
        return cv2.remap(values, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def carried(self, mask: Patch) -> Patch:
        """Where the mask of the frame before is now, at its own resolution."""
        rows, columns = mask.alpha.shape
        scaled = self._region.scaled(columns / mask.region.w, rows / mask.region.h)
        size = max(1, round(scaled.w)), max(1, round(scaled.h))
        return Patch(self._warped(over(mask, self._region, size)), self._region)
