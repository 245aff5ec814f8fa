"""Finding and decoding the frames of a folder."""

import re
from pathlib import Path

import cv2
import numpy as np

from tracking_util.arrays import Array
from tracking_util.errors import InputError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".ppm", ".pgm"}


def is_picture(path: Path) -> bool:
    """Hidden files are not: macOS leaves a `._a.jpg` beside each `a.jpg` that it copies."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()


def pictures_in(folder: Path) -> list[Path]:
    """In counting order, so that 2.jpg comes before 10.jpg."""

    def order(path: Path) -> list[str | int]:
        parts = re.split(r"(\d+)", path.stem.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted(filter(is_picture, sorted(folder.iterdir())), key=order)


def read_frame(path: Path, flags: int = cv2.IMREAD_COLOR) -> Array:
    data = np.fromfile(path, np.uint8)
    image = cv2.imdecode(data, flags) if data.size else None
    if image is None:
        raise InputError(f"cannot read {path}: it is damaged or not a picture")
    return image
