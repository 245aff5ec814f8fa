"""From the coarse masks of people to one alpha at the picture's size."""

import cv2
import numpy as np

from matting_service.masks import over
from matting_service.networks import Networks
from matting_service.options import Options
from matting_service.stages.band import BAND_WIDTH, refine_levels, solidified
from tracking_models.crops import Patch
from tracking_util.arrays import Array, Image

# Pixels along a person's region at the first level; the edge network mends errors of 1% of that.
FIRST_SIDE = {"best": 800, "quick": 400}
MOST_ENLARGED = 1.5  # a distant person's outline is placed more exactly on a larger copy


def refine(networks: Networks, image: Image, mask: Patch, options: Options) -> Array:
    """Bytes over the mask's region, which must be whole pixels."""
    part = image[mask.region.slices(image.shape)]
    if not options.runs("edges"):
        return cv2.convertScaleAbs(cv2.resize(mask.alpha, part.shape[1::-1]), alpha=255)
    is_best = options.method == "best"
    first = min(FIRST_SIDE[options.method] / max(part.shape), MOST_ENLARGED if is_best else 1)
    return refine_levels(
        part, solidified(mask.alpha), networks.edges.refine, first, 1 if is_best else first
    )


def joined(mask: Patch, masks: list[Patch]) -> Patch:
    """With whoever touches them, so that no seam is cut between two people who are both kept."""
    rows, columns = mask.alpha.shape
    near = [m for m in masks if m is not mask and m.region.intersection(mask.region).area]
    if not near:
        return mask
    others = sum(over(other, mask.region, (columns, rows)) for other in near)
    window = np.ones(
        (1 + 2 * (BAND_WIDTH * max(rows, columns) // FIRST_SIDE["best"] + 1),) * 2, "u1"
    )
    touching = others * (cv2.dilate(mask.alpha, window) > 0.5)
    return Patch(np.minimum(mask.alpha + touching, 1), mask.region)


def paste(alpha: Array, patch: Patch) -> None:
    """Both are bytes, at the picture's resolution."""
    inside = alpha[patch.region.slices(alpha.shape)]
    np.maximum(inside, patch.alpha, out=inside)
