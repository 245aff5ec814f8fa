"""The paper's GOTURN at run time: the previous frame as the template, and four corners out."""

import math

import cv2
import numpy as np

from tracking_models.crops import crop
from tracking_models.session import Session
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.goturn.short_term import Prediction, sane

GROWTH = 1.6  # the most that a side may change in one frame; training stops at 1.4
LEAST_CONTRAST = 1.0  # grey levels of spread, below which a crop shows nothing


class ClassicGoturn:
    """It has no confidence: the score is 1, or 0 when the network's box cannot be believed."""

    def __init__(self, session: Session, k1: float, k2: float) -> None:
        self.session = session
        self._k1, self._k2 = k1, k2
        shape = session.inputs["target"]
        if len(shape) != 4 or not shape[1] or shape[3] != 3 or "border" not in session.metadata:
            raise session.mismatch("a GOTURN written by `./run train` or `./run convert`")
        self._size = (shape[1], shape[1])
        self._border = session.metadata["border"]
        self._target = self._last_search = np.zeros(0)

    def start(self, image: Image, box: Box) -> None:
        self._target = self._crop(image, box.grown(self._k1))
        same = self._k1 == self._k2
        self._last_search = self._target if same else self._crop(image, box.grown(self._k2))

    def learn(self, image: Image, box: Box, *, eager: bool = False) -> None:
        self.start(image, box)

    refresh = start

    def look(self, image: Image, near: Box) -> Prediction:
        region = near.grown(self._k2)
        search = self._crop(image, region)
        # With only the previous frame to go by, its small errors would add up while nothing moves.
        if np.abs(search - self._last_search).mean() < LEAST_CONTRAST:
            return Prediction(near, 1.0)
        corners = self.session.run({"target": self._target, "search": search})[0].ravel().tolist()
        box = Box.between(*corners).scaled(region.w, region.h).moved(region.x, region.y)
        believable = (
            all(map(math.isfinite, box))
            and all(1 / GROWTH <= side <= GROWTH for side in (box.w / near.w, box.h / near.h))
            and region.contains(*box.centre)
            and box.clipped(image.shape).area > 0.25 * box.area
            and image[box.slices(image.shape)][::4, ::4].std((0, 1)).max() > LEAST_CONTRAST
        )
        return Prediction(sane(box, image.shape), 1.0) if believable else Prediction(near, 0.0)

    def _crop(self, image: Image, region: Box) -> Array:
        """Released networks were trained on aliased crops, each with its own border."""
        if self._border == "grey":
            return crop(image, region, self._size)[None].astype(np.float32)
        sx, sy = region.w / self._size[0], region.h / self._size[1]
        to_image = np.array([[sx, 0, region.x + (sx - 1) / 2], [0, sy, region.y + (sy - 1) / 2]])
        mode = cv2.BORDER_REPLICATE if self._border == "replicate" else cv2.BORDER_CONSTANT
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(image, to_image, self._size, flags=flags, borderMode=mode)
        return patch[None].astype(np.float32)
