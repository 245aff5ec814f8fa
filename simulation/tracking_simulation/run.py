"""One run in this process, from a job to its video, plot, trace and report."""

import dataclasses
import json
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import cv2
import numpy as np
import rclpy
from rclpy.signals import SignalHandlerOptions
from tqdm import tqdm

from tracking_bringup.isolation import isolate
from tracking_bringup.parameter_values import Values
from tracking_bringup.recording.recorder import recording
from tracking_simulation import judge, plots, systems
from tracking_simulation.episode import Episode
from tracking_simulation.scenario import DISTANCE, Scenario, scenario_of
from tracking_simulation.trace import write_trace
from tracking_simulation.turtlebot import FRAME_PERIOD
from tracking_util.commands import exit_status
from tracking_util.files import replacing
from tracking_util.video import writing_video

VIDEO, PLOT, TRACE, REPORT = "video.mp4", "paths.png", "trace.csv", "report.json"
GENERATED, BAG = "scenario.yaml", "recording"


@dataclass(frozen=True)
class Job:
    """All that decides a run's result, so that any machine can run it."""

    name: str
    seed: int
    document: dict[str, Any]
    generated: str  # the scenario file's text, if it was generated
    system: str
    width: int
    parameters: Values
    record: bool = False

    @property
    def scenario(self) -> Scenario:
        scenario = scenario_of(self.document, self.name, self.seed)
        has_lidar = scenario.has_lidar or self.parameters["guard"].get("scan.enabled", False)
        distance = scenario.goal_distance or self.parameters["follower"].get("distance", DISTANCE)
        return dataclasses.replace(scenario, has_lidar=has_lidar, distance=distance)


def start_ros() -> None:
    isolate()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    cv2.setNumThreads(1)


def run(job: Job, output: Path) -> dict[str, Any]:
    """The report is written last, so a folder that has one is complete."""
    scenario, moments = job.scenario, []
    top = plots.TopView(scenario)
    start_ros()
    with (
        tempfile.TemporaryDirectory() as folder,
        writing_video(output / VIDEO, 1 / FRAME_PERIOD, fast=True) as write,
        ExitStack() as recorders,
    ):
        nodes = systems.nodes(job.system, job.parameters)
        if job.record:
            nodes.append(recorders.enter_context(recording(output / BAG, job.parameters)))
        episode = Episode(scenario, nodes, Path(folder), job.width)
        frames = scenario.duration and round(scenario.duration / FRAME_PERIOD)
        for moment, view in tqdm(episode.moments(), job.name, frames, unit="frame", mininterval=1):
            moments.append(moment)
            write(np.hstack([cv2.resize(view, plots.PANEL), top.draw(moment, episode.obstacles())]))
    scores = {"system": job.system, **judge.report(scenario, moments, episode.result)}
    plots.plot(scenario, moments, output / PLOT)
    write_trace(moments, output / TRACE)
    texts = {GENERATED: job.generated, REPORT: json.dumps(scores, indent=2) + "\n"}
    for name, text in texts.items():
        if text:
            with replacing(output / name) as partial:
                partial.write_text(text)
    return scores


def leave(command: Callable[[], int | None]) -> NoReturn:
    status = exit_status(command)
    rclpy.try_shutdown()
    sys.stdout.flush()
    os._exit(status)  # Gazebo's threads do not survive the interpreter's shutdown


def _work() -> None:
    """For a batch: the job comes as JSON on standard input."""
    run(Job(**json.load(sys.stdin)), Path(sys.argv[1]))


if __name__ == "__main__":
    leave(_work)
