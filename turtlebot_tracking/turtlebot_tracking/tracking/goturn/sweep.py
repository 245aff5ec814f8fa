"""Looking over the whole image for an object that no detector knows, a few windows a frame."""

from collections.abc import Iterator
from itertools import count, islice, product

import numpy as np

from tracking_util.arrays import Image
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.goturn.short_term import Prediction, ShortTermTracker

WINDOWS_PER_FRAME = 2
SCALES = (1.0, 0.62, 1.6)
PROMISING = 0.5


def _windows(last: Box, shape: tuple[int, ...]) -> Iterator[Box]:
    """Endless; a shifted grid each round, nearest to the last box first."""
    for turn in count():
        size = np.minimum(last.grown(SCALES[turn % len(SCALES)])[2:], shape[1::-1])
        shift = 0.3 + (turn * 0.382) % 0.6
        steps = (
            np.arange(shift * s, side, 1.2 * s) for s, side in zip(size, shape[1::-1], strict=True)
        )
        centres = sorted(product(*steps), key=lambda c: np.hypot(*np.subtract(c, last.centre)))
        yield from (Box.around(*centre, *size) for centre in centres)


class Sweep:
    def __init__(self, tracker: ShortTermTracker, last: Box, shape: tuple[int, ...]) -> None:
        self._tracker, self._windows = tracker, _windows(last, shape)

    def look(self, image: Image) -> Prediction | None:
        """A promising match, with its box settled by a few more looks."""
        for window in islice(self._windows, WINDOWS_PER_FRAME):
            match = self._tracker.look(image, window)
            for _ in range(4):
                if match.score < PROMISING:
                    break
                match = self._tracker.look(image, match.box)
            else:
                return match
        return None
