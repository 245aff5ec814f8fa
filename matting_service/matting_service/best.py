"""The default method, for one person: semantic masks, the detail network, then soft refinement."""

import cv2
import numpy as np

from matting_service.options import Options
from matting_service.progress import Progress
from matting_service.stages.edges import colour_evidence, guide, stretch
from matting_service.stages.regions import preclassify
from matting_service.stages.vote import soft_vote
from tracking_models import detail
from tracking_models.crops import Patch, shrunk
from tracking_util.arrays import Alpha, Image
from tracking_util.boxes import Box

WORKING_SIDE = 512
VOTING_SIDE = 150
COLOUR, VOTE, STRETCH, GUIDED = 0.5, 0.25, 0.11, 0.5


def refine(
    image: Image,
    box: Box,
    masks: tuple[Patch, Patch],
    network: detail.DetailNetwork,
    options: Options,
    progress: Progress,
) -> Patch:
    """`masks` are the two semantic masks. The result has the image's resolution."""
    region = detail.region_round(box)
    if "detail" in options.skip:
        coarse = Patch(masks[0].resampled(region, detail.SIZE), region)
    else:
        coarse = Patch(network.refine(detail.layers(image, box, *masks, region)), region)
        progress.done("detail", coarse)
    rows, columns = region.slices(image.shape)
    part = Box.between(columns.start, rows.start, columns.stop, rows.stop)
    full = image[rows, columns]
    small = shrunk(full, WORKING_SIDE / max(full.shape))
    size = small.shape[1], small.shape[0]
    alpha = coarse.resampled(part, size).clip(0, 1)
    if "colour" not in options.skip:
        alpha = colour_evidence(small, alpha, COLOUR)
        progress.done("colour", Patch(alpha, part))
    if "vote" not in options.skip:
        regions = preclassify(shrunk(small, VOTING_SIDE / max(size)), options.preclassifier)
        regions = cv2.resize(regions.astype("i4"), size, interpolation=cv2.INTER_NEAREST_EXACT)
        alpha = soft_vote(alpha, regions, VOTE)
        progress.done("vote", Patch(alpha, part))
    enlarged = cv2.resize(alpha, full.shape[1::-1])
    if "edges" not in options.skip:
        enlarged = cv2.addWeighted(enlarged, 1 - GUIDED, _guided(full, small, alpha), GUIDED, 0)
    result = Patch(stretch(enlarged, STRETCH), part)
    progress.done("edges", result)
    return result


def _guided(full: Image, small: Image, alpha: Alpha) -> Alpha:
    """One channel at a time, since `full` may be tens of megapixels."""
    *slopes, offset = cv2.split(guide(small, alpha, radius=max(1, round(max(alpha.shape) / 200))))
    sharp = cv2.resize(offset, full.shape[1::-1])
    for channel, slope in enumerate(slopes):
        enlarged = cv2.resize(slope, full.shape[1::-1])
        sharp += np.multiply(enlarged, full[..., channel], out=enlarged)
    return sharp
