"""Refining the uncertain band round an outline, from a small copy up to full size, in tiles."""

from collections.abc import Callable, Iterator
from itertools import product

import cv2
import numpy as np

from tracking_util.arrays import Alpha, Array, Image

Refiner = Callable[[Image, Array], Array]  # from an image and a mask to a better mask, as bytes
Window = tuple[slice, slice]
TILE, CONTEXT = 320, 24  # pixels that are refined at once, and that are shown round them
BAND_WIDTH = 16  # pixels from the uncertain ones, within which strands are looked for
TRANSPARENT, SOLID = 12, 243  # beyond these a pixel is certain
INTERIOR = 0.02  # of a mask's size: the distance from its outline at which it is solid
LIKELY = 0.35
GROWTH = 2.2  # the most by which one level is larger than the one before


def solidified(coarse: Alpha) -> Alpha:
    """Doubt deep inside a mask is not transparency, and a refiner would cut holes there."""
    side = 1 + 2 * round(INTERIOR * max(coarse.shape))
    share = cv2.blur((coarse > LIKELY).astype(np.float32), (side, side))
    return np.maximum(coarse, 3 * share - 2)


def uncertain_band(mask: Array) -> Array:
    window = np.ones((2 * BAND_WIDTH + 1,) * 2, np.uint8)
    return (cv2.dilate(mask, window) > TRANSPARENT) & (cv2.erode(mask, window) < SOLID)


def _windows(band: Array) -> Iterator[tuple[Window, Window]]:
    """For each tile, the part that holds some of the band, and that part with its context."""
    counts = [-(-side // TILE) for side in band.shape]
    height, width = (-(-side // count) for side, count in zip(band.shape, counts, strict=True))
    for top, left in product(range(0, band.shape[0], height), range(0, band.shape[1], width)):
        x, y, w, h = cv2.boundingRect(band[top : top + height, left : left + width].astype("u1"))
        if w:
            x, y = x + left, y + top
            rows = slice(max(y - CONTEXT, 0), y + h + CONTEXT)
            columns = slice(max(x - CONTEXT, 0), x + w + CONTEXT)
            yield (slice(y, y + h), slice(x, x + w)), (rows, columns)


def refine_band(image: Image, mask: Array, refiner: Refiner) -> Array:
    """`mask` is bytes at the image's size. Outside the band it becomes wholly clear or solid."""
    band, refined = uncertain_band(mask), (mask > 127) * np.uint8(255)
    for core, shown in _windows(band):
        top, left = core[0].start - shown[0].start, core[1].start - shown[1].start
        height, width = band[core].shape
        alpha = refiner(image[shown], mask[shown])[top : top + height, left : left + width]
        np.copyto(refined[core], alpha, where=band[core])
    return refined


def _resized(values: Array, size: tuple[int, int]) -> Array:
    shrinks = size[0] < values.shape[1]
    return cv2.resize(values, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def refine_levels(
    image: Image, coarse: Alpha, refiner: Refiner, first: float, last: float = 1
) -> Array:
    """Bytes at the image's size. `first` and `last` are the scales of the image that are refined.

    The refiner moves an outline by some pixels, so a large error must be mended on a small copy.
    """
    height, width = image.shape[:2]
    last = max(first, last)
    mask = cv2.convertScaleAbs(coarse, alpha=255)
    steps = int(np.ceil(np.log(last / first) / np.log(GROWTH) - 0.15))
    for scale in np.geomspace(last, first, steps + 1)[::-1]:
        size = max(1, round(scale * width)), max(1, round(scale * height))
        mask = refine_band(_resized(image, size), _resized(mask, size), refiner)
    return _resized(mask, (width, height))
