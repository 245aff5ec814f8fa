"""Finding people in tiles, with a detector that has DETR's limits and none of its cost."""

import cv2
import numpy as np
import pytest

from matting_service.options import Options
from matting_service.people import chosen, find_people, is_sliver
from tracking_models.detection.base import Detection
from tracking_util.boxes import Box
from tracking_util.errors import InputError


class WhiteBoxes:
    """It finds at most 18, and none under 1/500 of the picture."""

    calls = 0

    def detect(self, image):
        self.calls += 1
        parts = cv2.connectedComponentsWithStats(image[..., 0].copy())[2][1:].tolist()
        large = [Box(*part[:4]) for part in parts if part[4] > image[..., 0].size / 500]
        return [Detection(box, 0.9) for box in large[:18]]


def drawn(width, height, boxes):
    image = np.zeros((height, width, 3), np.uint8)
    for box in boxes:
        image[box.slices(image.shape)] = 255
    return image


@pytest.mark.parametrize(
    ("size", "boxes"),
    [
        (
            (2400, 1600),
            [Box(40 + 195 * (n % 12), 90 + 500 * (n // 12), 120, 450) for n in range(36)],
        ),
        ((6000, 750), [Box(1100, 300, 40, 120)]),
        ((750, 6000), [Box(300, 1100, 40, 120)]),
        ((6000, 750), [Box(0, 0, 1500, 750), Box(5960, 630, 40, 120)]),
        ((4000, 3000), [Box(1990, 1400, 70, 200)]),
    ],
    ids=["group", "panorama", "upright panorama", "large and small", "distant"],
)
def test_everyone_is_found_once_and_whole(size, boxes):
    assert sorted(p.box for p in find_people(WhiteBoxes(), drawn(*size, boxes))) == sorted(boxes)


def test_a_plain_photo_takes_one_look():
    find_people(detector := WhiteBoxes(), drawn(1920, 988, [Box(500, 200, 200, 600)]))
    assert detector.calls == 1


def test_people_are_numbered_from_the_left():
    found = [Detection(Box(x, 0, size, size), 1) for x, size in ((50, 30), (90, 20), (0, 10))]
    assert chosen(found, Options(person=1)) == [found[2]]
    with pytest.raises(InputError, match="no person 4: 3 found"):
        chosen(found, Options(person=4))


@pytest.mark.parametrize(
    ("box", "left_out"),
    [
        (Box(820, 600, 32, 170), True),
        (Box(0, 600, 32, 170), True),
        (Box(700, 600, 32, 170), False),  # behind something, in the picture
        (Box(793, 600, 60, 170), False),  # whole
        (Box(700, 100, 153, 1100), False),  # as large as the main person
    ],
)
def test_only_a_small_bystander_who_is_mostly_outside_is_a_sliver(box, left_out):
    main = Detection(Box(270, 130, 340, 1120), 1.0)
    assert is_sliver(Detection(box, 1.0), main, (1280, 853)) == left_out
