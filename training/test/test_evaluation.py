"""Our measures, held to those of the got10k toolkit."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_training.evaluation import protocols
from tracking_training.evaluation.command import evaluate
from tracking_training.evaluation.sequences import find_sequences
from tracking_training.evaluation.tables import read_rows
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.media.video import writing_video
from turtlebot_tracking.io.tables import TargetTable
from turtlebot_tracking.tracking.frames import Frame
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
    (labelled,) = find_sequences(sequence)
    truth = np.array([label.box for label in labelled.labels])
    boxes = truth + np.random.default_rng(0).normal(0, 9, truth.shape)
    boxes[0] = truth[0]
    found = protocols.one_pass(
        lambda *_: lambda frame: Estimate(Status.TRACKING, Box(*boxes[round(frame.time * 30)])),
        labelled,
    )
    ours = protocols.curves_of(found, labelled)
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
    (labelled,) = find_sequences(folder)
    ours = protocols.supervised(start, labelled)
    assert ours.failures == theirs["robustness"] == 2
    assert np.mean(ours.overlaps) == pytest.approx(theirs["accuracy"], abs=1e-3)
    assert protocols.upright(labelled.labels[22]) == pytest.approx(starts[1], abs=1e-3)


def test_the_command_writes_scores_and_plots(sequence, tmp_path):
    evaluate([str(sequence.parent), "--short-term", "--output", str(tmp_path / "out")])
    scores = json.loads((tmp_path / "out" / "scores.json").read_text())
    assert scores["auc"] > 0.75
    assert (scores["failures"], scores["sequences"][0]["name"]) == (0, "Cat")
    assert cv2.imread(str(tmp_path / "out" / "plots.png")).std() > 0


def scores_of(tmp_path, *words):
    evaluate([*map(str, words), "--output", str(tmp_path / "out")])
    return json.loads((tmp_path / "out" / "scores.json").read_text())


@pytest.fixture
def videos(tmp_path, stage):
    """`bench`'s layout. Frames 4 to 14 are labelled, the last four as not visible."""
    (folder := tmp_path / "data" / "cats").mkdir(parents=True)
    with writing_video(folder / "walk.mp4", 30) as write:
        for index in range(16):
            write(stage(100 + 4 * index))
    seen = ["visible"] * 7 + ["hidden", "leaving", "absent", "absent"]
    rows = [f"{i},{100 + 4 * i},120,70,70,{word}\n" for i, word in enumerate(seen, 4)]
    (folder / "walk.1.csv").write_text("frame,x,y,w,h,visibility\n" + "".join(rows))
    return folder.parent


def test_videos_with_csv_labels(videos, tmp_path):
    scores = scores_of(tmp_path, videos, "--short-term")
    assert scores["sequences"][0]["name"] == "cats/walk.1"
    assert scores["groups"][0]["auc"] == scores["auc"] > 0.75
    assert scores["wrong"] == pytest.approx(2 / 9, abs=1e-3)  # it goes on while "absent"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeffMy tracker\r\n\r\n" + text.replace("\n", "\r\n") + ",,,,,\r\n",
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.upper().replace(",W,H", ",Width,Height").replace(",", " \t"),
    ],
)
def test_another_programs_csv(videos, tmp_path, saved):
    """Of six visible frames three are exact, one overlaps by 0.56, one is wrong and one empty."""
    shifts = {5: 0, 6: 0, 7: 0, 8: 19.5, 9: 200, 11: 0, 13: 0}
    rows = [f"{i},{100 + 4 * i + shift:.1f},120,70,70,0.9\n" for i, shift in shifts.items()]
    (results := tmp_path / "theirs" / "cats").mkdir(parents=True)
    text = "frame,x,y,w,h,score\n10,,,,,0\n" + "".join(rows)
    (results / "walk.1.csv").write_text(saved(text), "utf-8")
    scores = scores_of(tmp_path, videos, "--results", results.parent)
    assert scores["auc"] == pytest.approx((3 * 20 + 12) / 21 / 6, abs=1e-4)
    assert scores["wrong"] == pytest.approx(2 / 9, abs=1e-4)
    assert scores["failures"] is None


def test_results_without_a_header_count_pixels_as_the_labels_do(sequence, tmp_path):
    scores = scores_of(tmp_path, sequence, "--results", sequence / "groundtruth_rect.txt")
    assert scores["auc"] == pytest.approx(20 / 21, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("frame,x,y,w,h\n" + "".join(f"{i},1,1,9,9\n" for i in range(1, 31)), "from 1"),
        ("frame,x,y,w,h\n3,1,1,9,9\n3,2,2,9,9", "line 3: frame 3 comes twice"),
        ("frame,x,y,w,h\n3,1,one,9,9", "line 2: y must be a number"),
        ("frame,x,y,w,h\n3,1,5,1,5,9,9", "more values"),
        ('frame,x,y,w,h\n3,"1,046",1,9,9', "two meanings"),
        ("1,1,9,9\n" * 29, "29 boxes for 30"),
        ("0,1,1,9,9\n" * 30, "needs the header"),
    ],
)
def test_bad_results_are_explained(sequence, tmp_path, text, message):
    (tmp_path / "theirs.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        scores_of(tmp_path, sequence, "--results", tmp_path / "theirs.csv")


SIDE = st.floats(2, 4000).map(lambda value: round(value, 2))


@given(st.lists(st.none() | st.builds(Box, SIDE, SIDE, SIDE, SIDE), max_size=8))
def test_what_track_writes_reads_back(tmp_path, boxes):
    with (path := tmp_path / "boxes.csv").open("w") as file:
        table = TargetTable(file, ranged=True)
        for number, box in enumerate(boxes, 7):
            table.add(number, Frame(0, None), Estimate(Status.TRACKING, box), 1.0)
    assert [(row.frame, row.box) for row in read_rows(path)] == list(enumerate(boxes, 7))
