"""Noticing where one shot of a video ends and the next begins."""

import cv2
import numpy as np

from tracking_util.arrays import Array, Image

SIZE = (64, 48)  # pixels, at which frames are compared
ALIKE = 0.45  # two shots score below 0.4, and the frames of a shaken camera above 0.6
NOISE = 4.0  # grey levels squared, so that two blank frames are alike


def _detail(grey: Array) -> Array:
    """Without the slow changes of brightness, which any two rooms share."""
    return grey - cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 3)


class Cuts:
    def __init__(self) -> None:
        self._solver = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._solver.setFinestScale(0)
        self._places = np.indices(SIZE[::-1], np.float32)[::-1].transpose(1, 2, 0)
        self._before: Array | None = None

    def is_before(self, image: Image) -> bool:
        """Whether no motion explains how the last frame became this one."""
        small = cv2.resize(image, (4 * SIZE[0], 4 * SIZE[1]))
        grey = cv2.cvtColor(
            cv2.resize(small, SIZE, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY
        )
        before, self._before = self._before, grey
        if before is None:
            return False
        origins = self._places + self._solver.calc(grey, before, None)
        moved = cv2.remap(before, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        old, new = _detail(moved), _detail(grey)
        return bool(2 * np.mean(old * new) + NOISE < ALIKE * (np.mean(old**2 + new**2) + NOISE))
