"""Following in Gazebo: the shipped scenarios, and generated buildings beside other followers."""

import subprocess
import sys
from collections.abc import Iterable

from tracking_simulation import command
from tracking_simulation.worlds import sources
from tracking_simulation.worlds.generator.layouts import FAMILIES
from tracking_system_tests.benchmarks.bench import Bench

FIRST_SEED = 1341


def _run(bench: Bench, names: Iterable[str], system: str) -> None:
    seeds = f"{FIRST_SEED}-{FIRST_SEED + bench.seeds - 1}"
    print(f"\n{system}, seeds {seeds}\n", flush=True)
    output = bench.output / f"{system}-{bench.width}"
    options = ["--seeds", seeds, "--system", system, "--width", bench.width, "--jobs", bench.jobs]
    words = [sys.executable, "-m", command.__name__, *names, *options, "--output", output]
    done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, text=True)
    print(*(line for line in done.stdout.splitlines() if line.startswith("|")), sep="\n")
    if done.returncode:
        raise OSError(f"not all runs of {system} completed")


def report(bench: Bench) -> None:
    _run(bench, (name for name in sources.shipped() if name != "demo"), "ours")


def report_buildings(bench: Bench) -> None:
    _run(bench, FAMILIES, "ours")


def report_baselines(bench: Bench) -> None:
    for system in ("paper", "centroid", "lidar"):
        _run(bench, FAMILIES, system)
