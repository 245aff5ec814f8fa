"""Taking the old background's colour out of half-transparent pixels."""

import cv2
import numpy as np

from tracking_models.crops import shrunk
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

WORKING_SIDE = 640


def _spread(colour: Array, share: Array) -> Array:
    """Everywhere, the mean colour of the nearest pixels that are pure, or else of the purest."""
    weight = (share > 0.99) + np.float32(1e-4) * share**8 + np.float32(1e-10)
    weighted = np.dstack([colour * weight[..., None], weight])
    total = np.zeros_like(weighted)
    for side, trust in ((5, 1.0), (17, 1e-2), (91, 1e-4)):
        total += trust * cv2.blur(weighted, (side, side))
    return total[..., :3] / (total[..., 3:] + 1e-16)


def estimate_foreground(image: Image, alpha: Array) -> Image:
    """Solve I = aF + (1 - a)B for F, from blurred estimates of F and B (Forte and Pitié 2021).

    `alpha` is bytes. Solid pixels stay as they are, and clear ones become black, hiding the scene.
    """
    foreground = cv2.bitwise_and(image, image, mask=alpha)
    inside = Box.of_mask(alpha > 0).grown(1.1).slices(alpha.shape)
    image, alpha = image[inside], alpha[inside]
    if not alpha.size:
        return foreground
    scale = WORKING_SIDE / max(alpha.shape)
    colour, opacity = (
        shrunk(image, scale).astype(np.float32),
        shrunk(alpha, scale) / np.float32(255),
    )
    front, back = _spread(colour, opacity), _spread(colour, 1 - opacity)
    band = max(1, 1_000_000 // alpha.shape[1])  # rows at a time, to bound memory
    for top in range(0, len(alpha), band):
        rows, columns = np.nonzero((alpha[top : top + band] > 0) & (alpha[top : top + band] < 255))
        rows += top
        small = rows * len(opacity) // len(alpha), columns * opacity.shape[1] // alpha.shape[1]
        a, f, b = alpha[rows, columns, None] / np.float32(255), front[small], back[small]
        # Only the difference from the person's colour that points to the background's is removed.
        seen, towards = image[rows, columns] - f, b - f
        mixed = (seen * towards).sum(1, keepdims=True) / ((towards**2).sum(1, keepdims=True) + 100)
        foreground[inside][rows, columns] = (
            f + a * (seen - mixed.clip(0, 1) * towards) + 0.5
        ).clip(0, 255)
    return foreground
