"""The shipped networks, against the faults that users of other trackers report."""

import argparse
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking_util.boxes import Box
from turtlebot_tracking.commands.tracker_options import add_tracker_options, tracking_settings
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.goturn.loading import load_tracker
from turtlebot_tracking.tracking.pipeline import Pipeline
from turtlebot_tracking.tracking.states import Status

START = Box(100, 120, 70, 70)
COMPACT = ["", "--short-term"]
EVERY = [*COMPACT, "--short-term --tracker classic"]


def track(options, images):
    parser, images = argparse.ArgumentParser(), iter(images)
    add_tracker_options(parser)
    pipeline = Pipeline(tracking_settings(parser.parse_args(options.split())))
    pipeline.select_box(Frame(0, next(images)), START)
    return [pipeline.update(Frame(index / 30, image)) for index, image in enumerate(images, 1)]


@pytest.mark.parametrize("options", EVERY)
def test_it_follows_a_moving_target(stage, options):
    last = track(options, (stage(100 + 5 * i, 120 + i, 70 + i // 2) for i in range(41)))[-1]
    assert last.box.overlap(Box(300, 160, 90, 90)) > (0.5 if "classic" in options else 0.75)


@pytest.mark.parametrize("options", EVERY)
def test_the_box_neither_shrinks_nor_explodes_on_identical_frames(stage, options):
    estimates = track(options, [stage(100)] * 201)
    assert min(estimate.box.overlap(START) for estimate in estimates) > 0.8


@pytest.mark.parametrize("options", COMPACT)
def test_loss_is_reported_when_the_target_vanishes(stage, options):
    estimates = track(options, [stage(100)] * 10 + [stage()] * 60)
    assert all(estimate.box for estimate in estimates[:9])
    assert all(e.box is None and e.status is not Status.TRACKING for e in estimates[11:])


@pytest.mark.parametrize("options", EVERY)
def test_the_box_does_not_grow_after_the_target_leaves_at_an_edge(stage, options):
    estimates = track(options, [stage(100 - 6 * i) for i in range(32)] + [stage()] * 100)
    assert max(e.box.area for e in estimates if e.box) < 2.5 * START.area
    assert "classic" in options or estimates[-1].box is None


@pytest.mark.parametrize("options", EVERY)
def test_black_frames_are_a_loss_and_take_no_memory(stage, options):
    first, black = stage(100), np.zeros((320, 480, 3), np.uint8)
    tracemalloc.start()
    estimates = track(options, [first] + [black] * 150)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all(estimate.box is None for estimate in estimates[2:])
    assert peak < 20e6


@pytest.mark.parametrize("size", [48, 70, 105])
def test_an_object_is_found_again_elsewhere_at_another_size(stage, size):
    estimates = track("", [stage(100)] * 10 + [stage()] * 20 + [stage(350, 40, size)] * 90)
    assert estimates[-1].box.overlap(Box(350, 40, size, size)) > 0.6


@given(st.lists(st.floats(width=32) | st.floats(0, 1), min_size=4, max_size=4))
def test_whatever_the_classic_network_says_its_box_is_sane(stage, corners):
    tracker, image = load_tracker("classic"), stage(100)
    tracker.start(image, START)
    tracker.session.run = lambda _: [np.float32(corners)]
    box, _ = tracker.look(image, START)
    assert box == pytest.approx(box.clipped(image.shape))
    assert 4 <= box.w <= 1.6 * START.w + 1e-3
    assert 4 <= box.h <= 1.6 * START.h + 1e-3


def test_a_network_that_always_says_wider_does_not_stretch_the_box(stage):
    tracker, image, box = load_tracker("compact"), stage(100), START
    tracker.start(image, box)
    boxes = np.tile(np.array([0.5, 0.5, 0.05, 0])[:, None], (2, 1, 256))
    tracker.session.run = lambda _: [np.full((2, 257), 1 / 257), boxes, None]
    for _ in range(60):
        box = tracker.look(image, box).box
    assert 1 < box.w / box.h < 1.3
