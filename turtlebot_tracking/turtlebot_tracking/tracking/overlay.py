"""Drawing an estimate on its frame."""

import cv2

from tracking_util.arrays import Image
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.states import Status

GREEN, AMBER, RED, WHITE = (80, 220, 60), (0, 190, 255), (70, 70, 255), (255, 255, 255)
COLOURS = {Status.NO_TARGET: WHITE, Status.TRACKING: GREEN, Status.LOST: RED}


def annotated(image: Image, status: Status, box: Box | None, note: str = "") -> Image:
    drawn, colour = image.copy(), COLOURS.get(status, AMBER)
    scale = max(image.shape[1] / 640, 0.5)
    if box:
        cv2.rectangle(drawn, [round(value) for value in box], colour, round(2 * scale))
    drawn[-round(28 * scale) :] //= 3
    corner = round(8 * scale), len(drawn) - round(8 * scale)
    text = f"{status.word.replace('_', ' ')}  {note}"
    cv2.putText(drawn, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.6 * scale, colour, 1, cv2.LINE_AA)
    return drawn
