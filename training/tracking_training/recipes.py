"""For each of our networks: what it is made of, what it is fed, and for how long."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from tracking_models.pictures import pictures_in
from tracking_training.classic import ClassicGoturn
from tracking_training.compact import CROP, CompactGoturn
from tracking_training.crowds import Crowds
from tracking_training.datasets.discovery import find_tracks
from tracking_training.datasets.tracks import Sighting
from tracking_training.detail import Detail
from tracking_training.detector import PersonDetector
from tracking_training.embedding import Identity
from tracking_training.identities import Identities
from tracking_training.mattes import Mattes
from tracking_training.pairs import Pairs
from tracking_training.scenes import Scenes
from tracking_util.arrays import Array
from tracking_util.errors import InputError

Batches = Callable[[Generator], list[Array]]


class Recipe(NamedTuple):
    network: Callable[[], Any]
    batches: Callable[[argparse.Namespace], Batches]
    weights: str  # the shipped file's name
    steps: int  # from ImageNet's weights
    rate: float
    backbone_share: float = 0.06  # of the rate; in a short run ImageNet's features need a nudge


def _sightings(folder: Path) -> list[Sighting]:
    return [sighting for track in find_tracks(folder) for sighting in track.sightings]


def _masked(folders: list[Path]) -> list[Sighting]:
    masked = [sighting for folder in folders for sighting in _sightings(folder) if sighting.mask]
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


def _pairs(args: argparse.Namespace, *, classic: bool) -> Batches:
    tracks = [track for folder in args.data for track in find_tracks(folder)]
    if args.share < 1:
        order = np.random.default_rng(args.seed).permutation(len(tracks))
        tracks = [tracks[index] for index in order[: max(1, round(args.share * len(tracks)))]]
    scenes = Scenes(tracks, _backgrounds(args, needed=False), classic=classic)
    print(f"{len(scenes.videos)} objects in videos, {len(scenes.stills)} in stills")
    return Pairs(scenes, CROP).batch


def _crowds(args: argparse.Namespace) -> Batches:
    return Crowds(list(map(_sightings, args.data)), _masked(args.cutouts), _backgrounds(args)).batch


def _identities(args: argparse.Namespace) -> Batches:
    return Identities(args.data, _masked(args.cutouts), _backgrounds(args)).batch


def _mattes(args: argparse.Namespace) -> Batches:
    return Mattes(_masked(args.data), args.seed).batch


RECIPES = {
    "compact": Recipe(CompactGoturn, partial(_pairs, classic=False), "compact_goturn", 5000, 4e-3),
    "classic": Recipe(ClassicGoturn, partial(_pairs, classic=True), "classic_goturn", 5000, 2e-3),
    "detector": Recipe(PersonDetector, _crowds, "person_detector", 18000, 3e-3, 0.35),
    "identity": Recipe(Identity, _identities, "person_embedding", 12000, 3e-3, 0.5),
    "detail": Recipe(Detail, _mattes, "matting_detail", 3600, 5e-3),
}
