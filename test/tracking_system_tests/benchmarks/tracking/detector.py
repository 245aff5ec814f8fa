"""Our person detector beside YOLOX-nano: whole people, legs, and a turning camera's smear."""

import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np

from tracking_models.detection.base import Detection, Detector
from tracking_models.detection.fast import FastDetector
from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.benchmarks.tracking.crowd_labels import (
    GROUPS,
    Label,
    is_excused,
    labelled_videos,
    read_labels,
)
from tracking_system_tests.benchmarks.tracking.peers import YOLOX, Yolox
from turtlebot_tracking.io.footage import Video

LEAST = 0.03  # score
FRAMES_A_SECOND = 5


def _outcomes(found: list[Detection], labels: list[Label]) -> list[tuple[float, bool]]:
    """Each detection's score, and whether it found somebody new."""
    wanted, outcomes = [label.box for label in labels if label.counts], []
    for box, score, _ in found:
        match = max(wanted, key=box.overlap, default=None)
        if match and match.overlap(box) >= 0.5:
            wanted.remove(match)
            outcomes.append((score, True))
        elif not is_excused(box, labels):
            outcomes.append((score, False))
    return outcomes


def average_precision(outcomes: list[tuple[float, bool]], wanted: int) -> float:
    hits = np.array([hit for _, hit in sorted(outcomes, reverse=True)], bool)
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1][hits].sum() / wanted)


def side_by_side(path: Path, sequence: Path, yolox: Path | None) -> dict[str, list[float]]:
    """AP50 and ms. The detectors take turns, so that the machine's load hits them alike."""
    detectors: dict[str, Detector] = {"ours": FastDetector(least=LEAST)}
    detectors |= {"YOLOX-nano": Yolox(yolox, LEAST)} if yolox else {}
    outcomes: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    video, times, wanted = Video(path), defaultdict(list), 0
    step, labels = round(video.rate / FRAMES_A_SECOND), None
    for index, frame in islice(enumerate(video.frames(0)), 0, None, step):
        labels = labels or read_labels(sequence, frame.image.shape)
        wanted += sum(label.counts for label in labels[index])
        for name, detector in detectors.items():
            began = time.process_time()
            found = detector.detect(frame.image)
            times[name].append(1000 * (time.process_time() - began))
            outcomes[name] += _outcomes(found, labels[index])
    return {n: [average_precision(outcomes[n], wanted), float(np.median(times[n]))] for n in times}


def report(bench: Bench) -> None:
    yolox, rows = bench.peer(YOLOX), []
    for group in GROUPS:
        for video, sequence in labelled_videos(bench, group):
            results = bench.once(side_by_side, video, sequence, yolox)
            rows.append(
                [group, video.stem, *(f"{ap:.3f} ({ms:.1f})" for ap, ms in results.values())]
            )
    table("AP50 (ms)", ["", "", *results], rows)
