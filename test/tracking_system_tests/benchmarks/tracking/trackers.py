"""Our trackers beside ByteTrack, NanoTrack, CSRT and KCF."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tracking_system_tests.benchmarks.bench import Bench, table, with_opencv_4
from tracking_system_tests.benchmarks.tracking import peer_tracker
from tracking_system_tests.benchmarks.tracking.peers import (
    YOLOX,
    byte_track,
    follow_id,
    yolox_detections,
)
from tracking_system_tests.benchmarks.tracking.targets import Target, box_of
from turtlebot_tracking.io.footage import Video

OURS = {
    "default": "",
    "compact alone": "--short-term",
    "classic alone": "--short-term --tracker classic",
}
PEERS = ("NanoTrack", "CSRT", "KCF")
NAMES = (*OURS, *PEERS, "ByteTrack")


def score(labels: Path, tracker: str, peers: Path | None = None) -> list[float]:
    """AUC, share on the wrong thing, and ms. `tracker` is a peer, or options for `track`."""
    target = Target.read(labels)
    video, first, start, end = target.video, target.boxes[0], target.frames[0], target.frames[-1]
    words: list[object] = [peer_tracker.__file__, tracker, peers, video, first, start, end]
    if tracker not in PEERS:
        words = ["-m", "turtlebot_tracking", video, "--box", first, "--start", start, "--end", end]
        words += tracker.split()
    done = subprocess.run(
        [sys.executable, *map(str, words)],
        env=with_opencv_4() if tracker in PEERS else None,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise OSError(f"tracking {video} failed: {done.stderr[-300:]}")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    run = {int(row["frame"]): box_of(row) for row in rows}
    return [*target.score(run), float(np.mean([float(row["ms"]) for row in rows]))]


def score_byte_track(bench: Bench, labels: Path, yolox: Path) -> list[float]:
    """The time is the detector's alone, which is most of it."""
    target = Target.read(labels)
    detections, ms = bench.once(yolox_detections, target.video, yolox)
    frames = byte_track(
        detections[target.frames[0] : target.frames[-1] + 1], Video(target.video).rate
    )
    boxes = follow_id(list(frames), target.boxes[0])
    return [*target.score(dict(zip(target.frames, boxes, strict=True))), ms]


def report(bench: Bench) -> None:
    groups = {p.name: sorted(p.glob("*.csv")) for p in sorted(bench.folder("tracking").glob("*/"))}
    trackers = OURS | {name: name for name in PEERS}
    if not bench.peer("nanotrack_head_sim.onnx"):
        del trackers["NanoTrack"]
    trackers = {name: trackers[name] for name in trackers if name in (bench.trackers or trackers)}
    # Every tracker in turn on each target, so that a change in the machine's load hits all alike.
    scores = {
        (name, labels): bench.once(score, labels, tracker, bench.peers)
        for labels in tqdm([path for paths in groups.values() for path in paths], leave=False)
        for name, tracker in trackers.items()
    }
    if "ByteTrack" in (bench.trackers or ["ByteTrack"]) and (yolox := bench.peer(YOLOX)):
        trackers["ByteTrack"] = ""
        for labels in (path for paths in groups.values() for path in paths):
            scores["ByteTrack", labels] = score_byte_track(bench, labels, yolox)
    rows = []
    for name in trackers:
        means = np.array(
            [np.mean([scores[name, p] for p in paths], 0) for paths in groups.values()]
        )
        cells = [f"{auc:.3f} ({wrong:.3f})" for auc, wrong, _ in means]
        rows.append([name, *cells, " / ".join(f"{ms:.1f}" for ms in means[:, 2])])
    table("AUC (share of frames on the wrong thing)", ["", *groups, "ms a frame"], rows)
