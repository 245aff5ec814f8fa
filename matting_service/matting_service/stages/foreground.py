"""Taking the old background's colour out of half-transparent pixels."""

import cv2
import numpy as np

from tracking_models.crops import resized
from tracking_util.arrays import Array, Image
from tracking_util.boxes import Box

WORKING_SIDE = 640
FAR_SIDE, FAR_STEP = 91, 4  # pixels across the widest blur, and across one of its cells
SHARES = np.linspace(0, 1, 256, dtype=np.float32)
PURITY = (SHARES > 0.99) + np.float32(1e-4) * SHARES**8 + np.float32(1e-10)  # by alpha


def _spread(colour: Array, share: Array) -> list[Array]:
    """Sums of the colours of pure pixels, or else of the purest, with their weights: near and far.

    `colour` has a fourth channel of ones, and `share` is bytes.
    """
    weighted = colour * cv2.merge([cv2.LUT(share, PURITY)] * 4)
    near = cv2.scaleAdd(cv2.blur(weighted, (17, 17)), 1e-2, cv2.blur(weighted, (5, 5)))
    size = [-(-side // FAR_STEP) for side in share.shape[::-1]]
    far = cv2.resize(weighted, size, interpolation=cv2.INTER_AREA)
    return [near, 1e-4 * cv2.blur(far, (FAR_SIDE // FAR_STEP | 1,) * 2)]


def _colours_at(sums: list[Array], rows: Array, columns: Array, shape: tuple[int, ...]) -> Array:
    near, far = (s[rows * len(s) // shape[0], columns * s.shape[1] // shape[1]] for s in sums)
    total = near + far
    return total[:, :3] / (total[:, 3:] + 1e-16)


def estimate_foreground(image: Image, alpha: Array) -> Image:
    """Solve I = aF + (1 - a)B for F, from blurred estimates of F and B (Forte and Pitié 2021).

    `alpha` is bytes. Solid pixels stay as they are, and clear ones become black, hiding the scene.
    """
    foreground = cv2.bitwise_and(image, image, mask=alpha)
    inside = Box.of_mask(alpha).grown(1.1).slices(alpha.shape)
    image, alpha = image[inside], alpha[inside]
    if not alpha.size:
        return foreground
    scale = min(WORKING_SIDE / max(alpha.shape), 1)
    size = max(1, round(scale * alpha.shape[1])), max(1, round(scale * len(alpha)))
    small, opacity = resized(image, size), resized(alpha, size)
    colour = cv2.merge([*cv2.split(small), np.ones_like(opacity)]).astype(np.float32)
    front, back = _spread(colour, opacity), _spread(colour, 255 - opacity)
    band = max(1, 1_000_000 // alpha.shape[1])  # rows at a time, to bound memory
    for top in range(0, len(alpha), band):
        partial = np.flatnonzero(cv2.inRange(alpha[top : top + band], 1, 254).view(bool))
        rows, columns = np.divmod(partial + top * alpha.shape[1], alpha.shape[1])
        f, b = (_colours_at(sums, rows, columns, alpha.shape) for sums in (front, back))
        a = alpha[rows, columns, None] / np.float32(255)
        # Only the difference from the person's colour that points to the background's is removed.
        seen, towards = image[rows, columns] - f, b - f
        mixed = (seen * towards).sum(1, keepdims=True) / ((towards**2).sum(1, keepdims=True) + 100)
        foreground[inside][rows, columns] = (
            f + a * (seen - mixed.clip(0, 1) * towards) + 0.5
        ).clip(0, 255)
    return foreground
