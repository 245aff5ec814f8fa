"""Moving a mask from one region of a picture to another."""

import cv2

from tracking_models.crops import Patch
from tracking_util.arrays import Array
from tracking_util.boxes import Box


def over(mask: Patch, region: Box, size: tuple[int, int]) -> Array:
    """`Patch.resampled`, but the mask does not fade along the sides of its own region."""
    rows, columns = mask.alpha.shape
    padded = cv2.copyMakeBorder(mask.alpha, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    width, height = mask.region.w * (1 + 2 / columns), mask.region.h * (1 + 2 / rows)
    return Patch(padded, Box.around(*mask.region.centre, width, height)).resampled(region, size)
