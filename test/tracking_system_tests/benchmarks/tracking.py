"""Our trackers beside NanoTrack, CSRT and KCF."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tracking_models.boxes import Box
from tracking_system_tests.benchmarks import peer_tracker
from tracking_system_tests.benchmarks.bench import Bench, table, with_opencv_4

OURS = {
    "default": "",
    "compact alone": "--short-term",
    "classic alone": "--short-term --tracker classic",
}
PEERS = ("NanoTrack", "CSRT", "KCF")


def _box(row: dict[str, str]) -> Box:
    return Box(*(float(row[key] or 0) for key in "xywh"))


def score(labels: Path, tracker: str, peers: Path | None = None) -> list[float]:
    """AUC, share on the wrong thing, and ms. `tracker` is a peer, or options for `track`."""
    with labels.open() as file:
        first, *truth = csv.DictReader(file)
    video, start, end = (
        labels.with_suffix("").with_suffix(".mp4"),
        first["frame"],
        truth[-1]["frame"],
    )
    words: list[object] = [peer_tracker.__file__, tracker, peers, video, _box(first), start, end]
    if tracker not in PEERS:
        words = [
            "-m",
            "turtlebot_tracking",
            video,
            "--box",
            _box(first),
            "--start",
            start,
            "--end",
            end,
        ]
        words += tracker.split()
    done = subprocess.run(
        [sys.executable, *map(str, words)],
        env=with_opencv_4() if tracker in PEERS else None,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise OSError(f"tracking {video} failed: {done.stderr[-300:]}")
    run = {row["frame"]: row for row in csv.DictReader(done.stdout.splitlines())}
    boxes = [_box(run[row["frame"]]) for row in truth]
    overlaps = np.array([box.overlap(_box(row)) for box, row in zip(boxes, truth, strict=True)])
    seen = np.array([row["visibility"] for row in truth])
    wrong = (overlaps < 0.1) & [box.area > 0 for box in boxes]
    return [
        float((overlaps[seen == "visible", None] > np.linspace(0, 1, 21)).mean()),
        float(wrong[seen != "leaving"].mean()),
        float(np.mean([float(row["ms"]) for row in run.values()])),
    ]


def report(bench: Bench) -> None:
    groups = {p.name: sorted(p.glob("*.csv")) for p in sorted(bench.folder("tracking").glob("*/"))}
    trackers = OURS | {name: name for name in PEERS}
    if not bench.peer("nanotrack_head_sim.onnx"):
        del trackers["NanoTrack"]
    # Every tracker in turn on each target, so that a change in the machine's load hits all alike.
    scores = {
        (name, labels): bench.once(score, labels, tracker, bench.peers)
        for labels in tqdm([path for paths in groups.values() for path in paths], leave=False)
        for name, tracker in trackers.items()
    }
    rows = []
    for name in trackers:
        means = np.array(
            [np.mean([scores[name, p] for p in paths], 0) for paths in groups.values()]
        )
        cells = [f"{auc:.3f} ({wrong:.3f})" for auc, wrong, _ in means]
        rows.append([name, *cells, " / ".join(f"{ms:.1f}" for ms in means[:, 2])])
    table("AUC (share of frames on the wrong thing)", ["", *groups, "ms a frame"], rows)
