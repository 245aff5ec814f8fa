"""Networks that give a person's mask for a crop: the stock models, and users' own."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Protocol

import cv2
import numpy as np

from tracking_models import catalogue
from tracking_models.crops import Patch, crop
from tracking_models.session import ONE_THREAD, Compute, Session
from tracking_util.arrays import Alpha, Array, Image
from tracking_util.boxes import Box


class Segmenter(Protocol):
    size: tuple[int, int]  # width and height of the crop that it works best on

    def segment(self, image: Image) -> Alpha:
        """The alpha of a BGR image of `size`."""


def segment_region(
    segmenter: Segmenter, image: Image, region: Box, *, mirror: bool = False
) -> Patch:
    """With `mirror`, the average over the crop and its mirror image."""
    shown = crop(image, region, segmenter.size, padding=0)
    alpha = segmenter.segment(shown)
    if mirror:
        alpha = (alpha + cv2.flip(segmenter.segment(cv2.flip(shown, 1)), 1)) / 2
    return Patch(alpha, region)


def body_region(box: Box) -> Box:
    """The square that Pose expects round a person."""
    side = 1.25 * max(box.w, box.h)
    return Box.around(*box.centre, side, side)


def portrait_region(box: Box, shape: tuple[int, ...]) -> Box:
    """Selfie expects a person who fills a picture with no padding."""
    return Box.around(*box.centre, 1.3 * max(box.w, 0.5 * box.h), 1.15 * box.h).clipped(shape)


class MediaPipeSegmenter:
    size = (256, 256)

    def __init__(self, path: Path, compute: Compute) -> None:
        self._session = Session(path, compute)

    def segment(self, image: Image) -> Alpha:
        rgb = cv2.dnn.blobFromImage(image, 1 / 255, swapRB=True)
        return np.asarray(self._session.run({"rgb": rgb})[0][0, 0])


def _converter() -> ModuleType:
    """Slow to import, and not needed once the models are cached."""
    return import_module("tracking_models.converters.mediapipe")


def pose(compute: Compute = ONE_THREAD) -> Segmenter:
    """Good on a whole body that fills a square crop; poor on portraits."""
    return MediaPipeSegmenter(
        catalogue.converted(catalogue.POSE, lambda path: _converter().convert_pose(path)), compute
    )


def selfie(compute: Compute = ONE_THREAD) -> Segmenter:
    """Good on portraits; marks everyone in view."""
    path = catalogue.converted(catalogue.SELFIE, lambda path: _converter().convert_selfie(path))
    return MediaPipeSegmenter(path, compute)


# What a model subtracts from R, G and B in 0..1, and what it then divides by.
SCALINGS = {
    "modnet": ((0.5,) * 3, (0.5,) * 3),
    "isnet": ((0.5,) * 3, (1.0,) * 3),
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}
# A file does not state its scaling, but each published family has its own fixed size.
SCALING_BY_SIZE = {(1024, 1024): "isnet", (320, 320): "imagenet"}


class OwnSegmenter:
    """A user's MODNet, ISNet, U2-Net or BiRefNet."""

    EXPECTED = "a matting model like MODNet, from RGB (1, 3, h, w) to alpha (1, 1, h, w)"

    def __init__(self, path: Path, compute: Compute = ONE_THREAD, scaling: str = "auto") -> None:
        self._session = Session(path, compute)
        (self._input, shape), *others = self._session.inputs.items()
        if others or len(shape) != 4 or shape[1] not in (3, None):
            raise self._session.mismatch(self.EXPECTED)
        self.size = (shape[3] or 512, shape[2] or 512)
        blank = self._run(np.zeros((*self.size[::-1], 3), np.float32))
        self._gives_logits = bool(blank.min() < -0.001)  # as BiRefNet does
        usual = "imagenet" if self._gives_logits else SCALING_BY_SIZE.get(self.size, "modnet")
        self.scaling = usual if scaling == "auto" else scaling

    def segment(self, image: Image) -> Alpha:
        mean, deviation = SCALINGS[self.scaling]
        output = self._run((image[..., ::-1] / 255 - mean) / deviation)
        if self._gives_logits:
            return 0.5 + np.tanh(output / 2) / 2
        if not np.all(np.abs(output - 0.5) <= 0.501):
            raise self._session.mismatch(f"{self.EXPECTED} in 0..1")
        return output.clip(0, 1)

    def _run(self, rgb: Array) -> Array:
        planes = np.ascontiguousarray(rgb.transpose(2, 0, 1)[None], np.float32)
        output = self._session.run({self._input: planes})[0]
        if output.shape != (1, 1, *rgb.shape[:2]):
            raise self._session.mismatch(self.EXPECTED)
        return np.asarray(output[0, 0], np.float32)
