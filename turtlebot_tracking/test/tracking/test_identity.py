"""People whom we draw, or cut out of labelled photos, moved about a room."""

import cv2
import numpy as np
import pytest
from extremes import extremes
from hypothesis import given, settings

from tracking_util.boxes import Box
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings
from turtlebot_tracking.tracking.settings import PeopleSettings
from turtlebot_tracking.tracking.states import Status

# Shirt and trousers, in BGR. Most trousers are dark, as they are in life.
CLOTHES = [
    ((40, 40, 190), (60, 45, 35)),
    ((200, 200, 205), (40, 40, 45)),
    ((60, 150, 50), (120, 70, 40)),
    ((190, 110, 40), (50, 60, 75)),
    ((40, 190, 215), (45, 45, 45)),
    ((70, 50, 60), (140, 165, 185)),
    ((170, 70, 180), (95, 60, 45)),
    ((40, 120, 230), (70, 75, 70)),
]


def drawn_person(shirt, trousers, random):
    """BGRA, in mid-stride, with rounded limbs and folds in the cloth."""
    image, skin = np.zeros((700, 270, 4), np.float32), (120, 150, 200)
    stride = random.integers(15, 45)

    def limb(colour, width, *joints):
        mask = cv2.polylines(np.zeros((700, 270), np.uint8), [np.int32(joints)], False, 1, width)
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3) / (width / 2)
        folds = cv2.resize(random.normal(1, 0.07, (50, 14)), (270, 700))
        shade = ((0.55 + 0.45 * np.sqrt(depth.clip(0, 1))) * folds)[mask > 0, None]
        image[mask > 0] = np.hstack([shade * colour, np.full_like(shade, 255)])

    for side in (-1, 1):
        foot = 135 + side * (20 + stride), 665 - 12 * side
        limb((30, 30, 35), 30, np.add(foot, (0, 6)), np.add(foot, (side * 24, 6)))
        limb(trousers, 46, (135 + side * (28 + stride // 2), 510), np.add(foot, (0, -18)))
        limb(trousers, 62, (135 + side * 28, 360), (135 + side * (28 + stride // 2), 510))
        limb(skin, 26, (135 + side * 92, 260), (135 + side * 96, 380))
        limb(shirt, 38, (135 + side * 58, 145), (135 + side * 90, 250), (135 + side * 94, 320))
    limb(skin, 34, (135, 80), (135, 130))
    limb(shirt, 96, (117, 165), (122, 315), (148, 315), (153, 165), (117, 165))
    limb((30, 40, 55), 74, (135, 40), (135, 48))
    limb(skin, 58, (135, 56), (135, 72))
    image = image.clip(0, 255).astype(np.uint8)
    return image[Box.of_mask(image[..., 3] > 0).slices(image.shape)]


def drawn():
    random = np.random.default_rng(0)
    room = np.full((480, 640, 3), (185, 195, 200), np.float32)
    room[290:], room[282:290], room[90:200, 420:560] = (110, 130, 150), 235, (220, 190, 150)
    room += cv2.resize(random.normal(0, 6, (12, 16, 3)), (640, 480))
    return room.clip(0, 255).astype(np.uint8), [drawn_person(*pair, random) for pair in CLOTHES]


def photographed(folder):
    room = cv2.resize(cv2.imread(str(min((folder / "empty/images").iterdir()))), (640, 480))
    people = []
    for path in sorted((folder / "carried/masks").iterdir())[:8]:
        mask = cv2.imread(str(path), 0)
        image = cv2.imread(str(folder / f"carried/images/{path.stem}.jpg"))
        people.append(np.dstack([image, mask])[Box.of_mask(mask > 0).slices(mask.shape)])
    return room, people


@pytest.fixture(scope="module")
def compose():
    return composer(*drawn())


@pytest.fixture(scope="module")
def compose_photos(evaluation_data):
    return composer(*photographed(evaluation_data / "matting"))


def composer(room, people):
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


def track(clip, **people):
    (image, boxes), *rest = clip
    pipeline = Pipeline(TrackingSettings(people=PeopleSettings(**people)))
    pipeline.select_box(Frame(0, image), boxes[0])
    return [pipeline.update(Frame(index / 15, image)) for index, (image, _) in enumerate(rest, 1)]


def leaves_and_returns(compose, target, height):
    known, newcomer = (target + 1, 330, 250), (target + 2, 140, 260)
    leaving = [compose((target, 180 - 10 * step, 260), known) for step in range(28)]
    away = [compose(known)] * 10 + [compose(known, newcomer)] * 30
    back = [compose((target, 720 - 10 * min(step, 20), height), known) for step in range(45)]
    estimates = track(leaving + away + back)
    assert all(e.box is None and e.status >= Status.OCCLUDED for e in estimates[28:67])
    assert estimates[-1].box.overlap(back[-1][1][0]) > 0.6


def is_crossed(compose, target):
    clip = [compose((target, 320, 240), (target + 1, 60 + 7 * step, 340)) for step in range(76)]
    estimates = track(clip)
    assert all(e.box is None or e.box.overlap(clip[0][1][0]) > 0.1 for e in estimates)
    assert estimates[-1].box.overlap(clip[0][1][0]) > 0.6


@pytest.mark.parametrize(("target", "height"), [(0, 170), (2, 260), (4, 380)])
def test_someone_who_left_is_found_again_and_nobody_is_taken_meanwhile(compose, target, height):
    leaves_and_returns(compose, target, height)


@pytest.mark.parametrize("target", [0, 3, 6])
def test_a_stranger_who_walks_in_front_does_not_take_the_box(compose, target):
    is_crossed(compose, target)


@pytest.mark.parametrize(("target", "height"), [(0, 170), (2, 260), (4, 380)])
def test_both_hold_for_people_cut_out_of_photos(compose_photos, target, height):
    leaves_and_returns(compose_photos, target, height)
    is_crossed(compose_photos, 3 * target // 2)


@settings(max_examples=25)
@given(values=extremes(PeopleSettings))
def test_the_ends_of_every_range_give_a_box_or_none(compose, values):
    clip = [compose((0, 320, 240), (1, 200 + 20 * step, 340)) for step in range(8)]
    clip += [compose((1, 360, 340))] * 6 + [compose((1, 360, 340), (0, 120, 240))] * 6
    assert all(e.box is None or e.box.area > 0 for e in track(clip, **values))


def test_ids_outlast_selections_and_only_the_selected_one_is_the_target(compose):
    pipeline = Pipeline(TrackingSettings(), delay=0.1)
    for step in range(30):
        image, boxes = compose((0, 120 + 3 * step, 260), (1, 480 - 3 * step, 260))
        pipeline.update(frame := Frame(step / 10, image), everyone=True)
        if step < 2:
            continue
        people = {person.id: person for person in pipeline.people}
        assert people.keys() == {1, 2}
        assert min(people[n + 1].box.overlap(box) for n, box in enumerate(boxes)) > 0.5
        expected = [] if step <= 10 else [2] if step <= 20 else [1]
        assert [person.id for person in pipeline.people if person.is_target] == expected
        if step in (10, 20):
            pipeline.select_id(frame, 2 if step == 10 else 1)


def test_without_depth_the_central_person_is_chosen_before_a_larger_one_at_the_edge(compose):
    image, boxes = compose((0, 330, 250), (1, 70, 330))
    assert Pipeline(TrackingSettings()).select_nearest(Frame(0, image)).overlap(boxes[0]) > 0.6


def test_goturn_holds_a_person_whom_the_detector_misses_until_they_are_gone(compose):
    clip = [compose((0, 200 + 3 * step, 260)) for step in range(60)]
    tracker = Pipeline(TrackingSettings())
    tracker.select_nearest(Frame(0, clip[0][0]))
    tracker.finder.detector.detect = lambda _: []
    for index, (image, (box,)) in enumerate(clip[1:], 1):
        assert tracker.update(Frame(index / 15, image)).box.overlap(box) > 0.5
    statuses = [tracker.update(Frame(index / 15, compose()[0])).status for index in range(60, 80)]
    assert Status.TRACKING not in statuses[3:]


def test_a_new_selection_learns_nothing_from_the_last_ones_pending_detections(compose):
    image, boxes = compose((0, 150, 260), (1, 480, 260))
    tracker = Pipeline(TrackingSettings(), delay=0.1)
    tracker.select_box(Frame(0, image), boxes[0])
    tracker.update(frame := Frame(0.1, image))
    tracker.select_box(frame, boxes[1])
    for index in range(2, 12):
        assert tracker.update(Frame(index / 10, image)).box.overlap(boxes[1]) > 0.6
