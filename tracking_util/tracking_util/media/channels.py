"""A caller's arrays, in whichever order of channels they say, as our own BGR."""

from typing import Literal

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.errors import InputError

Channels = Literal["rgb", "bgr"]


def swapped(pixels: Array, channels: Channels) -> Array:
    """From that order to BGR, or back. Grey and alpha stay as they are."""
    if channels not in ("rgb", "bgr"):
        raise InputError(f"channels is {channels!r}; choose rgb or bgr")
    is_picture = isinstance(pixels, np.ndarray) and pixels.ndim >= 2 and pixels.size
    if not (is_picture and pixels.dtype == np.uint8 and pixels.shape[2:] in ((), (3,), (4,))):
        found = f"{getattr(pixels, 'dtype', type(pixels).__name__)} {getattr(pixels, 'shape', '')}"
        raise InputError(
            f"a picture must be a uint8 array (h, w), (h, w, 3) or (h, w, 4), not {found.strip()}"
        )
    if channels == "bgr" or pixels.ndim == 2:
        return np.ascontiguousarray(pixels)
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
