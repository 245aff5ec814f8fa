"""Masks as log odds, in which independent pieces of evidence add up."""

import numpy as np

from tracking_util.arrays import Alpha, Array

MOST_LOGIT = 6.0  # the largest log odds that a mask stands for


def logits_of(alpha: Alpha) -> Array:
    alpha = alpha.clip(1e-4, 1 - 1e-4)
    return np.log(alpha / (1 - alpha)).clip(-MOST_LOGIT, MOST_LOGIT)


def alpha_of(logits: Array) -> Alpha:
    return (0.5 + np.tanh(logits / 2) / 2).astype(np.float32)
