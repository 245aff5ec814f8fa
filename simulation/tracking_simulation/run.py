"""One run in this process, from a job to its video, plot, trace and report."""

import json
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import NoReturn

import cv2
from tqdm import tqdm

from tracking_simulation.engines.episode import Episode
from tracking_simulation.engines.quick.session import quick_episode
from tracking_simulation.job import QUICK, Job
from tracking_simulation.scoring import plots
from tracking_simulation.scoring.files import BAG, GENERATED, PLOT, REPORT, TRACE, VIDEO
from tracking_simulation.scoring.judge import Report, judge
from tracking_simulation.scoring.trace import write_trace
from tracking_simulation.scoring.video import filming
from tracking_simulation.timing import FRAME_PERIOD
from tracking_simulation.worlds.sources import text_of
from tracking_util.commands import exit_status
from tracking_util.results import ResultFolder, beside_report

FINGERPRINT = "fingerprint"


def outputs(job: Job) -> list[str]:
    """The report is last, so a folder that has one is complete."""
    extras = [GENERATED] * job.source.is_generated + [BAG] * job.record
    return [*[VIDEO] * job.video, PLOT, TRACE, *extras, REPORT]


def result_folder(job: Job, path: Path, *, overwrite: bool, inputs: Iterable[Path]) -> ResultFolder:
    def is_ours(file: Path) -> bool:
        if file.parent != path / BAG:
            return beside_report(REPORT, "system", "failures")(file)
        from tracking_bringup.recording.bag_writer import is_our_recording  # it needs ROS

        return is_our_recording(file)

    return ResultFolder(path, (*outputs(job), FINGERPRINT), overwrite, is_ours, tuple(inputs))


def _episode(job: Job, folder: Path) -> AbstractContextManager[Episode]:
    if job.engine == QUICK:
        return nullcontext(quick_episode(job))
    from tracking_simulation.engines.gazebo.session import session  # only this needs ROS

    return session(job, job.scenario, folder / BAG if job.record else None)


def run(job: Job, folder: Path, *, quietly: bool = False) -> Report:
    """`folder` is empty."""
    scenario, moments, fingerprint = job.scenario, [], job.fingerprint()
    frames = scenario.duration and round(scenario.duration / FRAME_PERIOD)
    cv2.setNumThreads(1)
    with ExitStack() as stack:
        episode = stack.enter_context(_episode(job, folder))
        film = job.video and stack.enter_context(filming(scenario, folder / VIDEO, job.truth))
        steps = episode.moments()
        for moment in tqdm(
            steps, scenario.name, frames, unit="frame", mininterval=1, disable=quietly
        ):
            moments.append(moment)
            if film:
                film(moment, episode)
    scores, activities = judge(scenario, moments, episode.outputs.result)
    report = {**scores, **job.description()}
    plots.plot(scenario, moments, activities, folder / PLOT)
    write_trace(moments, activities, folder / TRACE)
    if job.source.is_generated:
        (folder / GENERATED).write_text(text_of(job.document), "utf-8")
    (folder / REPORT).write_text(json.dumps(report, indent=2) + "\n")
    (folder / FINGERPRINT).write_text(fingerprint)
    return report


def leave(command: Callable[[], int | None]) -> NoReturn:
    status = exit_status(command)
    sys.stdout.flush()
    os._exit(status)  # Gazebo's threads do not survive the interpreter's shutdown


def _work() -> None:
    """For a batch, which sends the job on standard input."""
    run(pickle.load(sys.stdin.buffer), Path(sys.argv[1]), quietly=True)


if __name__ == "__main__":
    leave(_work)
