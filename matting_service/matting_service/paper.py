"""SHMR as the paper has it: the box module, then the refinement module."""

import importlib.util

import cv2

from matting_service.options import Options
from matting_service.progress import Progress
from matting_service.stages.box import clear_outside, correct_box
from matting_service.stages.regions import connected, preclassify
from matting_service.stages.vote import hard_vote
from tracking_models.crops import Patch, shrunk
from tracking_models.session import Compute
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

NETWORK_PIXELS = 160 * 100  # 500 iterations on a whole photo would take hours on a CPU


def find_regions(image: Image, options: Options, compute: Compute) -> Array:
    """Regions at the image's size, found on a smaller copy."""
    height, width = image.shape[:2]
    small = shrunk(image, (NETWORK_PIXELS / (height * width)) ** 0.5)
    regions = preclassify(small, options.preclassifier)
    if "network" not in options.skip and regions.max() > 0:
        if not importlib.util.find_spec("torch"):
            raise InputError("the paper's method needs PyTorch: pip install torch")
        from matting_service.stages.unsupervised import learn_classes

        regions = connected(
            learn_classes(small, regions, iterations=options.iterations, compute=compute)
        )
    return cv2.resize(regions.astype("i4"), (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def refine(
    image: Image,
    mask: Alpha,
    boxes: list[Box],
    options: Options,
    progress: Progress,
    compute: Compute,
) -> tuple[Alpha, list[Box]]:
    whole = Box(0, 0, *mask.shape[::-1])
    if "correct" not in options.skip:
        boxes = [correct_box(box, mask) for box in boxes]
        progress.done("correct")
    boxes = sorted(boxes, key=lambda box: -box.area)[: 1 if options.subject == "largest" else None]
    part = whole
    if "clear" not in options.skip:
        mask = clear_outside(mask, boxes)
        # The rest is now background and stays so, which lets the regions be finer.
        part = Box.of_mask(mask > 0).grown(1.1)
        progress.done("clear", Patch(mask, whole))
    if "vote" not in options.skip and part.area:
        inside, mask = part.slices(mask.shape), mask.copy()
        regions = find_regions(image[inside], options, compute)
        progress.done("regions")
        mask[inside] = hard_vote(mask[inside], regions, options.theta)
        progress.done("vote", Patch(mask, whole))
    return mask, boxes
