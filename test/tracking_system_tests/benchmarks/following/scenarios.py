"""Following in Gazebo: the shipped scenarios, and generated buildings beside other followers."""

import csv
import math
import subprocess
import sys
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from tracking_simulation import command
from tracking_simulation.scoring.activity import Activity
from tracking_simulation.scoring.files import TRACE
from tracking_simulation.worlds import sources
from tracking_simulation.worlds.generator.layouts import FAMILIES
from tracking_system_tests.benchmarks.bench import Bench, table

FIRST_SEED = 1441
RANGES = 0, 0.8, 1.2, 2, 3, 4, 6  # m


def _run(bench: Bench, names: Iterable[str], system: str) -> Path:
    seeds = f"{FIRST_SEED}-{FIRST_SEED + bench.seeds - 1}"
    print(f"\n{system}, seeds {seeds}\n", flush=True)
    output = bench.output / f"{system}-{bench.width}"
    options = ["--seeds", seeds, "--system", system, "--width", bench.width, "--jobs", bench.jobs]
    words = [sys.executable, "-m", command.__name__, *names, *options, "--output", output]
    done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, text=True)
    print(*(line for line in done.stdout.splitlines() if line.startswith("|")), sep="\n")
    if done.returncode:
        raise OSError(f"not all runs of {system} completed")
    return output


def acceptance(runs: Iterable[Path]) -> None:
    """Of the frames that show the target plainly, the share in which they are reported."""
    frames = []
    for run in runs:
        with (run / TRACE).open() as file:
            for row in csv.DictReader(file):
                is_accepted = bool(row["range"]) and row["activity"] != Activity.WRONG_TARGET
                if is_accepted or row["activity"] == Activity.TARGET_REFUSED:
                    ends = ([float(row[f"{who}_{a}"]) for a in "xy"] for who in ("robot", "target"))
                    frames.append((math.dist(*ends), is_accepted))
    bands = {f"{a} to {b} m": [ok for m, ok in frames if a <= m < b] for a, b in pairwise(RANGES)}
    shares = [f"{sum(band) / max(len(band), 1):.1%}" for band in bands.values()]
    table("The target is reported", list(bands), [shares])


def report(bench: Bench) -> None:
    _run(bench, (name for name in sources.shipped() if name != "demo"), "ours")


def report_buildings(bench: Bench) -> None:
    output = _run(bench, FAMILIES, "ours")
    seeds = range(FIRST_SEED, FIRST_SEED + bench.seeds)
    acceptance(output / f"{family}-{seed}" for family in FAMILIES for seed in seeds)


def report_baselines(bench: Bench) -> None:
    for system in ("paper", "centroid", "lidar"):
        _run(bench, FAMILIES, system)
