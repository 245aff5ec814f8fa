"""What the picture's colours say about pixels that are unsure."""

import cv2
import numpy as np

from tracking_util.arrays import Alpha, Image

BINS = 16


def colour_evidence(image: Image, alpha: Alpha, strength: float) -> Alpha:
    """Add to the logit the log-ratio of how common each colour is in the person and near them."""
    bins = (image // (256 // BINS)).astype(np.int32) @ np.array([1, BINS, BINS**2], np.int32)
    reach = 1 + max(alpha.shape) // 12
    # Colours close to the outline are the ones that have to be told apart.
    edge = cv2.blur(alpha, (reach, reach))
    weight = 4 * edge * (1 - edge) + 0.02
    counts = [
        np.bincount(bins.ravel(), (weight * side**4).ravel(), BINS**3)
        for side in (alpha, 1 - alpha)
    ]
    inside, outside = (count / (count.sum() + 1e-9) + 3e-4 for count in counts)
    odds = ((inside / outside) ** strength).astype(np.float32)[bins]
    return alpha * odds / (alpha * odds + 1 - alpha)
