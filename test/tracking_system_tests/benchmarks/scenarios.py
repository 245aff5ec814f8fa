"""Every Gazebo scenario, over several seeds and beside two simpler followers."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any
from zlib import crc32

import numpy as np
from tqdm import tqdm

from tracking_simulation import command
from tracking_system_tests.benchmarks.bench import Bench, table

FIRST_SEED = 1001
Report = dict[str, Any]


def _runs(bench: Bench, system: str, seeds: range) -> dict[str, list[Report]]:
    def run(case: tuple[int, str]) -> Report:
        seed, name = case
        folder = bench.place(
            system, name, seed, bench.width, crc32(command.shipped()[name].read_bytes())
        )
        if not (folder / "report.json").exists():
            options = [
                "--seed",
                seed,
                "--system",
                system,
                "--width",
                bench.width,
                "--output",
                folder,
            ]
            words = [sys.executable, "-m", command.__name__, name, *map(str, options)]
            if (done := subprocess.run(words, capture_output=True, text=True)).returncode:
                raise OSError(f"{name}, seed {seed}, did not complete: {done.stderr[-300:]}")
        return json.loads((folder / "report.json").read_text())

    names = [name for name in command.shipped() if name != "demo"]
    cases = list(product(seeds, names))
    with ThreadPoolExecutor(bench.jobs) as pool:
        reports = list(tqdm(pool.map(run, cases), system, len(cases), leave=False))
    found = {name: [r for r in reports if r["scenario"] == name] for name in names}
    return found | {"all": reports}


def _tally(reports: list[Report]) -> list[object]:
    accidents = sum(bool(r["collisions"] or r["fell"]) for r in reports)
    return [f"{sum(r['success'] for r in reports)}/{len(reports)}", accidents]


def report(bench: Bench) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + bench.seeds)
    rows, runs = [], _runs(bench, "ours", seeds)
    for name, reports in runs.items():
        means = (
            np.mean([r[key] for r in reports]) for key in ("distance_error_m", "in_view_share")
        )
        least = min(r["min_clearance_m"] for r in reports)
        rows.append([name, *_tally(reports), *(f"{value:.2f}" for value in (*means, least))])
    columns = [
        "succeeded",
        "touched or fell",
        "distance error [m]",
        "in view",
        "least clearance [m]",
    ]
    table(f"Seeds {seeds[0]} to {seeds[-1]}", ["", *columns], rows)
    for failed in (r for r in runs["all"] if not r["success"]):
        print(f"{failed['scenario']}, seed {failed['seed']}: {'; '.join(failed['failures'])}")


def report_baselines(bench: Bench) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + min(bench.seeds, 2))
    systems = {name: _runs(bench, name, seeds) for name in ("ours", "paper", "centroid")}
    rows = [
        [name, *("{} ({})".format(*_tally(runs[name])) for runs in systems.values())]
        for name in systems["ours"]
    ]
    table("Succeeded (runs that touched something or fell)", ["", *systems], rows)
