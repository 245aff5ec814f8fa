"""Finding every labelled object under a folder, whatever its layout."""

import os
from collections.abc import Iterator
from pathlib import Path

from tracking_training.datasets.masks import read_davis, read_masked_stills
from tracking_training.datasets.sequences import read_mot, read_sequence
from tracking_training.datasets.stills import read_voc, read_yolo
from tracking_training.datasets.tracks import Track
from tracking_util.errors import InputError

LAYOUTS = (
    "groundtruth_rect.txt (OTB), groundtruth.txt (VOT), gt/gt.txt (MOT), VOC-style XML, "
    "YOLO labels or masks"
)


def _tracks_in(folder: Path, subfolders: set[str], files: list[Path]) -> Iterator[Track]:
    for path in files:
        if path.name == "groundtruth.txt" or path.match("groundtruth_rect*.txt"):
            yield from read_sequence(path)
        elif path.match("gt/gt.txt"):
            yield from read_mot(path)
    if xml := [path for path in files if path.suffix.lower() == ".xml"]:
        yield from read_voc(folder, xml)
    if {"images", "masks"} <= subfolders:
        yield from read_masked_stills(folder)
    elif {"images", "labels"} <= subfolders:
        yield from read_yolo(folder / "labels")
    if {"JPEGImages", "Annotations"} <= subfolders:
        yield from read_davis(folder)


def tracks_under(root: Path) -> list[Track]:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder")
    tracks: list[Track] = []
    for folder, subfolders, names in os.walk(root.resolve(), followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        files = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
        tracks += _tracks_in(Path(folder), set(subfolders), files)
    return tracks


def find_tracks(root: Path) -> list[Track]:
    if not (tracks := tracks_under(root)):
        raise InputError(f"no labelled objects under {root}: expected {LAYOUTS}")
    return tracks
