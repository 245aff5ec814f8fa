"""Short videos made from one photo by moving a camera over it, so that every box is exact."""

from collections.abc import Iterator

import cv2
import numpy as np
import skimage.data

from tracking_models.crops import crop
from tracking_training.evaluation.sequences import Label, Sequence, Visibility
from tracking_util.arrays import Image
from tracking_util.boxes import Box
from tracking_util.media.video import USUAL_RATE
from turtlebot_tracking.tracking.frames import Frame

FRAMES = 45
SIZE = (320, 240)
OBJECT = 60  # px, the root of the object's area at the start
# Photos that come with scikit-image, and things in them.
THINGS = {
    "astronaut": [Box(160, 30, 135, 160), Box(355, 0, 110, 285)],
    "camera": [Box(160, 60, 115, 130), Box(250, 135, 80, 65)],
    "chelsea": [Box(130, 80, 85, 70)],
    "coffee": [Box(170, 15, 240, 285)],
    "coins": [Box(183, 100, 45, 45)],
    "rocket": [Box(298, 125, 48, 285)],
}


def clip_of(image: Image, box: Box, seed: int) -> Sequence:
    random, time = np.random.default_rng(seed), np.arange(FRAMES)[:, None] / USUAL_RATE
    waves = np.sin(random.uniform(2, 6, 4) * time) * random.choice([-1, 1], 4)
    views = []
    for across, down, zoom, stretch in waves.tolist():
        scale = box.area**0.5 / OBJECT * np.exp(0.25 * zoom)
        size = np.multiply(SIZE, scale * np.exp([0.1 * stretch, -0.1 * stretch]))
        views.append(Box.around(*(box.centre + size * (0.22 * across, 0.08 * down)), *size))

    def frames() -> Iterator[Frame]:
        return (Frame(i / USUAL_RATE, crop(image, view, SIZE)) for i, view in enumerate(views))

    boxes = (box.moved(-v.x, -v.y).scaled(SIZE[0] / v.w, SIZE[1] / v.h) for v in views)
    labels = [Label(index, seen, Visibility.VISIBLE) for index, seen in enumerate(boxes)]
    return Sequence("a moved photo", labels, frames, scores_start=False)


def general_clips() -> list[Sequence]:
    """They owe nothing to a user's labels, so they show what fine-tuning has made it forget."""
    clips: list[Sequence] = []
    for name, boxes in THINGS.items():
        photo = getattr(skimage.data, name)()
        image = cv2.cvtColor(photo, cv2.COLOR_GRAY2BGR if photo.ndim == 2 else cv2.COLOR_RGB2BGR)
        clips += [clip_of(image, box, len(clips) + index) for index, box in enumerate(boxes)]
    return clips
