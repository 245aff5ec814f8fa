"""Users' detectors, embedders and trackers, chosen as on the command line."""

import argparse
import math
import time
from dataclasses import dataclass, replace

import numpy as np
import pytest

from tracking_models.catalogue import WEIGHTS
from tracking_models.converters.graph import Graph
from tracking_models.detection.base import Detection
from tracking_util.boxes import Box
from tracking_util.errors import InputError
from tracking_util.plugins import PluginError
from tracking_util.pose import Pose
from tracking_util.settings import setting
from turtlebot_tracking.commands.tracker_options import add_tracker_options, tracking_settings
from turtlebot_tracking.sensing.camera import CameraSettings
from turtlebot_tracking.tracking.frames import Frame, Framer
from turtlebot_tracking.tracking.pipeline import Pipeline
from turtlebot_tracking.tracking.states import Estimate, Status

BOX, IMAGE = Box(250, 0, 140, 340), np.zeros((480, 640, 3), np.uint8)
PART = f"{__name__}:Part"


class Part:
    """Fits every seam."""

    @dataclass(frozen=True)
    class Settings:
        score: float = setting(0.9, "Of every box", "", (0, 1), live=True)
        note: str = ""

    def __init__(self, settings, context):
        self.retune(settings)

    def retune(self, settings):
        self.score = settings.score

    def detect(self, image):
        return [Detection(BOX, self.score)]

    def embed(self, image, boxes):
        return np.ones((len(boxes), 1))

    def similarity(self, a, b):
        return a @ b.T

    def start(self, frame, box):
        pass

    def update(self, frame):
        return Estimate(Status.TRACKING, BOX, self.score)


def settings(*words):
    parser = argparse.ArgumentParser()
    add_tracker_options(parser)
    return tracking_settings(parser.parse_args(list(map(str, words))))


def all_replaced(*words):
    return settings("--tracker", PART, "--detector", PART, "--embedder", PART, *words)


def test_a_tracker_that_gives_only_a_box_is_ranged_and_marked_among_everyone(render):
    pipeline, framer = Pipeline(all_replaced("--set", "tracker.score=0.5")), Framer()
    for step in range(3):
        framer.odometry.add(step / 10, Pose())
        framer.add_depth(step / 10, render([(1.5, 1.7, -0.2, 0.2, 1.7)]), None, CameraSettings())
        frame = framer.frame(step / 10, IMAGE, None)
        estimate = pipeline.update(frame, everyone=True)
        if not step:
            pipeline.select_id(frame, 1)
    (person,) = pipeline.people
    assert (estimate.score, person.id, person.is_target) == (0.5, 1, True)
    assert [*estimate.place, *person.place] == pytest.approx([1.54, 0] * 2, abs=0.05)


def test_a_live_setting_reaches_the_plug_in():
    pipeline = Pipeline(all_replaced())
    pipeline.select_box(Frame(0, IMAGE), BOX)
    pipeline.retune(all_replaced("--set", "tracker.score:=0.25"))
    assert pipeline.update(Frame(0.1, IMAGE)).score == 0.25


GOOD = Estimate(Status.TRACKING, BOX, 1.0)
FAULTS = [
    ("detector", "detect", lambda *_: 1 / 0),
    ("detector", "detect", lambda *_: None),
    ("detector", "detect", lambda *_: [Detection(BOX._replace(x=math.nan), 0.9)]),
    ("detector", "detect", lambda *_: [Detection(BOX, 90)]),
    ("detector", "detect", lambda *_: time.sleep(0.6) or []),
    ("embedder", "embed", lambda *_: np.ones((3, 1))),
    ("embedder", "embed", lambda *_: np.ones((1, 2))),
    ("embedder", "embed", lambda *_: np.full((1, 1), np.inf)),
    ("embedder", "similarity", lambda _, a, b: 5 * a @ b.T),
    ("tracker", "update", lambda *_: BOX),
    ("tracker", "update", lambda *_: Estimate(Status.TRACKING)),
    ("tracker", "update", lambda *_: replace(GOOD, status=9)),
    ("tracker", "update", lambda *_: replace(GOOD, score=math.nan)),
    ("tracker", "update", lambda *_: replace(GOOD, box=BOX.moved(900, 0))),
    ("tracker", "update", lambda *_: replace(GOOD, place=np.zeros(2))),
    ("tracker", "update", lambda *_: replace(GOOD, place=(1e30, 0), velocity=(0, 0))),
]


@pytest.mark.parametrize(("seam", "method", "fault"), FAULTS)
def test_a_failure_is_named_and_ends_the_selection(monkeypatch, seam, method, fault):
    is_slow = "sleep" in fault.__code__.co_names
    pipeline = Pipeline(all_replaced(), time_limit=0.5 if is_slow else math.inf)
    pipeline.select_nearest(Frame(0, IMAGE))
    with monkeypatch.context() as patch:
        patch.setattr(Part, method, fault)
        with pytest.raises(PluginError, match=f"^the {seam} {PART}"):
            pipeline.update(Frame(0.1, IMAGE), everyone=True)
    assert pipeline.update(Frame(0.2, IMAGE)).status is Status.NO_TARGET


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--detector", "yolo"], "give fast, detr, module:Class or an ONNX file"),
        (["--embedder", "absent.onnx"], "absent.onnx does not exist"),
        (["--detector", WEIGHTS / "person_embedding.onnx"], "expected a YOLO"),
        (["--embedder", WEIGHTS / "person_detector.onnx"], "expected an embedder"),
        (["--set", "people.periode=1"], "did you mean people.period"),
        (["--set", "people.period=soon"], "must be of type float"),
        (["--set", "people.period=5"], "must be 0 to 1 s"),
    ],
)
def test_a_wrong_choice_is_explained(words, message):
    with pytest.raises(InputError, match=message):
        Pipeline(settings(*words))


def test_text_stays_text_and_flags_may_be_capitalised():
    chosen = all_replaced("--set", "tracker.note=1.50", "--set", "long_term=False")
    assert (chosen.tracker.settings.note, chosen.long_term) == ("1.50", False)


def test_files_as_train_writes_them_give_what_the_shipped_networks_give(astronaut):
    files = ["--detector", WEIGHTS / "person_detector.onnx"]
    files += ["--embedder", WEIGHTS / "person_embedding.onnx"]
    own, ours = (Pipeline(settings(*w)).finder.find(Frame(0, astronaut)) for w in (files, []))
    assert own.people[0].box == ours.people[0].box
    assert np.array_equal(own.people[0].embedding, ours.people[0].embedding)


@pytest.mark.parametrize("batch", [1, 4, "n"])
def test_another_re_identification_model_gets_scaled_rgb(tmp_path, batch):
    graph = Graph("mean colour")
    pooled = graph.op("GlobalAveragePool", graph.input("images", [batch, 3, 256, 128]))
    graph.output("features", pooled, [batch, 3, 1, 1])
    (tmp_path / "reid.onnx").write_bytes(graph.serialised())
    embedder = Pipeline(settings("--embedder", tmp_path / "reid.onnx")).finder.embedder
    image = np.full((100, 100, 3), (104, 116, 255), np.uint8)
    image[:, 50:] = 255, 116, 124
    found = embedder.embed(image, [Box(x, 10, 20, 40) for x in (5, 20, 60)])
    assert found == pytest.approx(np.array([[1, 0, 0], [1, 0, 0], [0, 0, 1]]), abs=0.01)
    assert embedder.similarity(found[:1], found[1:]) == pytest.approx(
        np.array([[1, -0.5]]), abs=0.02
    )
