"""Batches of scenarios, on this machine and on a Dask cluster."""

import os
import subprocess
import sys

import psutil
import pytest

from tracking_system_tests.harness import until

pytestmark = pytest.mark.skipif(
    "TRACKING_GAZEBO_PREFIX" not in os.environ, reason="needs the Gazebo that ./run test installs"
)
BRIEF = "room: [[-2, -3], [6, 3]]\nduration: 2\ntarget: {path: [[2, 0], [4, 0]]}\n"


def test_a_cluster_that_loses_a_worker_gives_the_same_results_and_a_rerun_resumes(tmp_path):
    from distributed import LocalCluster

    (tmp_path / "brief.yaml").write_text(BRIEF)

    def command(output, *options):
        words = [tmp_path / "brief.yaml", "--seeds", "1-2", "--width", 320, *options]
        module = sys.executable, "-m", "tracking_simulation.command"
        return [*module, *map(str, words), "--output", tmp_path / output]

    subprocess.run(command("here", "--jobs", 2), check=True, timeout=600)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        client = subprocess.Popen(command("there", "--scheduler", cluster.scheduler_address))
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        victim = until(lambda: next((w for w in workers if w.children()), None), "a run", 120)
        for process in [victim, *victim.children()]:
            process.kill()
        assert client.wait(600) == 0
    for name in ("runs.csv", "brief-1/trace.csv", "brief-2/trace.csv"):
        assert (tmp_path / "here" / name).read_text() == (tmp_path / "there" / name).read_text()

    video = tmp_path / "there" / "brief-1" / "video.mp4"
    written = video.stat().st_mtime_ns
    subprocess.run(command("there"), check=True, timeout=600)
    assert video.stat().st_mtime_ns == written
    assert 'href="brief-1/video.mp4"' in (tmp_path / "there" / "index.html").read_text()
