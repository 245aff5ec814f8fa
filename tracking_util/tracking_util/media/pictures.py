"""Saving pictures, marked so that a later run knows them from a user's own."""

from pathlib import Path
from typing import Any, BinaryIO

import cv2
import PIL.Image
from PIL.ExifTags import Base
from PIL.PngImagePlugin import PngInfo

from tracking_util.arrays import Array
from tracking_util.errors import InputError
from tracking_util.results import MARKS, SOFTWARE

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
LONGEST_WEBP = 16383  # pixels
QUALITY = 92


def _options(kind: str) -> dict[str, Any]:
    if kind == "PNG":
        notes = PngInfo()
        notes.add_text("Software", SOFTWARE)
        return {"pnginfo": notes, "compress_level": 2}
    exif = PIL.Image.Exif()
    exif[Base.Software] = SOFTWARE
    return {"exif": exif, "quality": QUALITY}


def save_picture(
    pixels: Array, path: Path | BinaryIO, profile: bytes | None = None, kind: str = "PNG"
) -> None:
    """Grey, BGR or BGRA. No other metadata is carried over, so no place or time."""
    if kind == "WEBP" and max(pixels.shape[:2]) > LONGEST_WEBP:
        raise InputError(f"a WebP picture has at most {LONGEST_WEBP} pixels on a side; use PNG")
    options = _options(kind)
    if pixels.ndim == 3:
        order = cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB
        pixels = cv2.cvtColor(pixels, order)
        options |= {"icc_profile": profile} if profile else {}
    PIL.Image.fromarray(pixels).save(path, kind, **options)


def is_our_picture(path: Path) -> bool:
    try:
        with PIL.Image.open(path, formats=list(FORMATS.values())) as picture:
            is_png = picture.format == "PNG"
            mark = picture.info.get("Software") if is_png else picture.getexif().get(Base.Software)
            return mark in MARKS
    except (OSError, ValueError, PIL.Image.DecompressionBombError):
        return False
