"""What a view says about whom it shows: a log likelihood ratio, the target against anybody else.

`./run bench likelihoods` fits the weights to labelled videos, real and rendered.
"""

from typing import NamedTuple

import numpy as np

from tracking_util.arrays import Array


class Cues(NamedTuple):
    """Each has one value for each view."""

    similarity: Array  # to the target's gallery
    rival: Array  # the highest similarity to a known stranger
    usual: Array  # the similarity of the target's own recent views
    crowd: Array  # that of the usual stranger here
    stale: Array  # from 0, while the gallery is being added to, towards 1
    ranged: Array  # 1 with depth, by which whoever shares the box is painted out
    taller: Array  # m than the target, or NaN if either's height has not been measured
    hidden: Array  # the share of the body that the view or the gallery does not show
    weak: Array  # 1 less the detector's score


class Weights(NamedTuple):
    """Of the terms in `evidence`, in their order."""

    newcomer: tuple[float, ...]  # against somebody unknown
    rival: tuple[float, ...]  # against a known stranger
    stature: tuple[float, ...]
    fading: tuple[float, ...]  # of appearance, as the view gets poorer


FITTED = Weights(
    newcomer=(-4.95, 8.08, -0.73, -9.63, 4.23, -3.7),
    rival=(-0.38, 7.35),
    stature=(0.39, -0.67),
    fading=(0.4, 0.58),
)


def _closeness(similarity: Array) -> Array:
    """A step in similarity says more, the nearer it is to 1."""
    return -np.log(1.03 - similarity)


def evidence(cues: Cues, weights: Weights = FITTED) -> Array:
    own, rival, usual = map(_closeness, cues[:3])
    ones, stale = np.ones_like(own), cues.stale
    newcomer = np.dot(weights.newcomer, (ones, own, usual, cues.crowd, stale, stale * cues.ranged))
    known = np.dot(weights.rival, (ones, own - rival))
    fading = np.exp(-np.dot(weights.fading, (cues.hidden, cues.weak)))
    misfit = np.tanh(np.abs(cues.taller) / 0.2)  # beyond that, more likely the box is wrong
    stature = np.nan_to_num(np.dot(weights.stature, (ones, misfit)))
    return stature - fading * np.logaddexp(-newcomer, -known)
