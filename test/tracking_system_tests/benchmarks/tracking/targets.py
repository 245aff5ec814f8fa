"""One labelled target in a video, and the score of a run on it."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracking_util.boxes import Box


def box_of(row: dict[str, str]) -> Box | None:
    return Box(*(float(row[key]) for key in "xywh")) if row["x"] else None


class Target(NamedTuple):
    video: Path
    frames: list[int]
    boxes: list[Box]
    visibility: list[str]

    @classmethod
    def read(cls, labels: Path) -> "Target":
        with labels.open() as file:
            rows = list(csv.DictReader(file))
        return cls(
            labels.with_suffix("").with_suffix(".mp4"),
            [int(row["frame"]) for row in rows],
            [box_of(row) or Box(0, 0, 0, 0) for row in rows],
            [row["visibility"] for row in rows],
        )

    def score(self, run: Mapping[int, Box | None]) -> tuple[float, float]:
        """AUC, and the share of frames on the wrong thing, over the later frames that `run` has."""
        rows = [
            (box.overlap(true) if (box := run[frame]) else 0.0, box is not None, seen)
            for frame, true, seen in list(zip(*self[1:], strict=True))[1:]
            if frame in run
        ]
        overlaps, reported, seen = map(np.array, zip(*rows, strict=True))
        return (
            float((overlaps[seen == "visible", None] > np.linspace(0, 1, 21)).mean()),
            float((reported & (overlaps < 0.1))[seen != "leaving"].mean()),
        )
