"""Score our tracker, a plug-in or another program's boxes on labelled videos."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import cv2
from tqdm import tqdm

from tracking_training.evaluation import protocols, summary
from tracking_training.evaluation.results import read_results, result_files
from tracking_training.evaluation.sequences import Sequence, find_sequences
from tracking_util.commands import exit_status
from tracking_util.results import ResultFolder, add_overwrite_option, beside_report
from turtlebot_tracking.commands.tracker_options import add_tracker_options, tracking_settings
from turtlebot_tracking.tracking.pipeline import Pipeline

SCORES, PLOTS = "scores.json", "plots.png"


class Outcome(NamedTuple):
    name: str
    curves: protocols.Curves
    supervised: protocols.Supervised | None = None


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run evaluate", description=__doc__)
    parser.add_argument("data", type=Path, help="one sequence, or a folder of them")
    parser.add_argument("--output", type=Path, default=Path("output/evaluation"), metavar="DIR")
    parser.add_argument(
        "--results", type=Path, metavar="CSV|DIR", help="score these boxes, and run no tracker"
    )
    parser.add_argument(
        "--one-pass", action="store_true", help="leave out VOT's second run, with restarts"
    )
    add_overwrite_option(parser)
    add_tracker_options(parser)
    return parser.parse_args(words)


def _outcomes(args: argparse.Namespace, sequences: list[Sequence]) -> Iterator[Outcome]:
    if args.results:
        for sequence, path in zip(sequences, result_files(args.results, sequences), strict=True):
            yield Outcome(
                sequence.name, protocols.curves_of(read_results(path, sequence), sequence)
            )
        return
    start = protocols.starter(Pipeline(tracking_settings(args)))
    for sequence in tqdm(sequences, unit="sequence", leave=False, delay=0.5):
        curves = protocols.curves_of(protocols.one_pass(start, sequence), sequence)
        supervised = None if args.one_pass else protocols.supervised(start, sequence)
        yield Outcome(sequence.name, curves, supervised)


def _figures(outcomes: list[Outcome]) -> dict[str, Any]:
    runs = [outcome.supervised for outcome in outcomes if outcome.supervised]
    return summary.figures([outcome.curves for outcome in outcomes], runs)


def _group_rows(outcomes: list[Outcome]) -> list[dict[str, Any]]:
    """Videos in one subfolder are a group."""
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(str(PurePosixPath(outcome.name).parent), []).append(outcome)
    return [{"name": f"{name}/", **_figures(own)} for name, own in groups.items() if name != "."]


def _print_table(rows: list[dict[str, Any]]) -> None:
    width = max(24, *(len(row["name"]) for row in rows))
    for name, *values in [list(rows[0]), *(row.values() for row in rows)]:
        cells = "".join(f"{'-' if value is None else value:>16}" for value in values)
        print(f"{name:{width}}{cells}")


def evaluate(words: list[str]) -> None:
    args = _arguments(words)
    sequences = find_sequences(args.data)
    is_ours = beside_report(SCORES, "groups", "sequences")
    with ResultFolder(args.output, (PLOTS, SCORES), args.overwrite, is_ours).writing() as folder:
        outcomes = list(_outcomes(args, sequences))
        rows = [{"name": outcome.name, **_figures([outcome])} for outcome in outcomes]
        overall, groups = _figures(outcomes), _group_rows(outcomes)
        scores = {**overall, "groups": groups, "sequences": rows}
        (folder / SCORES).write_text(json.dumps(scores, indent=2) + "\n")
        summary.plot(summary.mean_curves([outcome.curves for outcome in outcomes]), folder / PLOTS)
    _print_table([*rows, *groups, {"name": "all", **overall}])
    print(f"wrote {SCORES} and {PLOTS} in {args.output}")


def main() -> None:
    cv2.setNumThreads(1)
    sys.exit(exit_status(lambda: evaluate(sys.argv[1:])))


if __name__ == "__main__":
    main()
