"""Random changes of position, light and sharpness."""

import cv2
import numpy as np
from numpy.random import Generator

from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

# The paper's equation 4, and the limit on scale from GOTURN's released code.
SHIFT_SPREAD = 1 / 5
SCALE_SPREAD = 1 / 15
SCALE_LIMIT = 0.4


def laplace_motion(box: Box, random: Generator, widening: float = 1.0) -> Box:
    """Where the box might have been a frame ago. Its centre stays inside the search region."""
    scale = random.laplace(0, SCALE_SPREAD * widening, 2).clip(-SCALE_LIMIT, SCALE_LIMIT) + 1
    size = np.array([box.w, box.h]) * scale
    shift = random.laplace(0, SHIFT_SPREAD * widening, 2).clip(-0.9, 0.9) * size
    return Box.around(*(box.centre + shift), *size)


def relit(image: Image, random: Generator, strength: float = 1.0) -> Image:
    """Another exposure, white balance and gamma."""
    gain = np.exp(strength * (random.normal(0, 0.18) + random.normal(0, 0.035, 3)))
    curve = np.linspace(0, 1, 256)[:, None] ** np.exp(strength * random.normal(0, 0.15))
    table = (255 * curve * gain + strength * random.normal(0, 6)).clip(0, 255)
    return cv2.LUT(image, table.astype(np.uint8)[None])


def degraded(image: Image, random: Generator) -> Image:
    """Sometimes at a lower resolution, or smeared by motion."""
    height, width = image.shape[:2]
    if random.random() < 0.35:
        fx, fy = random.uniform(0.2, 0.7), random.uniform(0.35, 0.9)
        small = cv2.resize(image, None, fx=fx, fy=fy, interpolation=cv2.INTER_AREA)
        image = cv2.resize(small, (width, height))
    if random.random() < 0.15:
        image = cv2.blur(image, (int(random.choice([3, 5, 9])), int(random.choice([1, 3]))))
    return image


def swayed(cutout: Array, random: Generator) -> Array:
    """Bent and stretched row by row, more towards the bottom, as a walker's legs are."""
    margin = cutout.shape[1] // 3
    height, width = cutout.shape[0], cutout.shape[1] + 2 * margin
    rows = np.linspace(0, 1, height)
    knots = np.linspace(0, 1, 4)
    shift = np.interp(rows, knots, random.normal(0, [0.03, 0.02, 0.05, 0.09])) * cutout.shape[1]
    squeeze = np.exp(np.interp(rows, knots, random.normal(0, [0.06, 0.08, 0.12, 0.25])))
    columns = (
        (np.arange(width) - width / 2) * squeeze[:, None] + shift[:, None] + width / 2 - margin
    )
    across = np.broadcast_to(np.arange(height)[:, None], columns.shape)
    return cv2.remap(cutout, columns.astype("f4"), across.astype("f4"), cv2.INTER_LINEAR)
