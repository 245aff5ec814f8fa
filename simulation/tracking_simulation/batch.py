"""Many runs, on this machine or on a Dask cluster. Runs that are done are not repeated."""

import json
import multiprocessing
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from tracking_simulation import run
from tracking_simulation.job import QUICK, Job
from tracking_simulation.run import FINGERPRINT
from tracking_simulation.scoring.files import REPORT
from tracking_simulation.scoring.judge import Report
from tracking_util.errors import InputError
from tracking_util.results import ResultFolder

Files = dict[str, bytes]
LONGEST_RUN = 3600  # s


def _in_own_process(job: Job, folder: Path) -> None:
    command = [sys.executable, "-m", run.__name__, str(folder)]
    done = subprocess.run(
        command, input=pickle.dumps(job), capture_output=True, timeout=LONGEST_RUN
    )
    if done.returncode:
        last = done.stderr.decode(errors="replace").splitlines()[-1:]
        raise InputError(" ".join(last) or f"status {done.returncode}")


def execute(job: Job, fingerprint: str) -> Files:
    """A worker need share no disk with its client."""
    if fingerprint != job.fingerprint():
        raise InputError("this worker has another version of the project, a plug-in or a model")
    with tempfile.TemporaryDirectory() as name:
        if job.engine == QUICK:
            run.run(job, Path(name), quietly=True)
        else:
            _in_own_process(job, Path(name))
        paths = sorted(Path(name).rglob("*"))
        return {str(path.relative_to(name)): path.read_bytes() for path in paths if path.is_file()}


@contextmanager
def _executor(engine: str, workers: int, scheduler: str) -> Iterator[Any]:
    if scheduler:
        from distributed import Client  # slow to import

        with Client(scheduler, timeout=20) as client:
            yield client.get_executor(pure=False)
        return
    # Ctrl-C reaches the workers too, and should end them without a word.
    quiet = multiprocessing.get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(workers, *quiet) if engine == QUICK else ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _is_done(folder: Path, fingerprint: str) -> bool:
    marks = folder / FINGERPRINT, folder / REPORT
    return all(map(Path.exists, marks)) and marks[0].read_bytes() == fingerprint.encode()


def run_all(runs: list[tuple[Job, ResultFolder]], workers: int, scheduler: str) -> list[Report]:
    """Every job's report, in order. A run that breaks does not keep the others from finishing."""
    marked = [(job, folder, job.fingerprint()) for job, folder in runs]
    due = [(job, folder, mark) for job, folder, mark in marked if not _is_done(folder.path, mark)]
    for _, folder, _ in due:
        folder.check()
    broken = []
    with (
        _executor(runs[0][0].engine, workers, scheduler) as executor,
        tqdm(desc="runs", total=len(runs), initial=len(runs) - len(due), unit="run") as progress,
    ):
        futures: dict[Future[Files], ResultFolder] = {
            executor.submit(execute, job, mark): folder for job, folder, mark in due
        }
        for future in as_completed(futures):
            folder = futures.pop(future)
            if error := future.exception():
                broken.append(f"{folder.path.name}: {error}")
            else:
                _save(future.result(), folder)
            progress.update()
    if broken:
        raise InputError(f"{len(broken)} runs did not complete; run again to resume. {broken[0]}")
    return [json.loads((folder.path / REPORT).read_text()) for _, folder in runs]


def _save(files: Files, folder: ResultFolder) -> None:
    with folder.writing() as scratch:
        for name, content in files.items():
            (scratch / name).parent.mkdir(0o700, exist_ok=True)  # a recording is private
            (scratch / name).write_bytes(content)
