"""What goes behind the people: a colour, a picture, or the blurred original."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
import PIL.Image
from PIL import ImageColor, ImageOps

from matting_service.photos import read_photo
from matting_service.stages.foreground import estimate_foreground
from tracking_models.crops import shrunk
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

BLUR_SIDE, BLUR = 256, 3.5  # pixels along the copy that is blurred, and the blur's deviation there


class Background(Protocol):
    def behind(self, image: Image, alpha: Array) -> Image:
        """A new array of the image's size."""


@dataclass(frozen=True)
class Plain:
    colour: tuple[int, ...]  # BGR

    def behind(self, image: Image, alpha: Array) -> Image:
        return cv2.merge([np.full(alpha.shape, value, np.uint8) for value in self.colour])


class Picture:
    """Scaled to cover the image, and cut to its shape."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._original = self._fitted = read_photo(path).visible()

    def behind(self, image: Image, alpha: Array) -> Image:
        if self._fitted.shape != image.shape:
            fitted = ImageOps.fit(PIL.Image.fromarray(self._original), alpha.shape[::-1])
            self._fitted = np.asarray(fitted)
        return self._fitted.copy()


class Blurred:
    def behind(self, image: Image, alpha: Array) -> Image:
        """The people are left out of the blur, or their colours would make a halo round them."""
        scale = BLUR_SIDE / max(alpha.shape)
        weight = (1 - shrunk(alpha, scale) / np.float32(255)) ** 4 + np.float32(1e-4)
        weighted = np.dstack([shrunk(image, scale) * weight[..., None], weight])
        sums = cv2.GaussianBlur(weighted, (0, 0), BLUR)
        return cv2.resize(cv2.convertScaleAbs(sums[..., :3] / sums[..., 3:]), alpha.shape[::-1])


def background_named(name: str) -> Background:
    if name == "blur":
        return Blurred()
    try:
        return Plain(ImageColor.getrgb(name)[2::-1])
    except ValueError:
        if Path(name).is_file():
            return Picture(Path(name))
    raise InputError(
        f"--background {name!r} is not `blur`, a picture that exists, "
        "or a colour such as white or '#00b140'"
    )


def composite(image: Image, alpha: Array, background: Background) -> Image:
    """The people of `image`, without their old background's colour, over a new one."""
    result = background.behind(image, alpha)
    inside = Box.of_mask(alpha).grown(1.1).slices(alpha.shape)
    if alpha[inside].size:
        front = estimate_foreground(image[inside], alpha[inside])
        share = cv2.merge([alpha[inside]] * 3)
        back = cv2.multiply(result[inside], cv2.bitwise_not(share), scale=1 / 255)
        result[inside] = cv2.add(cv2.multiply(front, share, scale=1 / 255), back)
    return result
