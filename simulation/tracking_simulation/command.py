"""Run a scenario in Gazebo, and write its video, plot, trace and report."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import rclpy
from ament_index_python import get_package_share_path
from rclpy.signals import SignalHandlerOptions
from tqdm import tqdm

from tracking_bringup.isolation import isolate
from tracking_simulation import judge, recording, systems
from tracking_simulation.episode import Episode
from tracking_simulation.live import run_live
from tracking_simulation.scenario import load
from tracking_simulation.turtlebot import FRAME_PERIOD
from tracking_util.commands import at_least, exit_status
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.video import writing_video

OUTPUTS = ("video.mp4", "paths.png", "trace.csv", "report.json")


def shipped() -> dict[str, Path]:
    worlds = get_package_share_path("tracking_simulation") / "worlds"
    return {path.stem: path for path in sorted(worlds.glob("*.yaml"))}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run scenario", description=__doc__)
    parser.add_argument("name", help=f"a YAML file of your own, or one of: {', '.join(shipped())}")
    parser.add_argument("--seed", type=at_least(0), default=0, help="0 keeps the file's own layout")
    parser.add_argument("--system", choices=list(systems.available()), default="ours")
    parser.add_argument("--width", type=int, choices=[320, 640], default=640, help="of the camera")
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: output/NAME")
    parser.add_argument("--live", action="store_true", help="drive it from the operator's page")
    return parser.parse_args()


def _run(args: argparse.Namespace) -> None:
    path = shipped().get(args.name, Path(args.name))
    if not path.is_file():
        raise InputError(f"{args.name} is neither a file nor one of {', '.join(shipped())}")
    scenario = load(path, args.seed)
    output = args.output or Path("output", scenario.name)
    video, paths, trace, report = (output / name for name in OUTPUTS)
    isolate()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    cv2.setNumThreads(1)
    if args.live:
        with tempfile.TemporaryDirectory() as folder:
            return run_live(scenario, systems.available()[args.system](), Path(folder), args.width)
    moments, top = [], recording.TopView(scenario)
    with tempfile.TemporaryDirectory() as folder, writing_video(video, 1 / FRAME_PERIOD) as write:
        episode = Episode(scenario, systems.available()[args.system](), Path(folder), args.width)
        frames = scenario.duration and round(scenario.duration / FRAME_PERIOD)
        for moment, view in tqdm(
            episode.moments(), scenario.name, frames, unit="frame", mininterval=1
        ):
            moments.append(moment)
            write(
                np.hstack(
                    [cv2.resize(view, recording.PANEL), top.draw(moment, episode.obstacles())]
                )
            )
    scores = {"system": args.system, **judge.report(scenario, moments, episode.result)}
    recording.plot(scenario, moments, paths)
    recording.write_trace(moments, trace)
    with replacing(report) as partial:
        partial.write_text(json.dumps(scores, indent=2) + "\n")
    verdict = "succeeded" if scores["success"] else f"failed ({'; '.join(scores['failures'])})"
    print(
        f"{scenario.name} {verdict}: {scores['collisions']} collisions, "
        f"mean distance error {scores['distance_error_m']:.2f} m"
    )
    for written in (video, paths, trace, report):
        print(f"  {written.resolve()}")
    return None


def main() -> None:
    status = exit_status(lambda: _run(_arguments()))
    rclpy.try_shutdown()
    sys.stdout.flush()
    os._exit(status)  # Gazebo's threads do not survive the interpreter's shutdown


if __name__ == "__main__":
    main()
