"""Figures and plots over several sequences."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tracking_training.evaluation.protocols import DISTANCES, OVERLAPS, Curves, Supervised


def mean_curves(curves: list[Curves]) -> Curves:
    return Curves(
        np.mean([c.success for c in curves], 0),
        np.mean([c.precision for c in curves], 0),
        float(np.mean([c.wrong for c in curves])),
    )


def figures(curves: list[Curves], runs: list[Supervised]) -> dict[str, float | None]:
    """OTB weighs sequences equally; VOT's accuracy weighs frames equally."""
    mean, overlaps = mean_curves(curves), [overlap for run in runs for overlap in run.overlaps]
    return {
        "auc": round(float(mean.success.mean()), 4),
        "precision_20px": round(float(mean.precision[20]), 4),
        "accuracy": round(float(np.mean(overlaps)), 4) if overlaps else None,
        "failures": sum(run.failures for run in runs) if runs else None,
        "wrong": round(mean.wrong, 4),
    }


def plot(curves: Curves, path: Path) -> None:
    figure = Figure((9, 3.8), layout="constrained")
    success, precision = figure.subplots(1, 2)
    success.plot(OVERLAPS, curves.success)
    success.set(title=f"Success, AUC {curves.success.mean():.3f}", xlabel="overlap threshold")
    precision.plot(DISTANCES, curves.precision)
    precision.set(
        title=f"Precision, {curves.precision[20]:.3f} at 20 px", xlabel="centre error [px]"
    )
    for axes in (success, precision):
        axes.set(ylabel="share of frames", ylim=(0, 1.02))
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)
