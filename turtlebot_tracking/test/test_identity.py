"""People cut out of labelled photos, and moved about a room in clips that we compose."""

import cv2
import numpy as np
import pytest

from tracking_util.boxes import Box
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings
from turtlebot_tracking.tracking.states import Status


@pytest.fixture(scope="module")
def compose(evaluation_data):
    folder = evaluation_data / "matting"
    room = cv2.resize(cv2.imread(str(min((folder / "empty/images").iterdir()))), (640, 480))
    people = []
    for path in sorted((folder / "carried/masks").iterdir())[:8]:
        mask, image = (
            cv2.imread(str(path), 0),
            cv2.imread(str(folder / f"carried/images/{path.stem}.jpg")),
        )
        people.append(np.dstack([image, mask])[Box.of_mask(mask > 0).slices(mask.shape)])

    def frame(*placed):
        """Each is a person's number, their column and their height. The last is in front."""
        image, boxes = cv2.copyMakeBorder(room, 0, 0, 300, 300, cv2.BORDER_CONSTANT), []
        for number, column, height in placed:
            scale = height / len(people[number])
            cutout = cv2.resize(
                people[number], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
            )
            boxes.append(
                Box(column - cutout.shape[1] // 2, 260 - height // 2, *cutout.shape[1::-1])
            )
            place, alpha = boxes[-1].moved(300, 0).slices(image.shape), cutout[..., 3:] / 255
            image[place] = alpha * cutout[..., :3] + (1 - alpha) * image[place]
        return image[:, 300:-300].copy(), boxes

    return frame


def track(clip):
    (image, boxes), *rest = clip
    pipeline = Pipeline(TrackingSettings())
    pipeline.select_box(Frame(0, image), boxes[0])
    return [pipeline.update(Frame(index / 15, image)) for index, (image, _) in enumerate(rest, 1)]


@pytest.mark.parametrize(("target", "height"), [(0, 170), (2, 260), (4, 380)])
def test_someone_who_left_is_found_again_and_nobody_is_taken_meanwhile(compose, target, height):
    known, newcomer = (target + 1, 330, 250), (target + 2, 140, 260)
    leaving = [compose((target, 180 - 10 * step, 260), known) for step in range(28)]
    away = [compose(known)] * 10 + [compose(known, newcomer)] * 30
    back = [compose((target, 720 - 10 * min(step, 20), height), known) for step in range(45)]
    estimates = track(leaving + away + back)
    assert all(e.box is None and e.status >= Status.OCCLUDED for e in estimates[28:67])
    assert estimates[-1].box.overlap(back[-1][1][0]) > 0.6


@pytest.mark.parametrize("target", [0, 3, 6])
def test_a_stranger_who_walks_in_front_does_not_take_the_box(compose, target):
    clip = [compose((target, 320, 240), (target + 1, 60 + 7 * step, 340)) for step in range(76)]
    estimates = track(clip)
    assert all(e.box is None or e.box.overlap(clip[0][1][0]) > 0.1 for e in estimates)
    assert estimates[-1].box.overlap(clip[0][1][0]) > 0.6


def test_a_person_whom_no_detection_supports_is_soon_not_tracked(compose):
    image, (box,) = compose((0, 320, 260))
    tracker = Pipeline(TrackingSettings())
    tracker.select_box(Frame(0, image), box)
    tracker.finder.detector.detect = lambda _: []
    statuses = [tracker.update(Frame(index / 15, image)).status for index in range(1, 40)]
    assert statuses[0] == Status.TRACKING
    assert Status.TRACKING not in statuses[18:]


def test_a_new_selection_learns_nothing_from_the_last_ones_pending_detections(compose):
    image, boxes = compose((0, 150, 260), (1, 480, 260))
    tracker = Pipeline(TrackingSettings(), delay=0.1)
    tracker.select_box(Frame(0, image), boxes[0])
    tracker.update(frame := Frame(0.1, image))
    tracker.select_box(frame, boxes[1])
    for index in range(2, 12):
        assert tracker.update(Frame(index / 10, image)).box.overlap(boxes[1]) > 0.6
