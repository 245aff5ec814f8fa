"""What the real networks did in Gazebo, for each kind of view. `calibration` measures it."""

import json
from bisect import bisect
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tracking_simulation.engines.quick.labels import Figure
from tracking_simulation.people.appearance import Appearance
from tracking_util.arrays import Array

FILE = Path(__file__).with_suffix(".json")
SHARES = np.linspace(0, 1, 21)  # at which a distribution's quantiles are kept
TOPS = (0.6, 0.85, 1.4)  # m up to which a body shows: shins, thighs, the waist, and more
SMALL = 0.14  # of the picture's height, for a metre of somebody
VIEWS = len(TOPS) + 2  # the last is of somebody small
BREADTHS = (0.05, 0.1, 0.17)  # m; somebody who is partly hidden has less
OVERLAPPED = 0.4  # of a box


def view_of(figure: Figure, picture_height: float) -> int:
    is_small = figure.box.h < SMALL * picture_height * (figure.top - figure.bottom)
    return VIEWS - 1 if is_small else bisect(TOPS, figure.top)


def neighbour_of(figure: Figure, figures: list[Figure]) -> Figure | None:
    """A larger one with whom it shares much of its box."""
    larger = (other for other in figures if other.area > figure.area)
    least = OVERLAPPED * figure.box.area
    return next((o for o in larger if o.box.intersection(figure.box).area > least), None)


def kind_of(figure: Figure, figures: list[Figure], picture_height: float) -> tuple[int, int, int]:
    """An index into `Behaviour.scores`."""
    is_overlapped = neighbour_of(figure, figures) is not None
    return view_of(figure, picture_height), bisect(BREADTHS, figure.breadth), int(is_overlapped)


def differences(people: list[Appearance]) -> Array:
    """(2, n, n, 4): for the upper and the lower body, how each pair differs in four respects."""

    def apart(values: list[object]) -> Array:
        shown = np.array(values, float) ** (1 / 2.2)
        return np.square(shown[:, None] - shown).sum(2)

    def unlike(names: list[str]) -> Array:
        return np.not_equal.outer(np.array(names, object), np.array(names, object)).astype(float)

    skin, top = apart([p.skin for p in people]), apart([p.top for p in people])
    trousers = apart([p.trousers for p in people])
    shoes = apart([p.shoes or p.skin for p in people])
    upper = top, unlike([p.top_pattern for p in people]), skin, trousers
    lower = trousers, unlike([p.trousers_pattern for p in people]), shoes, top
    return np.stack([np.dstack(upper), np.dstack(lower)])


def likeness(apart: Array, weights: Array) -> Array:
    """Of two people's mean embeddings. `weights` end with the least and the most that it can be."""
    *scales, least, most = weights
    return least + (most - least) / (1 + apart @ np.array(scales))


@dataclass(frozen=True)
class Behaviour:
    scores: Array  # the detector's quantiles by `kind_of`, with 0 for a miss
    persistence: Array  # the correlation of somebody's rank in those, from one run to the next
    box_errors: Array  # (VIEWS, 2, 4): the mean and spread of each edge, in heights of the box
    merging: Array  # the chance that a missed neighbour is taken into the other's box
    phantoms: Array  # the chance that a detection of nobody begins, and that it goes on
    phantom_boxes: Array  # (n, 5): left, top, width and height as shares of the picture, and score
    likeness: Array  # (2, 6), for `likeness`
    upper_length: Array  # of the upper part's embedding, by the share above the waist at `SHARES`
    variation: (
        Array  # (VIEWS, 2): the share of an embedding that depends on the view, and on chance
    )
    confidences: Array  # GOTURN's quantiles with the target in its search, a stranger, and nobody


@cache
def measured() -> Behaviour:
    return Behaviour(**{k: np.array(v) for k, v in json.loads(FILE.read_text()).items()})
