"""Folders of runs, paired by scenario and seed, and how they differ from the first."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from tracking_simulation.scoring.activity import Activity
from tracking_simulation.scoring.files import REPORT
from tracking_simulation.scoring.judge import Report
from tracking_util.arrays import Array
from tracking_util.errors import InputError

Key = tuple[str, int]  # scenario and seed
CONFIDENCE = 0.95
SETTINGS = ("system", "controller", "tracker", "engine", "width", "person", "truth", "commit")


class Measure(NamedTuple):
    name: str
    value: Callable[[Report], float]
    is_share: bool = False


def _field(name: str, key: str) -> Measure:
    return Measure(name, lambda report: report[key])


MEASURES = [
    Measure("Succeeded [%]", lambda r: r["success"], True),
    Measure("Drove into something or fell [%]", lambda r: bool(r["drove_into"] or r["fell"]), True),
    Measure("Walked into [%]", lambda r: bool(r["walked_into"]), True),
    Measure("On a stranger for 1 s [%]", lambda r: r["on_stranger_s"] >= 1, True),
    _field("Distance error [m]", "distance_error_m"),
    _field("Least clearance [m]", "min_clearance_m"),
    _field("In personal space [s]", "personal_space_s"),
    _field("Jerk [m/s³]", "jerk_rms"),
    _field("Duration [s]", "duration_s"),
    *(_field(f"{kind.replace('_', ' ').capitalize()} [s]", f"{kind}_s") for kind in Activity),
]


@dataclass(frozen=True)
class Runs:
    folder: Path
    reports: dict[Key, Report]
    places: dict[Key, Path]

    @classmethod
    def read(cls, folder: Path) -> "Runs":
        """A batch's folder, or one run's."""
        runs = cls(folder, {}, {})
        for path in sorted([*folder.glob(REPORT), *folder.glob(f"[!.]*/{REPORT}")]):
            try:
                report = json.loads(path.read_bytes())
                key, _ = (str(report["scenario"]), int(report["seed"])), report["success"]
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{path} is not the report of a scenario") from None
            if key in runs.places:
                raise InputError(f"{path.parent} and {runs.places[key]} are the same run")
            runs.reports[key], runs.places[key] = report, path.parent
        if not runs.reports:
            raise InputError(f"{folder} holds no runs; give the --output of ./run scenario")
        return runs


def shared_keys(batches: list[Runs]) -> list[Key]:
    if keys := [key for key in batches[0].reports if all(key in b.reports for b in batches)]:
        return keys
    raise InputError("these folders have no scenario and seed in common")


def wilson(count: int, total: int) -> tuple[float, float]:
    low, high = stats.binomtest(count, total).proportion_ci(CONFIDENCE, "wilson")
    return low, high


def share_interval(first: Array, second: Array) -> tuple[float, float]:
    """For the difference of paired shares, by Newcombe (1998), which also holds for few flips."""
    total, shares = len(first), (first.mean(), second.mean())
    (low_1, high_1), (low_2, high_2) = (wilson(int(one.sum()), total) for one in (first, second))
    excess = total * (first * second).sum() - first.sum() * second.sum()
    excess = max(excess - total / 2, 0) if excess > 0 else excess
    correlation = excess / total**2 / (first.std() * second.std() or math.inf)

    def margin(one: float, other: float) -> float:
        return math.sqrt(max(one**2 - 2 * correlation * one * other + other**2, 0))

    difference = shares[1] - shares[0]
    return (
        difference - margin(shares[1] - low_2, high_1 - shares[0]),
        difference + margin(high_2 - shares[1], shares[0] - low_1),
    )


def mean_interval(first: Array, second: Array) -> tuple[float, float]:
    """Student's, for the mean of the paired differences."""
    differences = second - first
    if len(differences) < 2:
        return -math.inf, math.inf
    margin = stats.sem(differences) * stats.t.ppf((1 + CONFIDENCE) / 2, len(differences) - 1)
    return differences.mean() - margin, differences.mean() + margin


def _values(measure: Measure, runs: Runs, keys: list[Key]) -> Array | None:
    """None for a measure that older results lack."""
    try:
        return np.array([measure.value(runs.reports[key]) for key in keys], float)
    except KeyError:
        return None


def _measured(measure: Measure, batches: list[Runs], keys: list[Key]) -> list[str]:
    first, *others = (_values(measure, runs, keys) for runs in batches)
    scale, digits = (100, 0) if measure.is_share else (1, 2)

    def mean(values: Array | None) -> str:
        return "-" if values is None else f"{scale * values.mean():.{digits}f}"

    def difference(values: Array | None) -> str:
        if first is None or values is None:
            return "-"
        low, high = (share_interval if measure.is_share else mean_interval)(first, values)
        numbers = (f"{scale * n:+.{digits}f}" for n in (values.mean() - first.mean(), low, high))
        return "{} ({} to {})".format(*numbers) + " *" * bool(low > 0 or high < 0)

    return [measure.name, mean(first), *(c for v in others for c in (mean(v), difference(v)))]


def _described(name: str, batches: list[Runs], keys: list[Key]) -> list[str]:
    def text(value: object) -> str:
        if isinstance(value, dict):
            pairs = (f"{n}={v}" for values in value.values() for n, v in values.items())
            return " ".join(dict.fromkeys(pairs))
        return ",".join(value) if isinstance(value, list) else str(value)

    cells = [
        "; ".join(dict.fromkeys(text(runs.reports[key].get(name, "")) or "-" for key in keys))
        for runs in batches
    ]
    return [name.capitalize(), cells[0], *(part for cell in cells[1:] for part in (cell, ""))]


def table(batches: list[Runs], keys: list[Key]) -> list[list[str]]:
    first, *others = (str(runs.folder) for runs in batches)
    heading = [f"{len(keys)} paired runs", first]
    heading += [cell for name in others for cell in (name, "Difference (95% interval)")]
    settings = [_described(name, batches, keys) for name in (*SETTINGS, "parameters")]
    return [heading, *settings, *(_measured(measure, batches, keys) for measure in MEASURES)]


def flips(first: Runs, other: Runs, keys: list[Key]) -> list[tuple[Key, str]]:
    """The runs that succeeded in only one of the two, each with a sentence."""
    found = []
    for key in keys:
        before, after = first.reports[key], other.reports[key]
        if before["success"] != after["success"]:
            failed, report = (first, before) if after["success"] else (other, after)
            cause = report.get("cause") or "; ".join(report.get("failures", []))
            found.append((key, f"{key[0]}-{key[1]} failed only in {failed.folder}: {cause}"))
    return sorted(found, key=lambda flip: other.reports[flip[0]]["success"])
