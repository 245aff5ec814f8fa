"""Many runs, on this machine or on a Dask cluster. Runs that are done are not repeated."""

import dataclasses
import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from tracking_simulation import run
from tracking_simulation.run import REPORT, Job
from tracking_util.digest import code_digest
from tracking_util.errors import InputError
from tracking_util.files import replacing

Files = dict[str, bytes]
FINGERPRINT = "fingerprint"
PACKAGES = ("tracking_models", "tracking_simulation", "tracking_util", "turtlebot_tracking")
LONGEST_RUN = 3600  # s


def folder_of(job: Job) -> str:
    return f"{job.name}-{job.seed}"


def _fingerprint(job: Job) -> bytes:
    text = json.dumps([dataclasses.asdict(job), code_digest(*PACKAGES)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest().encode()


def execute(job: Job, fingerprint: bytes) -> Files:
    """In a process of its own, as Gazebo needs. A worker need share no disk with its client."""
    if fingerprint != _fingerprint(job):
        raise InputError("this worker has another version of the project")
    with tempfile.TemporaryDirectory() as name:
        command, text = [sys.executable, "-m", run.__name__, name], json.dumps(vars(job))
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=LONGEST_RUN
        )
        if done.returncode:
            raise InputError(" ".join(done.stderr.splitlines()[-1:]) or f"status {done.returncode}")
        paths = sorted(Path(name).rglob("*"))
        files = {str(path.relative_to(name)): path.read_bytes() for path in paths if path.is_file()}
    return {**files, FINGERPRINT: fingerprint}


@contextmanager
def _executor(jobs: int, scheduler: str) -> Iterator[Any]:
    if scheduler:
        from distributed import Client  # slow to import

        with Client(scheduler, timeout=20) as client:
            yield client.get_executor(pure=False)
    else:
        pool = ThreadPoolExecutor(jobs)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def _is_done(job: Job, folder: Path) -> bool:
    marks = folder / FINGERPRINT, folder / REPORT
    return all(map(Path.exists, marks)) and marks[0].read_bytes() == _fingerprint(job)


def run_all(jobs: list[Job], output: Path, workers: int, scheduler: str) -> list[dict[str, Any]]:
    """Every job's report, in order. A run that breaks does not keep the others from finishing."""
    due = [job for job in jobs if not _is_done(job, output / folder_of(job))]
    broken = []
    with (
        _executor(workers, scheduler) as executor,
        tqdm(desc="runs", total=len(jobs), initial=len(jobs) - len(due), unit="run") as progress,
    ):
        futures: dict[Future[Files], str] = {
            executor.submit(execute, job, _fingerprint(job)): folder_of(job) for job in due
        }
        for future in as_completed(futures):
            name = futures.pop(future)
            if error := future.exception():
                broken.append(f"{name}: {error}")
            else:
                _save(future.result(), output / name)
            progress.update()
    if broken:
        raise InputError(f"{len(broken)} runs did not complete; run again to resume. {broken[0]}")
    return [json.loads((output / folder_of(job) / REPORT).read_text()) for job in jobs]


def _save(files: Files, folder: Path) -> None:
    (folder / FINGERPRINT).unlink(missing_ok=True)
    for name, content in files.items():
        with replacing(folder / name) as partial:
            partial.write_bytes(content)
