"""Cutting a network's input out of an image, the same way in training and in use."""

from typing import NamedTuple

import cv2
import numpy as np

from tracking_util.arrays import Alpha, Array
from tracking_util.boxes import Box

PADDING = 114  # mid-grey, so that beyond the image's edge does not look like darkness


def crop(
    image: Array, region: Box, size: tuple[int, int], *, angle: float = 0.0, padding: int = PADDING
) -> Array:
    """`region`, turned by `angle` radians about its centre, resampled to `size` (width, height).

    Memory depends on `size` alone, however large the region is.
    """
    # Sampling more densely, then averaging, keeps a large region from aliasing.
    density = 1 + (max(region.w / size[0], region.h / size[1]) > 1.5)
    if min(region.w / size[0], region.h / size[1]) > 6:
        density = 4
    dense = np.array(size) * density
    cos, sin = np.cos(angle), np.sin(angle)
    linear = np.array([[cos, -sin], [sin, cos]]) * (region.w / dense[0], region.h / dense[1])
    offset = np.array(region.centre) - 0.5 - linear @ ((dense - 1) / 2)
    patch = cv2.warpAffine(
        image,
        np.column_stack([linear, offset]),
        dense.tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=(padding,) * 4,
    )
    return patch if density == 1 else cv2.resize(patch, size, interpolation=cv2.INTER_AREA)


def resized(image: Array, size: tuple[int, int]) -> Array:
    """As `crop` resamples a whole image, but several times quicker."""
    if max(image.shape[1] / size[0], image.shape[0] / size[1]) <= 1.5:
        return cv2.resize(image, size)
    return cv2.resize(
        cv2.resize(image, (2 * size[0], 2 * size[1])), size, interpolation=cv2.INTER_AREA
    )


def shrunk(image: Array, scale: float) -> Array:
    """Never enlarged, and never to nothing."""
    size = [max(1, round(side * min(scale, 1))) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


class Patch(NamedTuple):
    """A mask, at any resolution, of one region of an image. Elsewhere it is 0."""

    alpha: Alpha
    region: Box

    def resampled(self, region: Box, size: tuple[int, int]) -> Alpha:
        """The mask over another region of the same image."""
        height, width = self.alpha.shape
        own = region.moved(-self.region.x, -self.region.y)
        own = own.scaled(width / self.region.w, height / self.region.h)
        return crop(self.alpha, own, size, padding=0)
