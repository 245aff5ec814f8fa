"""Pre-classification: splitting an image into regions of one colour."""

import numpy as np
import skimage  # it imports each function when that is first used, which is slow

from tracking_util.arrays import Array, Image

PRECLASSIFIERS = ("felzenszwalb", "slic")


def preclassify(image: Image, method: str) -> Array:
    """Labels (h, w), from 0, for a BGR image. Regions average 100 pixels or so."""
    rgb = np.ascontiguousarray(image[..., ::-1])
    if method == "slic":
        labels = skimage.segmentation.slic(rgb, n_segments=max(rgb.size // 300, 1), compactness=10)
    else:
        labels = skimage.segmentation.felzenszwalb(rgb, scale=32, sigma=0.5, min_size=30)
    return connected(labels)


def connected(classes: Array) -> Array:
    """The paper's regions: pixels of one class that touch."""
    return skimage.measure.label(classes + 1, connectivity=1) - 1
