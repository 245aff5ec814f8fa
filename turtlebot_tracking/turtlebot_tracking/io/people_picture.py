"""Drawing people with their numbers."""

from collections.abc import Iterable
from pathlib import Path

import cv2

from tracking_util.arrays import Image
from tracking_util.files import replacing
from tracking_util.media.pictures import FORMATS, save_picture
from turtlebot_tracking.tracking.states import TrackedPerson

SUFFIXES = (".jpg", ".jpeg", ".png")
BLUE, WHITE = (230, 120, 20), (255, 255, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def numbered(image: Image, people: Iterable[TrackedPerson]) -> Image:
    drawn, scale = image.copy(), max(image.shape[1] / 640, 0.7)
    boxes = {str(one.id): [round(v) for v in one.box.clipped(image.shape)] for one in people}
    for box in boxes.values():
        cv2.rectangle(drawn, box, BLUE, round(scale))
    for number, (x, y, _, _) in boxes.items():  # last, so that no box crosses a number
        (width, height), _ = cv2.getTextSize(number, FONT, 0.55 * scale, 1)
        pad = round(3 * scale)
        top = max(y - height - 2 * pad, 0)
        cv2.rectangle(drawn, [x, top, width + 2 * pad, height + 2 * pad], BLUE, cv2.FILLED)
        corner = x + pad, top + pad + height
        cv2.putText(drawn, number, corner, FONT, 0.55 * scale, WHITE, 1, cv2.LINE_AA)
    return drawn


def write_picture(path: Path, image: Image) -> None:
    with replacing(path) as partial:
        save_picture(image, partial, kind=FORMATS[path.suffix.lower()])
