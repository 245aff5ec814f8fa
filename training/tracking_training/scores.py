"""The scores that `train` prints before and after."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator

from tracking_models.embedding import PartEmbedder
from tracking_models.pictures import read_frame
from tracking_training.datasets.tracks import Track
from tracking_training.evaluation import protocols
from tracking_training.evaluation.clips import clip_of, general_clips
from tracking_training.evaluation.sequences import Sequence, of_track
from tracking_training.samples.scenes import SMALLEST_SIDE
from tracking_util.arrays import Array
from tracking_util.boxes import Box
from turtlebot_tracking.tracking.pipeline import Pipeline, TrackingSettings

Batches = Callable[[Generator], list[Array]]
NOISE = 0.02  # the share of a score by which it may worsen by chance
MOST_CLIPS, MOST_FRAMES, LOSS_BATCHES, MOST_CROPS = 12, 150, 4, 10


@dataclass(frozen=True)
class Score:
    name: str
    measure: Callable[[Any, Path], float]  # of a network, which is also given as an ONNX file
    is_loss: bool = False

    def has_worsened(self, before: float, after: float) -> bool:
        """Also if `after` is NaN."""
        return not (before - after if self.is_loss else after - before) >= -NOISE * abs(before)


def _auc(sequences: list[Sequence], _: Any, model: Path) -> float:
    start = protocols.starter(Pipeline(TrackingSettings(model=str(model), long_term=False)))
    curves = (protocols.curves_of(protocols.one_pass(start, s), s) for s in sequences)
    return float(np.mean([one.success for one in curves]))


def tracker_scores(held_out: list[Track]) -> list[Score]:
    clips = [replace(t, sightings=t.sightings[:MOST_FRAMES]) for t in held_out]
    videos = [replace(s, scores_start=False) for s in map(of_track, clips) if s.is_usable]
    stills = [t.sightings[0] for t in held_out if len(t.sightings) == 1]
    stills = [s for s in stills if min(s.box.w, s.box.h) >= SMALLEST_SIDE][:MOST_CLIPS]
    sets = {
        "AUC on your held-out frames": videos[:: len(videos) // MOST_CLIPS + 1],
        "AUC on your held-out photos": [
            clip_of(read_frame(s.image), s.box, seed) for seed, s in enumerate(stills)
        ],
        "AUC on other objects": general_clips(),
    }
    return [Score(name, partial(_auc, own)) for name, own in sets.items() if own]


def loss_score(batches: Batches) -> Score:
    fixed = [batches(np.random.default_rng(seed)) for seed in range(LOSS_BATCHES)]

    @torch.no_grad()
    def loss(network: Any, _: Path) -> float:
        losses = [network.eval().loss(*map(torch.from_numpy, arrays)) for arrays in fixed]
        return float(torch.stack(losses).mean())

    return Score("loss on your held-out pictures", loss, is_loss=True)


def identity_score(people: list[list[Path]]) -> Score:
    """Each crop is looked for among all the others. `people` have two crops or more each."""
    crops = [(number, path) for number, own in enumerate(people) for path in own[:MOST_CROPS]]
    who, images = np.array([n for n, _ in crops]), [read_frame(path) for _, path in crops]

    def mean_average_precision(_: Any, model: Path) -> float:
        embedder = PartEmbedder(model)
        found = np.vstack([embedder.embed(i, [Box(0, 0, *i.shape[1::-1])]) for i in images])
        similarity = embedder.similarity(found, found)
        np.fill_diagonal(similarity, -np.inf)
        same = who[np.argsort(-similarity, 1)[:, :-1]] == who[:, None]
        precision = same.cumsum(1) / np.arange(1, len(who))
        return float(((precision * same).sum(1) / same.sum(1)).mean())

    return Score("mAP on your held-out people", mean_average_precision)
