"""Compare folders of runs with the first, pairing the runs by scenario and seed."""

import argparse
import os
import sys
from html import escape
from pathlib import Path

from tracking_simulation.scoring import comparison, tables
from tracking_simulation.scoring.comparison import Key, Runs
from tracking_simulation.scoring.files import PLOT, VIDEO
from tracking_util.commands import exit_status
from tracking_util.files import replacing
from tracking_util.results import add_overwrite_option, begins_with, check_outputs

TITLE = "Compared runs"
LEGEND = "A * marks a difference whose interval leaves out zero."


def _links(key: Key, pair: tuple[Runs, Runs], page: Path) -> str:
    return ", ".join(
        tables.link(os.path.relpath(path.resolve(), page.parent.resolve()), f"{runs.folder} {name}")
        for runs in pair
        for name, path in (("paths", runs.places[key] / PLOT), ("video", runs.places[key] / VIDEO))
        if path.is_file()
    )


def main() -> None:
    parser = argparse.ArgumentParser("./run compare", description=__doc__)
    parser.add_argument("first", type=Path, metavar="DIR", help="an --output of ./run scenario")
    parser.add_argument("others", type=Path, nargs="+", metavar="DIR", help="to compare with it")
    default = Path("output", "comparison.html")
    parser.add_argument("--output", type=Path, default=default, help=f"default: {default}")
    add_overwrite_option(parser)
    args = parser.parse_args()
    is_ours = begins_with(f"<!doctype html>.*<title>{TITLE}")
    check_outputs([args.output], is_ours, overwrite=args.overwrite)
    first, *others = batches = [Runs.read(folder) for folder in (args.first, *args.others)]
    keys = comparison.shared_keys(batches)
    rows = comparison.table(batches, keys)
    notes = [LEGEND] + [
        f"{extra} runs of {runs.folder} have no partner, and are left out."
        for runs in batches
        if (extra := len(runs.reports) - len(keys))
    ]
    flips = [(o, *flip) for o in others for flip in comparison.flips(first, o, keys)]
    items = [f"<li>{escape(s)} ({_links(key, (first, o), args.output)})" for o, key, s in flips]
    body = f"{tables.html(rows)}<p>{escape(' '.join(notes))}<h2>Runs that flipped</h2>"
    with replacing(args.output) as partial:
        partial.write_bytes(tables.page(TITLE, f"{body}<ul>{''.join(items) or '<li>None.'}</ul>"))
    print(tables.markdown(rows), "", *notes, *(flip[-1] for flip in flips), sep="\n")
    print(f"  {args.output.resolve()}")


if __name__ == "__main__":
    sys.exit(exit_status(main))
