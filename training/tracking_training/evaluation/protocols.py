"""Running a tracker over a labelled sequence: in one pass (OTB), or with restarts (VOT2014)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from tracking_training.evaluation.sequences import Label, Sequence, Visibility
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.pipeline import Pipeline
from turtlebot_tracking.tracking.states import Estimate

Start = Callable[[Frame, Box], Callable[[Frame], Estimate]]
OVERLAPS = np.linspace(0, 1, 21)
DISTANCES = np.arange(51)  # px
WRONG = 0.1  # overlap, under which a box is on something else
RESTART_AFTER, BURN_IN = 5, 10  # frames


@dataclass(frozen=True)
class Curves:
    success: Array  # the share of frames above each of OVERLAPS
    precision: Array  # the share within each of DISTANCES
    wrong: float  # the share with a box on something else


@dataclass(frozen=True)
class Supervised:
    overlaps: list[float]  # without the frames just after each start
    failures: int


def upright(label: Label) -> Box:
    """For a turned rectangle, the upright one of the same area, as VOT's toolkit makes it."""
    if not (label.corners and label.box.area):
        return label.box
    corners = np.reshape(label.corners, (4, 2))
    area = math.dist(*corners[:2]) * math.dist(*corners[1:3])
    scale = math.sqrt(area / label.box.area)
    cx, cy = corners.mean(0).tolist()
    return Box.around(cx, cy, scale * label.box.w + 1, scale * label.box.h + 1)


def _outline(box: Box) -> Array:
    return np.array(
        [[box.x, box.y], [box.right, box.y], [box.right, box.bottom], [box.x, box.bottom]],
        np.float32,
    )


def region_overlap(box: Box, truth: Label, shape: tuple[int, ...]) -> float:
    """IoU with the true polygon, inside the image."""
    if not truth.corners:
        return box.clipped(shape).overlap(truth.box.clipped(shape))
    region, box = np.array(truth.corners, np.float32).reshape(4, 2), box.clipped(shape)
    inside = cv2.intersectConvexConvex(region, _outline(Box(0, 0, shape[1], shape[0])))[0]
    shared = cv2.intersectConvexConvex(region, _outline(box))[0] if box.area else 0.0
    return float(shared / (inside + box.area - shared)) if shared > 0 else 0.0


def _start_box(label: Label, frame: Frame) -> Box | None:
    box = upright(label).clipped(frame.image.shape)
    return box if label.visibility is Visibility.VISIBLE and min(box.w, box.h) >= 2 else None


def starter(pipeline: Pipeline) -> Start:
    def start(frame: Frame, box: Box) -> Callable[[Frame], Estimate]:
        pipeline.reset()
        pipeline.select_box(frame, box)
        return pipeline.update

    return start


def one_pass(start: Start, sequence: Sequence) -> list[Box | None]:
    """The tracker's box for each label, from one start."""
    update, boxes = None, list[Box | None]()
    for label, frame in zip(sequence.labels, sequence.frames(), strict=True):
        if update:
            boxes.append(update(frame).box)
        elif box := _start_box(label, frame):
            update = start(frame, box)
            boxes.append(upright(label))
        else:
            boxes.append(None)
    return boxes


def curves_of(boxes: list[Box | None], sequence: Sequence) -> Curves:
    """Where the target is visible, no box fails at every threshold."""
    labels, overlaps, distances, wrong = sequence.labels, [], [], []
    first = next(i for i, label in enumerate(labels) if label.visibility is Visibility.VISIBLE)
    # Every tracker is given the first box, whether or not its file repeats it.
    pairs = [(labels[first], upright(labels[first]))] * sequence.scores_start
    for label, box in [*pairs, *zip(labels[first + 1 :], boxes[first + 1 :], strict=True)]:
        truth = upright(label)
        overlap = min(box.overlap(truth), 1.0) if box else 0.0
        if label.visibility is Visibility.VISIBLE:
            overlaps.append(overlap)
            distances.append(math.dist(box.centre, truth.centre) if box else math.inf)
        if label.visibility is not Visibility.LEAVING:
            wrong.append(box is not None and overlap < WRONG)
    success, precision = np.c_[overlaps] > OVERLAPS, np.c_[distances] <= DISTANCES
    return Curves(success.mean(0), precision.mean(0), float(np.mean(wrong)))


def supervised(start: Start, sequence: Sequence) -> Supervised:
    """A frame with no box is a failure, like one with no overlap."""
    update, overlaps, failures, started = None, [], 0, 0
    for index, (label, frame) in enumerate(zip(sequence.labels, sequence.frames(), strict=True)):
        if update is None:
            if index >= started and (box := _start_box(label, frame)):
                update, started = start(frame, box), index
            continue
        found = update(frame).box
        if label.visibility is not Visibility.VISIBLE:
            continue
        overlap = region_overlap(found, label, frame.image.shape) if found else 0.0
        if overlap <= 0:
            update, started, failures = None, index + RESTART_AFTER, failures + 1
        elif index >= started + BURN_IN:
            overlaps.append(overlap)
    return Supervised(overlaps, failures)
