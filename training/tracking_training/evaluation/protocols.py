"""Running a tracker over a labelled sequence: in one pass (OTB), or with restarts (VOT2014)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from tracking_models.pictures import read_frame
from tracking_training.datasets.tracks import Sighting
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from tracking_util.video import USUAL_RATE
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.states import Estimate

Start = Callable[[Frame, Box], Callable[[Frame], Estimate]]
OVERLAPS = np.linspace(0, 1, 21)
DISTANCES = np.arange(51)  # px
RESTART_AFTER, BURN_IN = 5, 10  # frames


@dataclass(frozen=True)
class Curves:
    success: Array  # the share of frames above each of OVERLAPS
    precision: Array  # the share within each of DISTANCES


@dataclass(frozen=True)
class Supervised:
    overlaps: list[float]  # without the frames just after each start
    failures: int


def upright(sighting: Sighting) -> Box:
    """For a turned rectangle, the upright one of the same area, as VOT's toolkit makes it."""
    if not (sighting.corners and sighting.box.area):
        return sighting.box
    corners = np.reshape(sighting.corners, (4, 2))
    area = math.dist(*corners[:2]) * math.dist(*corners[1:3])
    scale = math.sqrt(area / sighting.box.area)
    cx, cy = corners.mean(0).tolist()
    return Box.around(cx, cy, scale * sighting.box.w + 1, scale * sighting.box.h + 1)


def _outline(box: Box) -> Array:
    return np.array(
        [[box.x, box.y], [box.right, box.y], [box.right, box.bottom], [box.x, box.bottom]],
        np.float32,
    )


def region_overlap(box: Box, truth: Sighting, shape: tuple[int, ...]) -> float:
    """IoU with the true polygon, inside the image."""
    if not truth.corners:
        return box.clipped(shape).overlap(truth.box.clipped(shape))
    region, box = np.array(truth.corners, np.float32).reshape(4, 2), box.clipped(shape)
    inside = cv2.intersectConvexConvex(region, _outline(Box(0, 0, shape[1], shape[0])))[0]
    shared = cv2.intersectConvexConvex(region, _outline(box))[0] if box.area else 0.0
    return float(shared / (inside + box.area - shared)) if shared > 0 else 0.0


def _frame(sightings: list[Sighting], index: int) -> Frame:
    return Frame(index / USUAL_RATE, read_frame(sightings[index].image))


def one_pass(start: Start, sightings: list[Sighting]) -> Curves:
    """A frame with no box fails at every threshold. Frames with no target are left out."""
    update, overlaps, distances = None, [], []
    for index, truth in enumerate(map(upright, sightings)):
        frame, box = _frame(sightings, index), None
        if update:
            box = update(frame).box
        elif truth.clipped(frame.image.shape).area:
            update, box = start(frame, truth.clipped(frame.image.shape)), truth
        if truth.area:
            overlaps.append(min(box.overlap(truth), 1.0) if box else 0.0)
            distances.append(math.dist(box.centre, truth.centre) if box else math.inf)
    return Curves((np.c_[overlaps] > OVERLAPS).mean(0), (np.c_[distances] <= DISTANCES).mean(0))


def supervised(start: Start, sightings: list[Sighting]) -> Supervised:
    """A frame with no box is a failure, like one with no overlap."""
    update, overlaps, failures, started = None, [], 0, 0
    for index, truth in enumerate(sightings):
        if index < started:
            continue
        frame = _frame(sightings, index)
        if update is None:
            if (box := upright(truth).clipped(frame.image.shape)).area:
                update, started = start(frame, box), index
            continue
        found = update(frame).box
        if not truth.box.area:
            continue
        overlap = region_overlap(found, truth, frame.image.shape) if found else 0.0
        if overlap <= 0:
            update, started, failures = None, index + RESTART_AFTER, failures + 1
        elif index >= started + BURN_IN:
            overlaps.append(overlap)
    return Supervised(overlaps, failures)
