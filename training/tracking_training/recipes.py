"""For each of our networks: what it is made of, what it is fed, and for how long."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracking_models.pictures import pictures_in
from tracking_training import holdout
from tracking_training.datasets.discovery import find_tracks
from tracking_training.datasets.tracks import Sighting, Track
from tracking_training.networks.classic import ClassicGoturn
from tracking_training.networks.compact import CROP, CompactGoturn
from tracking_training.networks.detail import Detail
from tracking_training.networks.detector import PersonDetector
from tracking_training.networks.edges import Edges
from tracking_training.networks.embedding import Identity
from tracking_training.networks.propagation import Propagation
from tracking_training.samples.crowds import Crowds
from tracking_training.samples.identities import REAL, VIEWS, Identities
from tracking_training.samples.mattes import Mattes
from tracking_training.samples.outlines import Outlines
from tracking_training.samples.pairs import Pairs
from tracking_training.samples.scenes import Scenes
from tracking_training.samples.steps import Steps
from tracking_training.scores import Batches, Score, identity_score, loss_score, tracker_scores
from tracking_util.errors import InputError


class Task(NamedTuple):
    batches: Batches
    size: int  # labelled boxes, masks or crops to train on
    scores: list[Score]


class Recipe(NamedTuple):
    network: Callable[[], Any]
    task: Callable[[argparse.Namespace], Task]
    weights: str  # the shipped file's name
    steps: int  # from ImageNet's weights
    rate: float
    backbone_share: float = 0.06  # of the rate; in a short run ImageNet's features need a nudge


def _sightings(tracks: list[Track]) -> list[Sighting]:
    return [sighting for track in tracks for sighting in track.sightings]


def _masked(folders: list[Path]) -> list[Track]:
    masked = [t for folder in folders for t in find_tracks(folder) if t.sightings[0].mask]
    if not masked:
        raise InputError("this network needs people with masks, in folders images/ and masks/")
    return masked


def _backgrounds(args: argparse.Namespace, *, needed: bool = True) -> list[Path]:
    pictures = pictures_in(args.backgrounds) if args.backgrounds else []
    if needed and not pictures:
        raise InputError(
            "this network needs --backgrounds, a folder of pictures with nobody in them"
        )
    return pictures


def _tracking(args: argparse.Namespace, *, classic: bool) -> Task:
    tracks = [track for folder in args.data for track in find_tracks(folder)]
    tracks, held_out = holdout.split(tracks, args.holdout, args.seed)
    if args.share < 1:
        order = np.random.default_rng(args.seed).permutation(len(tracks))
        tracks = [tracks[index] for index in order[: max(1, round(args.share * len(tracks)))]]
    scenes = Scenes(tracks, _backgrounds(args, needed=False), classic=classic)
    print(f"{len(scenes.videos)} objects in videos, {len(scenes.stills)} in stills")
    return Task(Pairs(scenes, CROP).batch, len(_sightings(tracks)), tracker_scores(held_out))


def _detecting(args: argparse.Namespace) -> Task:
    extras = _sightings(_masked(args.cutouts)), _backgrounds(args)
    splits = [holdout.split(find_tracks(folder), args.holdout, args.seed) for folder in args.data]
    sets, held_out = ([_sightings(parts[i]) for parts in splits if parts[i]] for i in (0, 1))
    scores = [loss_score(Crowds(held_out, *extras).batch)] if held_out else []
    return Task(Crowds(sets, *extras).batch, sum(map(len, sets)), scores)


def _identifying(args: argparse.Namespace) -> Task:
    """Whole people are held out, but never those whom a batch cannot do without."""
    extras = _sightings(_masked(args.cutouts)), _backgrounds(args)
    people: dict[tuple[int, str], list[Path]] = {}
    for number, folder in enumerate(args.data):
        for path in pictures_in(folder):
            people.setdefault((number, path.name.split("_")[0]), []).append(path)
    usable = [person for person, crops in people.items() if len(crops) >= VIEWS]
    most = max(min(holdout.MOST_PEOPLE, len(usable) - REAL), 0)
    held = holdout.chosen(usable, args.holdout, most, np.random.default_rng(args.seed))
    kept = [path for person in usable if person not in held for path in people[person]]
    scores = [identity_score([people[person] for person in sorted(held)])] if len(held) > 1 else []
    with tempfile.TemporaryDirectory() as scratch:
        folders = {folder: Path(scratch, str(n)) for n, folder in enumerate(args.data)}
        for folder in folders.values():
            folder.mkdir()
        for path in kept:
            (folders[path.parent] / path.name).symlink_to(path.absolute())
        return Task(Identities(list(folders.values()), *extras).batch, len(kept), scores)


def _matting(source: Callable[[list[Sighting], int], Any], args: argparse.Namespace) -> Task:
    """`source(sightings, seed).batch` gives the batches."""
    kept, held_out = map(_sightings, holdout.split(_masked(args.data), args.holdout, args.seed))
    scores = [loss_score(source(held_out, args.seed).batch)] if held_out else []
    return Task(source(kept, args.seed).batch, len(kept), scores)


def _propagating(args: argparse.Namespace) -> Task:
    kept, held_out = holdout.split(_masked(args.data), args.holdout, args.seed)
    videos = [track for track in held_out if len(track.sightings) > 2]
    scores = [loss_score(Steps(videos, args.seed).batch)] if videos else []
    return Task(Steps(kept, args.seed).batch, len(_sightings(kept)), scores)


RECIPES = {
    "compact": Recipe(
        CompactGoturn, partial(_tracking, classic=False), "compact_goturn", 5000, 4e-3
    ),
    "classic": Recipe(
        ClassicGoturn, partial(_tracking, classic=True), "classic_goturn", 5000, 2e-3
    ),
    "detector": Recipe(PersonDetector, _detecting, "person_detector", 18000, 3e-3, 0.35),
    "identity": Recipe(Identity, _identifying, "person_embedding", 12000, 3e-3, 0.5),
    "detail": Recipe(Detail, partial(_matting, Mattes), "matting_detail", 3600, 5e-3),
    "edges": Recipe(Edges, partial(_matting, Outlines), "matting_edges", 6000, 6e-3),
    "propagation": Recipe(Propagation, _propagating, "matting_propagation", 11000, 5e-3),
}
