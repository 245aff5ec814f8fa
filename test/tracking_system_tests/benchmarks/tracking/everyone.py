"""Our tracks of everyone beside ByteTrack's, as TrackEval's HOTA and IDF1 score them."""

from pathlib import Path

import numpy as np

from tracking_system_tests.benchmarks.bench import Bench, table
from tracking_system_tests.benchmarks.tracking.crowd_labels import (
    GROUPS,
    Label,
    is_excused,
    labelled_videos,
    read_labels,
)
from tracking_system_tests.benchmarks.tracking.peers import (
    YOLOX,
    Frames,
    add_peer_packages,
    byte_track,
    yolox_detections,
)
from tracking_util.boxes import Box
from turtlebot_tracking.io.footage import Video
from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings
from turtlebot_tracking.tracking.settings import PeopleSettings


def hota_and_idf1(truth: list[list[Label]], tracked: Frames) -> list[float]:
    add_peer_packages()
    from trackeval.metrics import HOTA, Identity

    people: dict[int, int] = {}  # TrackEval wants ids that count from 0
    tracks: dict[int, int] = {}
    gt_ids, tracker_ids, overlaps = [], [], []
    for labels, boxes in zip(truth, tracked, strict=True):
        wanted = [label for label in labels if label.counts]
        kept = {
            number: box
            for number, box in boxes.items()
            if any(label.box.overlap(box) >= 0.5 for label in wanted) or not is_excused(box, labels)
        }
        gt_ids.append(np.array([people.setdefault(label.id, len(people)) for label in wanted], int))
        tracker_ids.append(
            np.array([tracks.setdefault(number, len(tracks)) for number in kept], int)
        )
        pairs = [label.box.overlap(box) for label in wanted for box in kept.values()]
        overlaps.append(np.reshape(pairs, (len(wanted), len(kept))))
    sequence = {
        "gt_ids": gt_ids,
        "tracker_ids": tracker_ids,
        "similarity_scores": overlaps,
        "num_gt_ids": len(people),
        "num_tracker_ids": len(tracks),
        "num_gt_dets": sum(map(len, gt_ids)),
        "num_tracker_dets": sum(map(len, tracker_ids)),
    }
    identity = Identity({"PRINT_CONFIG": False}).eval_sequence(sequence)
    return [float(HOTA().eval_sequence(sequence)["HOTA"].mean()), float(identity["IDF1"])]


def our_tracks(path: Path) -> list[tuple[int, list[list[float]]]]:
    """For each frame on which the detector runs: its number, and each id with its box."""
    pipeline = Pipeline(TrackingSettings(people=PeopleSettings(most_detections=30)))
    frames = []
    for index, frame in enumerate(Video(path).frames(0)):
        pipeline.update(frame, everyone=True)
        if pipeline.everyone.searched is frame:
            frames.append((index, [[p.id, *p.box] for p in pipeline.people if not p.unseen]))
    return frames


def report(bench: Bench) -> None:
    yolox, rows = bench.peer(YOLOX), []
    for group in GROUPS:
        for path, sequence in labelled_videos(bench, group):
            video, ours = Video(path), bench.once(our_tracks, path)
            labels = read_labels(sequence, next(video.frames(0)).image.shape)
            runs = [[{row[0]: Box(*row[1:]) for row in found} for _, found in ours]]
            if yolox:  # it sees every frame, and is scored on the same ones as we are
                theirs = list(byte_track(bench.once(yolox_detections, path, yolox)[0], video.rate))
                runs.append([theirs[index] for index, _ in ours])
            truth = [labels[index] for index, _ in ours]
            cells = ("{:.3f} / {:.3f}".format(*hota_and_idf1(truth, run)) for run in runs)
            rows.append([group, path.stem, *cells])
    table("HOTA / IDF1", ["", "", "ours", *["ByteTrack"] * bool(yolox)], rows)
