"""A coarse mask of the one who is meant: person models suggest it, and SAM decides."""

import cv2
import numpy as np

from matting_service.masks import over
from matting_service.networks import Networks
from matting_service.options import Options
from matting_service.progress import Progress
from matting_service.stages.box import clear_outside, correct_box
from matting_service.stages.colour import colour_evidence
from matting_service.stages.depth import depth_evidence
from matting_service.stages.logits import MOST_LOGIT, alpha_of, logits_of
from matting_service.stages.regions import preclassify
from matting_service.stages.vote import soft_vote
from tracking_models import detail, segmenters
from tracking_models.crops import Patch, crop, shrunk
from tracking_models.detection.base import Detection
from tracking_models.sam import Features, Sam
from tracking_models.segmenters import segment_region
from tracking_util.arrays import Array, Depth, Image
from tracking_util.boxes import Box

# A person model knows nothing of objects, and little of legs, so its "no" counts for less.
STRONGEST_NO = -3.0  # log odds
SUGGESTION = 0.4  # the weight of a suggested mask beside SAM's
PORTRAIT = 0.3  # the portrait model's share of the suggestion for a portrait
MOST_OCCLUDERS = 2
CLEAR_OUTLINE = 0.7  # SAM's confidence
WORKING_SIDE, VOTING_SIDE = 512, 150
COLOUR, VOTE = 0.5, 0.1  # strengths


def region_round(box: Box, shape: tuple[int, ...]) -> Box:
    """Whole pixels, with room for context and for what a detector leaves out of the box."""
    width, height = max(1.4 * box.w, 0.6 * box.h, 8), max(1.3 * box.h, 0.6 * box.w, 8)
    rows, columns = Box.around(*box.centre, width, height).slices(shape)
    return Box.between(columns.start, rows.start, columns.stop, rows.stop)


def suggest(
    networks: Networks,
    image: Image,
    box: Box,
    options: Options,
    progress: Progress,
    given: Patch | None = None,
) -> Patch:
    """Where there are people near `box`, by the person models or by a mask that is `given`."""
    portrait = given or segment_region(
        networks.portrait, image, segmenters.portrait_region(box, image.shape)
    )
    if not options.runs("detail"):
        progress.done("semantic", portrait)
        return portrait
    body = given or segment_region(networks.body, image, segmenters.body_region(box), mirror=True)
    progress.done("semantic", body)
    region = detail.region_round(box)
    fused = Patch(networks.detail.refine(detail.layers(image, box, body, portrait, region)), region)
    progress.done("detail", fused)
    return fused


def _occluders(sam: Sam, features: Features, chosen: Array, suggested: Array) -> Array:
    """What is suggested, but is really part of something else, such as a tree or a neighbour.

    SAM is asked what lies at the middle of each disputed area. A coat ends where the person does.
    """
    region, (rows, columns) = features.region, chosen.shape
    disputed, found = suggested & ~chosen, np.zeros_like(chosen)
    for _ in range(MOST_OCCLUDERS):
        inset = cv2.distanceTransform(np.pad(disputed, 1).astype(np.uint8), cv2.DIST_L2, 3)
        _, radius, _, (x, y) = cv2.minMaxLoc(inset[1:-1, 1:-1])
        if radius < max(2, 0.03 * suggested.sum() ** 0.5):
            break
        place = region.x + (x + 0.5) * region.w / columns, region.y + (y + 0.5) * region.h / rows
        thing = sam.segment_at(features, *place)[0] > 0
        beyond, shared = (thing & ~suggested & ~chosen).sum(), (thing & suggested & chosen).sum()
        if beyond > 0.25 * thing.sum() and shared < 0.2 * thing.sum():
            found |= thing
        parts = cv2.connectedComponents(np.uint8(inset[1:-1, 1:-1] >= 1))[1]
        disputed &= ~thing & (parts != parts[y, x])
    return found


def select(
    sam: Sam, features: Features, box: Box, suggestion: Array | None, depth: Depth | None = None
) -> tuple[Array, float]:
    """Logits of what is in `box`, and SAM's confidence. `suggestion` is logits too.

    A box alone is ambiguous, so SAM is asked again with its first answer and the other evidence.
    """
    first, _ = sam.segment(features, box)
    suggestion = (first if suggestion is None else suggestion).clip(STRONGEST_NO)
    suggestion[_occluders(sam, features, first > 0, suggestion > 0)] = -MOST_LOGIT
    ranged: Array | float = 0.0
    if depth is not None:
        inside = depth[features.region.slices(depth.shape)]
        readings = cv2.resize(inside, features.size, interpolation=cv2.INTER_NEAREST_EXACT)
        ranged = depth_evidence(readings, first + suggestion)
    second, confidence = sam.segment(features, box, first + suggestion + ranged)
    return second + SUGGESTION * suggestion + ranged, confidence


def _with_belongings(sam: Sam, features: Features, logits: Array, things: tuple[Box, ...]) -> Array:
    """A thing is carried if it has a clear outline, which touches the person's."""
    reach = cv2.dilate(logits, np.ones((3, 3), np.uint8)) > 0
    for thing in things:
        own, confidence = sam.segment(features, thing, 2 * sam.segment(features, thing)[0] + 1)
        inside = _cells(thing.grown(1.1), Patch(own, features.region)).slices(own.shape)
        if confidence >= CLEAR_OUTLINE and (reach & (own > 0))[inside].any():
            logits[inside] = np.maximum(logits[inside], own[inside])
    return logits


def _cells(box: Box, mask: Patch) -> Box:
    """A box of the picture, in the mask's own pixels."""
    region, (rows, columns) = mask.region, mask.alpha.shape
    return box.moved(-region.x, -region.y).scaled(columns / region.w, rows / region.h)


def cleared(mask: Patch, box: Box) -> Patch:
    """The paper's box module: grow the box over the mask, and clear what is then outside it."""
    corrected = correct_box(_cells(box, mask), mask.alpha)
    margin = Box.around(*corrected.centre, 1.06 * corrected.w + 4, 1.06 * corrected.h + 4)
    return Patch(clear_outside(mask.alpha, [margin]), mask.region)


def is_portrait(box: Box, shape: tuple[int, ...]) -> bool:
    """Whether they are cut off by the bottom of the picture, and wider than a whole body."""
    return box.bottom > 0.93 * shape[0] and box.w > 0.4 * box.h


def _as_portrait(
    networks: Networks, image: Image, box: Box, region: Box, suggestion: Array
) -> tuple[Box, Array]:
    """A detector often leaves out the shoulders, so the box grows over the portrait's mask."""
    rows, columns = suggestion.shape
    alpha = cv2.resize(segment_region(networks.portrait, image, region).alpha, (columns, rows))
    grown = correct_box(_cells(box, Patch(alpha, region)), alpha)
    grown = grown.scaled(region.w / columns, region.h / rows).moved(region.x, region.y)
    return grown, suggestion + PORTRAIT * (logits_of(alpha) - suggestion)


def _by_regions(image: Image, mask: Patch, options: Options, progress: Progress) -> Patch:
    """Colours and regions of the picture settle the pixels that are still unsure."""
    region = mask.region
    scale = min(1, WORKING_SIDE / max(region.w, region.h))
    size = max(1, round(scale * region.w)), max(1, round(scale * region.h))
    small, alpha = crop(image, region, size), cv2.resize(mask.alpha, size)
    if options.runs("colour"):
        alpha = colour_evidence(small, alpha, COLOUR)
        progress.done("colour", Patch(alpha, region))
    if options.runs("vote"):
        regions = preclassify(shrunk(small, VOTING_SIDE / max(size)), options.preclassifier)
        regions = cv2.resize(regions.astype("i4"), size, interpolation=cv2.INTER_NEAREST_EXACT)
        alpha = soft_vote(alpha, regions, VOTE)
        progress.done("vote", Patch(alpha, region))
    return Patch(alpha, region)


def _is_background(mask: Patch, box: Box) -> bool:
    """In a loose box, SAM may choose what surrounds the subject, along the box's sides."""
    inner = over(mask, box, (12, 12))[1:-1, 1:-1] > 0.5
    return bool(np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]).mean() > 0.6)


def _by_sam(
    networks: Networks,
    image: Image,
    person: Detection,
    options: Options,
    progress: Progress,
    tiles: int,
    is_alone: bool,
    depth: Depth | None,
) -> Patch:
    box = person.box.including(*person.belongings)
    region = region_round(box, image.shape)
    features = networks.sam.encode(image, region, tiles)
    progress.done("sam")
    suggestion = None
    if options.runs("detail") or is_portrait(box, image.shape):
        suggested = suggest(networks, image, box, options, progress)
        suggestion = logits_of(over(suggested, region, features.size))
        if not options.runs("detail"):  # the portrait model alone marks the neighbours too
            suggestion = suggestion.clip(max=1)
        if is_alone and is_portrait(box, image.shape):
            box, suggestion = _as_portrait(networks, image, box, region, suggestion)
    logits, _ = select(networks.sam, features, box, suggestion, depth)
    is_unaided = suggestion is None and options.method == "quick"
    if is_unaided and _is_background(Patch(alpha_of(logits), region), box):
        suggested = suggest(networks, image, box, Options("best"), progress)
        suggestion = logits_of(over(suggested, region, features.size))
        logits, _ = select(networks.sam, features, box, suggestion, depth)
    logits = _with_belongings(networks.sam, features, logits, person.belongings)
    return Patch(alpha_of(logits), region)


def coarse_mask(
    networks: Networks,
    image: Image,
    person: Detection,
    options: Options,
    progress: Progress,
    *,
    tiles: int,
    is_alone: bool = False,
    given: Patch | None = None,
    depth: Depth | None = None,
) -> Patch:
    """`tiles` is the size of SAM's input. A mask that is `given` is not SAM's to overrule.

    `is_alone` says that a detector has looked, and has found nobody else of their size near them.
    """
    box = person.box.including(*person.belongings)
    region = region_round(box, image.shape)
    if options.runs("sam") and not given:
        mask = _by_sam(networks, image, person, options, progress, tiles, is_alone, depth)
        progress.done("sam", mask)
    else:
        suggested = suggest(networks, image, box, options, progress, given)
        scale = min(1, WORKING_SIDE / max(region.w, region.h))
        size = max(1, round(scale * region.w)), max(1, round(scale * region.h))
        mask = Patch(over(suggested, region, size).clip(0, 1), region)
    if options.runs("clear"):
        mask = cleared(mask, box)
        progress.done("clear", mask)
    if options.runs("colour") or options.runs("vote"):
        mask = _by_regions(image, mask, options, progress)
    return mask
