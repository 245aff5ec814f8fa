"""What the frame-to-frame trackers have in common."""

from typing import NamedTuple, Protocol

from tracking_models.session import Session
from tracking_util.arrays import Image
from tracking_util.boxes import Box

SMALLEST_SIDE = 4.0  # px


class Prediction(NamedTuple):
    box: Box
    score: float  # confidence, 0 to 1, that the target is in the box


class ShortTermTracker(Protocol):
    session: Session

    def start(self, image: Image, box: Box) -> None:
        """Forget everything, and take this as the target."""

    def look(self, image: Image, near: Box) -> Prediction:
        """Search round `near`, which stands for the previous box."""

    def learn(self, image: Image, box: Box, *, eager: bool = False) -> None:
        """Take this as what the target looks like now; if `eager`, forget the past sooner."""

    def refresh(self, image: Image, box: Box) -> None:
        """The same, after a gap that has made the recent views out of date."""


def sane(box: Box, shape: tuple[int, ...]) -> Box:
    """The part inside the image, of at least the smallest size."""
    height, width = shape[:2]
    inside = box.clipped(shape)
    w, h = max(inside.w, min(SMALLEST_SIDE, width)), max(inside.h, min(SMALLEST_SIDE, height))
    return Box(min(inside.x, width - w), min(inside.y, height - h), w, h)
