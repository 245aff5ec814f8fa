"""Fit the tracker's likelihoods to labelled views of real and of rendered people."""

import pickle
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from tracking_models.embedding import PartEmbedder
from tracking_system_tests.benchmarks.bench import Bench, MissingInput, table
from tracking_system_tests.benchmarks.tracking import labelled_views
from tracking_system_tests.benchmarks.tracking.labelled_views import NOBODY, Moment
from tracking_util.arrays import Array
from tracking_util.files import replacing
from turtlebot_tracking.tracking.identity.appearance import Appearance
from turtlebot_tracking.tracking.identity.likelihoods import FITTED, Cues, Weights, evidence
from turtlebot_tracking.tracking.settings import PeopleSettings

LEARNT = (1, 2, 4, 7, 11, 20, 30, 45, 70)  # numbers of views after which the gallery is tried
TRIES, LONGEST_GAP = 12, 300  # later frames on which it is tried, and the most frames to them
HIDDEN = (0.25, 0.55)  # between a whole person, legs and shins
RIDGE = 4e-5


class Samples(NamedTuple):
    is_target: Array
    cues: Cues


def _cues(appearance: Appearance, moment: Moment, *, has_depth: bool) -> Cues:
    people, keys = [view.person for view in moment.views], [view.who for view in moment.views]

    def placed(stranger: int) -> Array:
        return np.where([stranger == key or stranger not in keys for key in keys], 0, -np.inf)

    return appearance.cues(moment.time, people, placed, has_depth=has_depth)


def _trials(
    video: list[Moment], who: int, frames: list[int], random: np.random.Generator, *, rendered: bool
) -> Iterator[tuple[int | None, Array]]:
    """The target is learnt on `frames`, by the labels. Yields later views' labels and cues."""
    appearance = None
    for count, index in enumerate(frames[: LEARNT[-1]], 1):
        time, views = video[index]
        own = next(n for n, view in enumerate(views) if view.who == who and view.is_clean)
        appearance = appearance or Appearance(
            time, views[own].person, PartEmbedder.similarity, PeopleSettings()
        )
        alike = _cues(appearance, video[index], has_depth=rendered).similarity
        if count > 1:
            appearance.learn_target(time, views[own].person, alike[own])
        for view, similarity in zip(views, alike, strict=True):
            if view.is_clean and view.who not in (None, who):
                appearance.learn_stranger(view.who, view.person, similarity)
        if count not in LEARNT:
            continue
        for later in index + np.exp(random.uniform(0, np.log(LONGEST_GAP), TRIES)).astype(int):
            if later < len(video) and video[later].views:
                cues = np.transpose(_cues(appearance, video[later], has_depth=rendered))
                yield from zip((view.who for view in video[later].views), cues, strict=True)


def _rows(video: list[Moment], *, rendered: bool) -> Array:
    """Everybody in turn is the target. Each row is whether a view is of them, and its cues."""
    random, rows = np.random.default_rng(0), []
    clean = [{view.who for view in views if view.is_clean} for _, views in video]
    labels = [{view.who for view in views} - {None} for _, views in video]
    for who in sorted(one for one in set().union(*clean) if one is not None and one != NOBODY):
        frames = [index for index, found in enumerate(clean) if who in found]
        if len(frames) < 15:
            continue
        # MOTChallenge gives a new id to somebody who returns, so a stranger must be seen with them.
        known = {NOBODY}.union(*(found for found in labels if rendered or who in found))
        for start in random.choice(frames[:-10], min(len(frames) // 25 + 1, 6 if rendered else 3)):
            trials = _trials(video, who, frames[frames.index(start) :], random, rendered=rendered)
            rows += [[label == who, *cues] for label, cues in trials if label in known]
    found = np.reshape(rows, (-1, 1 + len(Cues._fields)))
    return found[
        (found[:, 0] > 0) | (np.random.default_rng(0).random(len(found)) < (rendered or 0.2))
    ]


def samples(videos: list[list[Moment]], *, rendered: bool) -> Samples:
    is_target, *cues = np.vstack([_rows(video, rendered=rendered) for video in videos]).T.copy()
    return Samples(is_target > 0, Cues(*cues))


def _balance(found: Samples) -> Array:
    """Target and strangers weigh the same in each kind of view, so that the odds are a ratio."""
    kinds = np.digitize(found.cues.hidden, HIDDEN) + 3 * (found.cues.stale > 0.4)
    weights = np.zeros(len(kinds))
    for kind in np.unique(kinds):
        is_target = found.is_target[kinds == kind]
        if 0 < (share := is_target.mean()) < 1:
            trust = min(is_target.sum(), (~is_target).sum(), 30) / 30
            weights[kinds == kind] = trust * np.where(is_target, 1 / share, 1 / (1 - share))
    return weights / weights.sum()


def _weights(values: Array) -> Weights:
    ends = np.cumsum([len(part) for part in FITTED])[:-1]
    return Weights(*(tuple(part.tolist()) for part in np.split(values, ends)))


def fit(sets: list[Samples]) -> Weights:
    """By logistic loss, with and without the known strangers. Each set counts the same."""
    balanced = [(one.cues, np.where(one.is_target, -1, 1), _balance(one)) for one in sets]

    def loss(values: Array) -> float:
        weights = _weights(values)
        return RIDGE * float(values @ values) + sum(
            float(shares @ np.logaddexp(0, signs * evidence(cues, used)))
            for cues, signs, shares in balanced
            for used in (weights, weights._replace(rival=(30.0, 0.0)))
        )

    start = np.concatenate(FITTED)
    return _weights(minimize(loss, start, method="L-BFGS-B", options={"ftol": 1e-6}).x.round(2))


def _described(name: str, found: Samples, weights: Weights) -> Iterator[list[str]]:
    odds, kinds = evidence(found.cues, weights), np.digitize(found.cues.hidden, HIDDEN)
    for kind, shown in enumerate(("whole", "legs", "shins")):
        chosen = (kinds == kind) & (found.cues.stale > 0.4)
        own, others = odds[chosen & found.is_target], odds[chosen & ~found.is_target]
        if len(own) and len(others):
            cells = np.percentile(own, [5, 50]), np.percentile(others, [50, 99])
            yield [name, shown, *("{:.1f}, {:.1f}".format(*cell) for cell in cells)]


def _rendered(bench: Bench, family: str, seed: int) -> list[Moment]:
    path = bench.place("views", family, seed).with_suffix(".pickle")
    if not path.exists():
        with replacing(path) as partial:
            partial.write_bytes(pickle.dumps(labelled_views.rendered(family, seed)))
    return pickle.loads(path.read_bytes())


def report(bench: Bench) -> None:
    if not (bench.mot and (sequence := bench.mot / "PETS09-S2L1").is_dir()):
        raise MissingInput("give --mot, a folder that holds MOTChallenge's PETS09-S2L1")
    runs = [_rendered(bench, *run) for run in labelled_views.RUNS]
    sets = {
        "real": samples(labelled_views.real(sequence), rendered=False),
        "rendered": samples(runs, rendered=True),
    }
    print(f"FITTED = {(weights := fit(list(sets.values())))}")
    table(
        "Log odds of one view, after a gap",
        ["People", "Shown", "The target: 5th, 50th percentile", "Strangers: 50th, 99th"],
        [row for name, found in sets.items() for row in _described(name, found, weights)],
    )
