"""Score a tracker on OTB-style or VOT-style sequences: success, precision, accuracy, robustness."""

import argparse
import json
import sys
from pathlib import Path

import cv2
from tqdm import tqdm

from tracking_training.datasets.discovery import find_tracks
from tracking_training.evaluation import protocols, summary
from tracking_util.commands import exit_status
from tracking_util.errors import InputError
from tracking_util.files import replacing
from turtlebot_tracking.commands.tracker_options import TrackerChoice, add_tracker_options


def evaluate(words: list[str]) -> None:
    parser = argparse.ArgumentParser("./run evaluate", description=__doc__)
    parser.add_argument("data", type=Path, help="one sequence, or a folder of them")
    parser.add_argument("--output", type=Path, default=Path("output/evaluation"), metavar="DIR")
    add_tracker_options(parser)
    args = parser.parse_args(words)
    tracks = [t for t in find_tracks(args.data) if sum(s.box.area > 0 for s in t.sightings) > 1]
    if not tracks:
        raise InputError(f"{args.data} has no object that is labelled in two frames or more")
    start, curves, runs, rows = TrackerChoice(args).start, [], [], []
    args.output.mkdir(parents=True, exist_ok=True)
    for track in tqdm(tracks, unit="sequence", leave=False, delay=0.5):
        curves.append(protocols.one_pass(start, track.sightings))
        runs.append(protocols.supervised(start, track.sightings))
        rows.append({"name": track.name, **summary.figures(curves[-1:], runs[-1:])})
    overall = summary.figures(curves, runs)
    with replacing(args.output / "scores.json") as partial:
        partial.write_text(json.dumps({**overall, "sequences": rows}, indent=2) + "\n")
    with replacing(args.output / "plots.png") as partial:
        summary.plot(summary.mean_curves(curves), partial)
    for name, *values in [
        ["name", *overall],
        *(row.values() for row in rows),
        ["all", *overall.values()],
    ]:
        print(f"{name:24}" + "".join(f"{'-' if value is None else value:>16}" for value in values))
    print(f"wrote scores.json and plots.png in {args.output}")


def main() -> None:
    cv2.setNumThreads(1)
    sys.exit(exit_status(lambda: evaluate(sys.argv[1:])))


if __name__ == "__main__":
    main()
