"""Moving a mask from one region of a picture to another, and finding its box."""

import cv2
import numpy as np

from tracking_models.crops import Patch
from tracking_util.arrays import Array
from tracking_util.boxes import Box


def over(mask: Patch, region: Box, size: tuple[int, int]) -> Array:
    """`Patch.resampled`, but the mask does not fade along the sides of its own region."""
    rows, columns = mask.alpha.shape
    padded = cv2.copyMakeBorder(mask.alpha, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    width, height = mask.region.w * (1 + 2 / columns), mask.region.h * (1 + 2 / rows)
    return Patch(padded, Box.around(*mask.region.centre, width, height)).resampled(region, size)


def box_of(mask: Patch) -> Box:
    """Round its large parts, in the picture's pixels. Empty if there are none."""
    rows, columns = mask.alpha.shape
    parts = cv2.connectedComponentsWithStats((mask.alpha > 0.5).astype(np.uint8))[2][1:]
    boxes = [Box(*part[:4].tolist()) for part in parts if part[4] >= 0.05 * parts[:, 4].max()]
    if not boxes:
        return Box(0, 0, 0, 0)
    box = boxes[0].including(*boxes).scaled(mask.region.w / columns, mask.region.h / rows)
    return box.moved(mask.region.x, mask.region.y)
