"""The pictures that are made from a matte, and saving them."""

from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
from PIL.PngImagePlugin import PngInfo

from matting_service.photos import Photo, over
from matting_service.pipeline import Matte
from matting_service.stages.foreground import estimate_foreground
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

SOFTWARE = "matting_service"  # marks our PNGs, so that a later run does not take them for inputs
GREEN = (64, 177, 0)


def final_alpha(photo: Photo, matte: Matte) -> Array:
    return matte.alpha if photo.opacity is None else np.minimum(matte.alpha, photo.opacity)


def cutout(photo: Photo, matte: Matte) -> Array:
    """BGRA."""
    alpha = final_alpha(photo, matte)
    colours = estimate_foreground(photo.image, alpha)
    return cv2.merge([*cv2.split(colours), alpha])


def on_background(bgra: Array, colour: tuple[int, ...]) -> Image:
    return over(np.ascontiguousarray(bgra[..., :3]), np.ascontiguousarray(bgra[..., 3]), colour)


def cropped(pixels: Array, alpha: Array) -> Array:
    box = Box.of_mask(alpha > 0)
    return pixels[box.slices(alpha.shape)] if box.area else pixels


def sheet(photo: Photo, matte: Matte) -> Image:
    """The picture with its boxes, the mask after each stage, and the cut-out, side by side."""
    progress, (height, width) = matte.progress, matte.alpha.shape
    picture = cv2.resize(photo.visible(), progress.size, interpolation=cv2.INTER_AREA)
    for box in matte.boxes:
        scaled = box.scaled(progress.size[0] / width, progress.size[1] / height)
        cv2.rectangle(picture, [round(value) for value in scaled], GREEN, 2)
    panels = {"detect": picture}
    for stage, alpha in progress.previews.items():
        panels[stage] = cv2.cvtColor(cv2.convertScaleAbs(alpha, alpha=255), cv2.COLOR_GRAY2BGR)
    result = on_background(cutout(photo, matte), GREEN)
    panels["result"] = cv2.resize(result, progress.size, interpolation=cv2.INTER_AREA)
    titled = []
    for stage, panel in panels.items():
        titled.append(cv2.copyMakeBorder(panel, 26, 3, 3, 3, cv2.BORDER_CONSTANT, value=(255,) * 3))
        time = f", {progress.milliseconds[stage]:.0f} ms" if stage in progress.milliseconds else ""
        cv2.putText(
            titled[-1],
            stage + time,
            (5, 18),
            cv2.FONT_HERSHEY_SIMPLEX,
            0.55,
            (0, 0, 0),
            1,
            cv2.LINE_AA,
        )
    across = min(4, len(titled))
    titled += [np.full_like(titled[0], 255)] * (-len(titled) % across)
    return np.vstack([np.hstack(titled[i : i + across]) for i in range(0, len(titled), across)])


def save_png(pixels: Array, path: Path | BinaryIO, profile: bytes | None = None) -> None:
    """Grey, BGR or BGRA. No other metadata is carried over, so no place or time."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(
            pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB
        )
    notes = PngInfo()
    notes.add_text("Software", SOFTWARE)
    profile = profile if pixels.ndim == 3 else None
    PIL.Image.fromarray(pixels).save(
        path, "PNG", pnginfo=notes, icc_profile=profile, compress_level=2
    )


def is_our_output(path: Path) -> bool:
    try:
        with PIL.Image.open(path, formats=["PNG"]) as picture:
            return bool(picture.info.get("Software") == SOFTWARE)
    except (OSError, ValueError, PIL.Image.DecompressionBombError):
        return False
