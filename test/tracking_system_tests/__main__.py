"""Measure the figures in the docs, and write each part's tables. An interrupted run resumes."""

import argparse
import io
import sys
from contextlib import redirect_stdout
from pathlib import Path

from tracking_system_tests.benchmarks.bench import Bench, MissingInput
from tracking_system_tests.benchmarks.following import cost, rooms, scenarios
from tracking_system_tests.benchmarks.matting import faces, photos, tables
from tracking_system_tests.benchmarks.tracking import (
    amount,
    detector,
    embedder,
    everyone,
    likelihoods,
    settings,
    trackers,
)
from tracking_util.commands import at_least, exit_status
from tracking_util.files import replacing

PARTS = {
    "tracking": trackers.report,
    "settings": settings.report,
    "likelihoods": likelihoods.report,
    "detector": detector.report,
    "embedder": embedder.report,
    "everyone": everyone.report,
    "amount": amount.report,
    "matting": photos.report,
    "faces": faces.report,
    "tables": tables.report,
    "rooms": rooms.report,
    "scenarios": scenarios.report,
    "buildings": scenarios.report_buildings,
    "baselines": scenarios.report_baselines,
    "cost": cost.report,
}


def main() -> None:
    parser = argparse.ArgumentParser("./run bench", description=__doc__)
    parser.add_argument("part", nargs="?", choices=list(PARTS), help="default: all")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), metavar="DIR")
    parser.add_argument("--output", type=Path, default=Path("output/bench"), metavar="DIR")
    parser.add_argument(
        "--peers", type=Path, metavar="DIR", help="NanoTrack's and YOLOX-nano's files"
    )
    parser.add_argument("--mot", type=Path, metavar="DIR", help="MOTChallenge's sequences")
    parser.add_argument("--market", type=Path, metavar="DIR", help="Market-1501")
    parser.add_argument(
        "--training", type=Path, nargs="+", default=[], help="labelled data, for amount"
    )
    parser.add_argument(
        "--width", type=int, choices=[320, 640], default=640, help="of Gazebo's camera"
    )
    parser.add_argument("--jobs", type=at_least(1), default=1, help="scenarios or rooms at a time")
    parser.add_argument("--minutes", type=float, default=10.0, help="for which cost runs")
    parser.add_argument("--seeds", type=at_least(1), default=5, help="for each scenario")
    parser.add_argument(
        "--trackers",
        nargs="+",
        default=[],
        choices=trackers.NAMES,
        metavar="NAME",
        help="rows of tracking",
    )
    options = vars(parser.parse_args())
    chosen = options.pop("part")
    for name in [chosen] if chosen else PARTS:
        try:
            with redirect_stdout(tables_text := io.StringIO()):
                PARTS[name](Bench(**options))
        except MissingInput as reason:
            print(f"skipping {name}: {reason}")
        else:
            with replacing(options["output"] / f"{name}.md") as partial:
                partial.write_text(tables_text.getvalue())
        finally:  # what was measured before an error is shown too
            print(tables_text.getvalue(), flush=True)


if __name__ == "__main__":
    sys.exit(exit_status(main))
