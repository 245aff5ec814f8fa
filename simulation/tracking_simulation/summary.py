"""The table and the page for many runs."""

import csv
from collections import Counter
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import binomtest

from tracking_simulation.run import PLOT, VIDEO
from tracking_util.files import replacing
from tracking_util.spreadsheets import as_text

Report = dict[str, Any]
TABLE, PAGE, PLOTS = "runs.csv", "index.html", "summary.png"
COLUMNS = (
    "Scenario",
    "Succeeded",
    "95% interval",
    "Drove into something or fell",
    "Walked into",
    "On a stranger for 1 s",
    "In personal space [s]",
    "Jerk [m/s³]",
    "Found again after [s]",
)
STYLE = (
    "body{font:16px sans-serif;margin:2em}td,th{padding:.3em .8em;text-align:left}img{width:100%}"
)


def _groups(reports: list[Report]) -> dict[str, list[Report]]:
    names = dict.fromkeys(report["scenario"] for report in reports)
    return {name: [report for report in reports if report["scenario"] == name] for name in names}


def _interval(reports: list[Report]) -> tuple[float, float]:
    successes = sum(report["success"] for report in reports)
    low, high = binomtest(successes, len(reports)).proportion_ci(method="wilson")
    return low, high


def _searches(reports: list[Report]) -> list[float]:
    return [time for report in reports for time in report["found_again_after_s"]]


def row(name: str, reports: list[Report]) -> list[str]:
    """Counts of runs; means of personal space and jerk; the median time of a search."""
    searches = _searches(reports)
    return [
        name,
        f"{sum(r['success'] for r in reports)} of {len(reports)}",
        "{:.0%} to {:.0%}".format(*_interval(reports)),
        str(sum(bool(r["drove_into"] or r["fell"]) for r in reports)),
        str(sum(bool(r["walked_into"]) for r in reports)),
        str(sum(r["on_stranger_s"] >= 1 for r in reports)),
        *(f"{np.mean([r[key] for r in reports]):.1f}" for key in ("personal_space_s", "jerk_rms")),
        f"{np.median(searches):.1f}" if searches else "-",
    ]


def rows(reports: list[Report]) -> list[list[str]]:
    return [*(row(*group) for group in _groups(reports).items()), row("all", reports)]


def causes(reports: list[Report]) -> list[tuple[str, int]]:
    return Counter(report["cause"] for report in reports if not report["success"]).most_common()


def markdown(reports: list[Report]) -> str:
    lines = [COLUMNS, ["---"] * len(COLUMNS), *rows(reports)]
    table = [f"| {' | '.join(line)} |" for line in lines]
    return "\n".join(
        [*table, "", *(f"{count} failed: {cause}" for cause, count in causes(reports))]
    )


def _cell(value: object) -> object:
    value = "; ".join(map(str, value)) if isinstance(value, list) else value
    return as_text(value) if isinstance(value, str) else value


def _plot(reports: list[Report], path: Path) -> None:
    figure, groups = Figure((12, 7), layout="constrained"), _groups(reports)
    (success, cause), (space, search) = figure.subplots(2, 2)
    names = [name.replace("$", r"\$") for name in groups]
    shares = np.array([np.mean([r["success"] for r in group]) for group in groups.values()])
    errors = np.abs(np.transpose([_interval(group) for group in groups.values()]) - shares)
    success.barh(names, shares, xerr=errors)
    success.set(xlabel="share that succeeded, with its 95% interval", xlim=(0, 1))
    cause.barh(list(dict(causes(reports))), list(dict(causes(reports)).values()), color="C3")
    cause.set(xlabel="failures")
    space.hist([report["personal_space_s"] for report in reports], 20)
    space.set(xlabel="time in personal space [s]", ylabel="runs")
    search.hist(_searches(reports), 20)
    search.set(xlabel="time to find the target again [s]", ylabel="searches")
    figure.savefig(path, dpi=90)


def _page(reports: list[Report]) -> str:
    table = "<tr>" + "".join(f"<th>{name}" for name in COLUMNS)
    table += "".join("<tr>" + "".join(f"<td>{escape(c)}" for c in line) for line in rows(reports))
    failures = ""
    for report in sorted((r for r in reports if not r["success"]), key=lambda r: r["cause"]):
        name = f"{report['scenario']}-{report['seed']}"
        folder = quote(name, errors="surrogateescape")
        links = f'<a href="{folder}/{VIDEO}">video</a>, <a href="{folder}/{PLOT}">paths</a>'
        failures += f"<li>{escape(name)}: {escape(report['cause'])} ({links})"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Scenario runs</title>'
        f"<style>{STYLE}</style><h1>Scenario runs</h1><table>{table}</table>"
        f'<p><a href="{TABLE}">Every run, as CSV</a><p><img src="{PLOTS}" alt="Plots of the table">'
        f"<h2>Failures</h2><ul>{failures or '<li>There were none.'}</ul>\n"
    )


def write(reports: list[Report], folder: Path) -> None:
    with replacing(folder / TABLE) as partial, partial.open("w", newline="") as file:
        table = csv.DictWriter(file, reports[0])
        table.writeheader()
        table.writerows({key: _cell(value) for key, value in report.items()} for report in reports)
    with replacing(folder / PLOTS) as partial:
        _plot(reports, partial)
    with replacing(folder / PAGE) as partial:
        partial.write_text(_page(reports), "utf-8")
