"""The pictures that are made from a matte."""

import cv2
import numpy as np

from matting_service.pictures.backgrounds import Plain, composite
from matting_service.pictures.photos import Photo
from matting_service.pipeline import Matte
from matting_service.stages.foreground import estimate_foreground
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

GREEN = (64, 177, 0)


def final_alpha(photo: Photo, matte: Matte) -> Array:
    return matte.alpha if photo.opacity is None else np.minimum(matte.alpha, photo.opacity)


def cutout(image: Image, alpha: Array) -> Array:
    """BGRA."""
    return cv2.merge([*cv2.split(estimate_foreground(image, alpha)), alpha])


def cropped(pixels: Array, alpha: Array) -> Array:
    box = Box.of_mask(alpha > 0)
    return pixels[box.slices(alpha.shape)] if box.area else pixels


def sheet(photo: Photo, matte: Matte) -> Image:
    """The picture with its numbered boxes, the mask after each stage, and the cut-out."""
    progress, (height, width) = matte.progress, matte.alpha.shape
    picture = cv2.resize(photo.visible(), progress.size, interpolation=cv2.INTER_AREA)
    for number, box in enumerate(matte.numbered, 1):
        x, y, w, h = map(round, box.scaled(progress.size[0] / width, progress.size[1] / height))
        cv2.rectangle(picture, (x, y, w, h), GREEN, 2)
        cv2.putText(picture, str(number), (x + 4, y + 20), cv2.FONT_HERSHEY_SIMPLEX, 0.7, GREEN, 2)
    panels = {"detect": picture}
    for stage, alpha in progress.previews.items():
        panels[stage] = cv2.cvtColor(cv2.convertScaleAbs(alpha, alpha=255), cv2.COLOR_GRAY2BGR)
    alpha = cv2.resize(matte.alpha, progress.size, interpolation=cv2.INTER_AREA)
    panels["edges" if "edges" in progress.milliseconds else "mask"] = cv2.cvtColor(
        alpha, cv2.COLOR_GRAY2BGR
    )
    result = composite(photo.image, final_alpha(photo, matte), Plain(GREEN))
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
