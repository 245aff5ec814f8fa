"""Moving an alpha's edge to where the picture's colours change."""

import cv2
import numpy as np

from tracking_util.arrays import Alpha, Array, Image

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


def stretch(alpha: Alpha, margin: float) -> Alpha:
    """Make nearly clear pixels clear, and nearly solid ones solid."""
    return np.clip((alpha - margin) / (1 - 2 * margin), 0, 1)


def guide(image: Image, alpha: Alpha, radius: int) -> Array:
    """The guided filter (He, Sun and Tang 2010), as coefficients (h, w, 4) of B, G, R and 1.

    They vary slowly, so when enlarged they give a sharp alpha for a larger copy of the image.
    """

    def mean(values: Array) -> Array:
        return cv2.blur(values, (2 * radius + 1,) * 2)

    colour, alpha = image / np.float32(255), alpha[..., None]
    mean_colour, mean_alpha = mean(colour), mean(alpha)[..., None]
    covariance = mean(colour * alpha) - mean_colour * mean_alpha
    variance = (mean(colour * colour) - mean_colour**2).sum(2, keepdims=True)
    slope = covariance / (variance + 2e-3)
    offset = mean_alpha - (slope * mean_colour).sum(2, keepdims=True)
    return mean(np.dstack([slope / 255, offset]))
