"""Our measures, held to those of the got10k toolkit."""

import json

import cv2
import numpy as np
import pytest

from tracking_training.datasets.discovery import find_tracks
from tracking_training.evaluation import protocols
from tracking_training.evaluation.command import evaluate
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.states import Estimate, Status

REASON = "the reference toolkit is not installed"


def wandering(index):
    """A tracker's box on each frame: near the truth, but far off on two."""
    noise = np.random.default_rng(index).normal(0, 6, 4)
    return Box(
        *(noise + np.array([40 + 2 * index, 40 + 300 * (index in (17, 45)), 50, 40])).tolist()
    )


def start(frame, box):
    return lambda frame: Estimate(Status.TRACKING, wandering(round(frame.time * 30)))


def test_otb_curves_match(sequence):
    otb = pytest.importorskip("got10k.experiments.otb", reason=REASON)
    sightings = find_tracks(sequence)[0].sightings
    truth = np.array([s.box for s in sightings])
    boxes = truth + np.random.default_rng(0).normal(0, 9, truth.shape)
    boxes[0] = truth[0]
    ours = protocols.one_pass(
        lambda *_: lambda frame: Estimate(Status.TRACKING, Box(*boxes[round(frame.time * 30)])),
        sightings,
    )
    experiment = object.__new__(otb.ExperimentOTB)
    experiment.nbins_iou, experiment.nbins_ce = 21, 51
    success, precision = experiment._calc_curves(*experiment._calc_metrics(boxes, truth))
    np.testing.assert_allclose(ours.success, success)
    np.testing.assert_allclose(ours.precision, precision)


def test_vot_accuracy_and_robustness_match(tmp_path, monkeypatch):
    vot = pytest.importorskip("got10k.experiments.vot", reason=REASON)
    # It was written for an older numpy, which had NaN and took ragged lists.
    monkeypatch.setattr(np, "NaN", np.nan, raising=False)
    overlap = vot.poly_iou
    monkeypatch.setattr(vot, "poly_iou", lambda *boxes, **bound: overlap(*boxes, **bound)[0])
    folder = tmp_path / "vot" / "turning"
    folder.mkdir(parents=True)
    (folder.parent / "list.txt").write_text("turning")
    corners = [cv2.boxPoints(((65 + 2 * i, 60), (50, 40), i)).ravel() for i in range(70)]
    np.savetxt(folder / "groundtruth.txt", corners, "%.2f", ",")
    np.savetxt(folder / "motion.label", np.ones(70), "%d")
    for index in range(70):
        cv2.imwrite(str(folder / f"{index + 1:08}.jpg"), np.zeros((120, 220, 3), np.uint8))

    class Theirs:
        name, is_deterministic = "wandering", True

        def init(self, path, box):
            starts.append(box)

        def update(self, path):
            return np.array(wandering(int(path[-12:-4]) - 1))

    starts, results = [], {"result_dir": str(tmp_path / "a"), "report_dir": str(tmp_path / "b")}
    monkeypatch.setattr(vot.VOT, "_download", lambda *_: None)
    experiment = vot.ExperimentVOT(str(folder.parent), 2014, False, ("supervised",), **results)
    experiment.tags = ["motion"]
    experiment.run(Theirs())
    theirs = experiment.report(["wandering"])["wandering"]
    sightings = find_tracks(folder)[0].sightings
    ours = protocols.supervised(start, sightings)
    assert ours.failures == theirs["robustness"] == 2
    assert np.mean(ours.overlaps) == pytest.approx(theirs["accuracy"], abs=1e-3)
    assert protocols.upright(sightings[22]) == pytest.approx(starts[1], abs=1e-3)


def test_the_command_writes_scores_and_plots(sequence, tmp_path):
    evaluate([str(sequence.parent), "--short-term", "--output", str(tmp_path / "out")])
    scores = json.loads((tmp_path / "out" / "scores.json").read_text())
    assert scores["auc"] > 0.75
    assert (scores["failures"], scores["sequences"][0]["name"]) == (0, "Cat")
    assert cv2.imread(str(tmp_path / "out" / "plots.png")).std() > 0
