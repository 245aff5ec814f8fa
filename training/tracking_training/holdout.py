"""Setting part of the data aside, so that a network is scored on what it has not seen."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from tracking_models.pictures import pictures_in
from tracking_training.datasets.tracks import Track

T = TypeVar("T")
MOST_VIDEOS, MOST_STILLS, MOST_PEOPLE = 10, 200, 100  # more would only make scoring slow


def chosen(items: Collection[T], share: float, most: int, random: Generator) -> set[T]:
    """Never all of them."""
    count, ordered = min(round(share * len(items)), most, max(len(items) - 1, 0)), list(items)
    return {ordered[index] for index in random.permutation(len(items))[:count]}


def _held_out_pictures(tracks: list[Track], share: float, random: Generator) -> set[Path]:
    """Whole videos if there are enough, or else the end of each: frames side by side are alike."""
    videos: dict[Path, set[Path]] = defaultdict(set)
    for track in (track for track in tracks if len(track.sightings) > 1):
        videos[track.sightings[0].image.parent] |= {s.image for s in track.sightings}
    stills = {t.sightings[0].image for t in tracks if len(t.sightings) == 1}
    held = chosen(sorted(stills.difference(*videos.values())), share, MOST_STILLS, random)
    if share * len(videos) >= 1:
        return held.union(*(videos[v] for v in chosen(sorted(videos), share, MOST_VIDEOS, random)))
    for folder, labelled in videos.items():
        frames = [path for path in pictures_in(folder) if path in labelled]
        held.update(frames[len(frames) - round(share * len(frames)) :])
    return held


def split(tracks: list[Track], share: float, seed: int) -> tuple[list[Track], list[Track]]:
    """The tracks to train on, and those to score on. No picture is in both."""
    held = _held_out_pictures(tracks, share, np.random.default_rng(seed))

    def part(is_held: bool) -> list[Track]:
        kept = ([s for s in t.sightings if (s.image in held) == is_held] for t in tracks)
        return [replace(t, sightings=own) for t, own in zip(tracks, kept, strict=True) if own]

    return part(False), part(True)
