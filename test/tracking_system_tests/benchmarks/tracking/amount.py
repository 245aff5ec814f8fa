"""The tracking paper's Figure 9 in small: accuracy against the amount of training data."""

import subprocess
import sys

import numpy as np
from matplotlib.figure import Figure

from tracking_system_tests.benchmarks.bench import Bench, MissingInput, table
from tracking_system_tests.benchmarks.tracking.trackers import score

SHARES = (0.001, 0.01, 0.1, 1.0)
STEPS = 500


def report(bench: Bench) -> None:
    if not bench.training:
        raise MissingInput("give folders of labelled videos and stills with --training")
    groups = [bench.folder(f"tracking/{name}") for name in ("crowds", "objects", "people")]
    targets, accuracy = [path for group in groups for path in sorted(group.glob("*.csv"))], []
    for share in SHARES:
        weights = bench.place("amount", bench.training, share).with_suffix(".onnx")
        if not weights.exists():
            options = [
                "--start",
                "imagenet",
                "--steps",
                STEPS,
                "--holdout",
                0,
                "--share",
                share,
                "--output",
                weights,
            ]
            command = [sys.executable, "-m", "tracking_training", *bench.training, *options]
            subprocess.run(list(map(str, command)), check=True)
        tracker = f"--short-term --tracker {weights}"
        accuracy.append(np.mean([bench.once(score, labels, tracker)[0] for labels in targets]))
    figure = Figure((5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.semilogx(SHARES, accuracy, "o-")
    axes.set(xlabel="share of the labelled objects trained on", ylabel="mean AUC")
    figure.savefig(bench.output / "amount.png")
    rows = [["AUC", *(f"{value:.3f}" for value in accuracy)]]
    table(f"After {STEPS} steps", ["share", *map(str, SHARES)], rows)
