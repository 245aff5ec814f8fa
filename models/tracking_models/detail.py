"""The matting detail network: what it is shown, and running it."""

from pathlib import Path

import cv2
import numpy as np

from tracking_models.catalogue import WEIGHTS
from tracking_models.crops import Patch, crop
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box

SIZE = (192, 288)


def region_round(box: Box) -> Box:
    """Room beside a person for what they carry, which detectors leave out of the box."""
    width = max(box.w + 0.2 * max(box.w, 0.8 * box.h), 0.55 * box.h)
    return Box.around(*box.centre, width, 1.14 * box.h)


def layers(image: Image, box: Box, body: Patch, portrait: Patch, region: Box) -> Array:
    """Bytes (h, w, 6) over `region`: BGR, two semantic masks, and the person's box."""
    marker = Patch(np.ones((64, 64), np.float32), box)
    masks = [mask.resampled(region, SIZE) for mask in (body, portrait, marker)]
    return np.dstack([crop(image, region, SIZE), np.rint(255 * np.dstack(masks)).astype(np.uint8)])


class DetailNetwork:
    def __init__(
        self, path: Path = WEIGHTS / "matting_detail.onnx", compute: Compute = ONE_THREAD
    ) -> None:
        self._session = Session(path, compute)
        if self._session.inputs != {"layers": [2, *SIZE[::-1], 6]}:
            raise self._session.mismatch("a network written by `./run train --network detail`")

    def refine(self, shown: Array) -> Alpha:
        """Alpha for the output of `layers`, averaged with that of its mirror image."""
        both = self._session.run({"layers": np.stack([shown, shown[:, ::-1]])})[0]
        return np.asarray((both[0] + cv2.flip(both[1], 1)) / 2)
