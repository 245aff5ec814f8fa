"""How far out of focus a part of a picture is."""

import cv2
import numpy as np

from tracking_util.arrays import Array, Image

FINE, COARSE = 0.8, 3.0  # pixels: the two blurs that are compared


def _slopes(grey: Array, sigma: float) -> Array:
    smooth = cv2.GaussianBlur(grey, (0, 0), sigma)
    return cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1))


def blur_radius(image: Image, where: Array) -> float:
    """The deviation in pixels of the Gaussian that has blurred the strongest edges in `where`.

    More blur flattens a sharp edge a lot, and a blurred one little (Zhuo and Sim 2011).
    """
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    # Across an edge of width w, the fourth powers of the slopes add up to a constant over w cubed.
    fine, coarse = (np.mean(_slopes(grey, s)[where] ** 4) + 1e-6 for s in (FINE, COARSE))
    ratio = max((fine / coarse) ** (2 / 3), 1.01)
    return float(np.sqrt(max((COARSE**2 - ratio * FINE**2) / (ratio - 1), 0)))
