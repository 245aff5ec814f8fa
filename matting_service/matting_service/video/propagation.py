"""One step of a mask from frame to frame, as the propagation network is shown it."""

import cv2
import numpy as np

from matting_service.masks import box_of, over
from matting_service.video.flow import Flow
from tracking_models.crops import Patch, crop
from tracking_models.propagation import SIZE
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box

LEVELS = 16  # of each of B, G and R


def _colour_chances(before: Image, mask: Alpha, after: Image) -> Array:
    """For each pixel, how likely its colour was the subject's in the frame before."""
    counts = (
        cv2.calcHist([before], [0, 1, 2], side.view(np.uint8), [LEVELS] * 3, [0, 256] * 3).ravel()
        for side in (mask > 0.5, mask < 0.5)
    )
    inside, outside = (count / (count.sum() + 1) + 3e-4 for count in counts)
    bins = (after // (256 // LEVELS)).astype(np.int32) @ np.array([LEVELS**2, LEVELS, 1], np.int32)
    chances: Array = inside / (inside + outside)
    return np.take(chances, bins)


class Step:
    def __init__(self, before: Image, after: Image, mask: Patch, box: Box) -> None:
        """`mask` and its `box` are of the frame before."""
        reach = 0.3 * max(box.w, box.h) + 16
        region = Box.around(*box.centre, box.w + 2 * reach, box.h + 2 * reach)
        self._frames, self._mask = (before, after), mask
        self.flow = Flow(before, after, region.clipped(after.shape))
        self.carried = self.flow.carried(mask)
        self.box = box_of(self.carried)

    def layers(self, region: Box) -> Array:
        """Bytes: BGR now and before, the mask carried and as it was, steadiness, and colours."""
        before, after = (crop(frame, region, SIZE) for frame in self._frames)
        carried, old, steadiness = (
            over(patch, region, SIZE) for patch in (self.carried, self._mask, self.flow.steadiness)
        )
        shares = np.dstack([carried, old, steadiness, _colour_chances(before, old, after)])
        return np.dstack([after, before, cv2.convertScaleAbs(shares, alpha=255)])
