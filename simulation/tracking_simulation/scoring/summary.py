"""The table and the page for many runs."""

import csv
import json
from collections import Counter
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tracking_simulation.scoring import tables
from tracking_simulation.scoring.activity import Activity
from tracking_simulation.scoring.comparison import wilson
from tracking_simulation.scoring.files import PLOT, VIDEO
from tracking_simulation.scoring.judge import Report
from tracking_util.results import ResultFolder, begins_with
from tracking_util.spreadsheets import as_text

TABLE, PAGE, PLOTS = "runs.csv", "index.html", "summary.png"
TITLE = "Scenario runs"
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


def _groups(reports: list[Report]) -> dict[str, list[Report]]:
    names = dict.fromkeys(report["scenario"] for report in reports)
    return {name: [report for report in reports if report["scenario"] == name] for name in names}


def _interval(reports: list[Report]) -> tuple[float, float]:
    return wilson(sum(report["success"] for report in reports), len(reports))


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


def marking(reports: list[Report]) -> str:
    """Empty unless the system was given the truth."""
    parts = ", ".join(reports[0].get("truth", []))
    return parts and f"For diagnosis only: the system was given the truth for {parts}."


def markdown(reports: list[Report]) -> str:
    failed = [f"{count} failed: {cause}" for cause, count in causes(reports)]
    table = tables.markdown([COLUMNS, *rows(reports)])
    return "\n".join([table, "", *failed, *filter(None, [marking(reports)])])


def _cell(value: object) -> object:
    value = "; ".join(map(str, value)) if isinstance(value, list) else value
    value = json.dumps(value) if isinstance(value, dict) else value
    return as_text(value) if isinstance(value, str) else value


def _plot(reports: list[Report], path: Path) -> None:
    figure, groups = Figure((12, 7), layout="constrained"), _groups(reports)
    (success, cause), (spent, search) = figure.subplots(2, 2)
    names = [name.replace("$", r"\$") for name in groups]
    shares = np.array([np.mean([r["success"] for r in group]) for group in groups.values()])
    errors = np.abs(np.transpose([_interval(group) for group in groups.values()]) - shares)
    success.barh(names, shares, xerr=errors)
    success.set(xlabel="share that succeeded, with its 95% interval", xlim=(0, 1))
    cause.barh(list(dict(causes(reports))), list(dict(causes(reports)).values()), color="C3")
    cause.set(xlabel="failures")
    means = [np.mean([report[f"{kind}_s"] for report in reports]) for kind in Activity]
    spent.barh([kind.replace("_", " ") for kind in Activity], means)
    spent.set(xlabel="where the time of a run went [s]")
    search.hist(_searches(reports), 20)
    search.set(xlabel="time to find the target again [s]", ylabel="searches")
    figure.savefig(path, dpi=90)


def _page(reports: list[Report], *, has_videos: bool) -> bytes:
    failures, files = "", {"video": VIDEO, "paths": PLOT} if has_videos else {"paths": PLOT}
    for report in sorted((r for r in reports if not r["success"]), key=lambda r: r["cause"]):
        name = f"{report['scenario']}-{report['seed']}"
        links = ", ".join(tables.link(f"{name}/{file}", text) for text, file in files.items())
        failures += f"<li>{escape(name)}: {escape(report['cause'])} ({links})"
    return tables.page(
        TITLE,
        f"<p><strong>{marking(reports)}</strong>{tables.html([COLUMNS, *rows(reports)])}"
        f'<p><a href="{TABLE}">Every run, as CSV</a><p><img src="{PLOTS}" alt="Plots of the table">'
        f"<h2>Failures</h2><ul>{failures or '<li>There were none.'}</ul>",
    )


def folder(path: Path, *, overwrite: bool) -> ResultFolder:
    def is_ours(_: Path) -> bool:
        page = path / PAGE
        return page.is_file() and begins_with(f"<!doctype html>.*<title>{TITLE}")(page)

    return ResultFolder(path, (TABLE, PLOTS, PAGE), overwrite, is_ours)


def write(reports: list[Report], scratch: Path, *, has_videos: bool) -> None:
    with (scratch / TABLE).open("w", newline="", errors="backslashreplace") as file:
        table = csv.DictWriter(file, reports[0])
        table.writeheader()
        table.writerows({key: _cell(value) for key, value in report.items()} for report in reports)
    _plot(reports, scratch / PLOTS)
    (scratch / PAGE).write_bytes(_page(reports, has_videos=has_videos))
