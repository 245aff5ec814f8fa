"""MOTChallenge's labels of everyone, fitted to our scaled or cut copies of its videos."""

import configparser
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracking_system_tests.benchmarks.bench import Bench, MissingInput
from tracking_util.boxes import Box

GROUPS = ("street", "legs", "blurred")
PEOPLE = (-1, 1, 2, 7, 8, 12)  # MOT15 has no classes; from 2 on they are riders, sitters and images
SMALLEST = 0.1  # of the uncut frame's height
LEAST_VISIBLE = 0.5
LEAST_INSIDE = 0.25  # of a person's box, in the cut frame


class Label(NamedTuple):
    id: int
    box: Box
    counts: bool  # otherwise it is neither asked for nor punished


def labelled_videos(bench: Bench, group: str) -> list[tuple[Path, Path]]:
    """Each video of the group for which --mot has a folder, with that folder."""
    videos = sorted(bench.folder(f"tracking/{group}").glob("*.mp4"))
    found = [(v, bench.mot / v.stem) for v in videos if bench.mot and (bench.mot / v.stem).is_dir()]
    if not found:
        raise MissingInput("give --mot, a folder of MOTChallenge's sequences with their labels")
    return found


def read_labels(sequence: Path, shape: tuple[int, ...]) -> dict[int, list[Label]]:
    """By frame, from 0, for a copy of that `shape`: scaled, and perhaps cut off at the top."""
    about = configparser.ConfigParser()
    about.read(sequence / "seqinfo.ini")
    scale = shape[1] / about.getint("Sequence", "imWidth")
    height = scale * about.getint("Sequence", "imHeight")
    labels = defaultdict(list)
    for frame, number, x, y, w, h, flag, kind, visible, *_ in np.loadtxt(
        sequence / "gt" / "gt.txt", delimiter=","
    ).tolist():
        whole = Box(x - 1, y - 1, w, h).scaled(scale, scale).moved(0, shape[0] - height)
        box = whole.clipped(shape)
        counts = flag and abs(kind) == 1 and not 0 <= visible < LEAST_VISIBLE
        counts = counts and whole.h >= SMALLEST * height and box.area >= LEAST_INSIDE * whole.area
        if kind in PEOPLE and box.area:
            labels[int(frame) - 1].append(Label(int(number), box, bool(counts)))
    return labels


def is_excused(box: Box, labels: list[Label]) -> bool:
    """Whether a box that matches nobody who counts lies on somebody who does not."""
    return any(not label.counts and label.box.overlap(box) > 0.3 for label in labels)
