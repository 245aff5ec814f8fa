"""What goes behind the people: a colour, a picture, or the blurred original."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
import PIL.Image
from PIL import ImageColor, ImageOps

from matting_service.pictures.photos import read_photo
from matting_service.pictures.profiles import converted
from matting_service.stages.foreground import estimate_foreground
from tracking_models.crops import shrunk
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box
from tracking_util.errors import InputError

BLUR_SIDE = 256  # pixels along the copy that is blurred, at the usual strength or more
BLUR = 3.5  # the blur's deviation on that copy, at a strength of 1
WEAKEST, STRONGEST = 0.1, 10.0


class Background(Protocol):
    def behind(self, image: Image, alpha: Array, profile: bytes | None) -> Image:
        """A new array of the image's size, in the numbers of the image's colour profile."""


@dataclass(frozen=True)
class Plain:
    colour: tuple[int, ...]  # BGR, in sRGB

    def behind(self, image: Image, alpha: Array, profile: bytes | None) -> Image:
        colour = converted(np.array([[self.colour]], np.uint8), None, profile)[0, 0]
        return cv2.merge([np.full(alpha.shape, value, np.uint8) for value in colour])


class Picture:
    """Scaled to cover the image, and cut to its shape."""

    def __init__(self, path: Path) -> None:
        self.path, self._photo = path, read_photo(path)
        self._fitted, self._profile = self._photo.visible(), self._photo.profile

    def behind(self, image: Image, alpha: Array, profile: bytes | None) -> Image:
        if (self._fitted.shape, self._profile) != (image.shape, profile):
            fitted = ImageOps.fit(PIL.Image.fromarray(self._photo.visible()), alpha.shape[::-1])
            self._fitted = converted(np.asarray(fitted), self._photo.profile, profile)
            self._profile = profile
        return self._fitted.copy()


@dataclass(frozen=True)
class Blurred:
    strength: float = 1.0

    def __post_init__(self) -> None:
        if not WEAKEST <= self.strength <= STRONGEST:
            raise InputError(
                f"the blur is {self.strength:g}; it must be from {WEAKEST:g} to {STRONGEST:g}"
            )

    def behind(self, image: Image, alpha: Array, profile: bytes | None) -> Image:
        """The people are left out of the blur, or their colours would make a halo round them."""
        scale = min(BLUR_SIDE / min(self.strength, 1) / max(alpha.shape), 1)
        deviation = BLUR * self.strength * scale * max(alpha.shape) / BLUR_SIDE
        weight = (1 - shrunk(alpha, scale) / np.float32(255)) ** 4 + np.float32(1e-4)
        weighted = np.dstack([shrunk(image, scale) * weight[..., None], weight])
        sums = cv2.GaussianBlur(weighted, (0, 0), deviation)
        return cv2.resize(cv2.convertScaleAbs(sums[..., :3] / sums[..., 3:]), alpha.shape[::-1])


def background_named(name: str, blur: float = 1.0) -> Background:
    if name == "blur":
        return Blurred(blur)
    try:
        return Plain(ImageColor.getrgb(name)[2::-1])
    except ValueError:
        if Path(name).is_file():
            return Picture(Path(name))
    raise InputError(
        f"--background {name!r} is not `blur`, a picture that exists, "
        "or a colour such as white or '#00b140'"
    )


def composite(
    image: Image, alpha: Array, background: Background, profile: bytes | None = None
) -> Image:
    """The people of `image`, without their old background's colour, over a new one."""
    result = background.behind(image, alpha, profile)
    inside = Box.of_mask(alpha).grown(1.1).slices(alpha.shape)
    if alpha[inside].size:
        front = estimate_foreground(image[inside], alpha[inside])
        share = cv2.merge([alpha[inside]] * 3)
        back = cv2.multiply(result[inside], cv2.bitwise_not(share), scale=1 / 255)
        result[inside] = cv2.add(cv2.multiply(front, share, scale=1 / 255), back)
    return result
