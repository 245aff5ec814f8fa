"""Videos as folders of frames with a text file of boxes: OTB, VOT and MOT."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tracking_models.pictures import pictures_in
from tracking_training.datasets.tracks import Sighting, Track
from tracking_util.boxes import Box
from tracking_util.errors import InputError

OUT_OF_VIEW = Box(0, 0, 0, 0)
# OTB's labels start at the first frame, except here; only its web page says so.
LATE_STARTS = {("david", 770, 471): 299}


def numbers_by_line(path: Path) -> list[list[float]]:
    """Rows of numbers split by commas, semicolons, tabs or spaces, without the empty lines."""
    rows = []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        fields = line.replace(",", ".") if ";" in line else line  # a European spreadsheet's
        try:
            row = [float(field) for field in re.findall(r'[^\s,;"]+', fields)]
        except ValueError:
            raise InputError(f"{path} line {number}: expected numbers, not {line[:60]!r}") from None
        if row:
            rows.append(row)
    return rows


def frames_of(sequence: Path) -> list[Path]:
    for folder in (sequence / "img", sequence / "color", sequence / "img1", sequence):
        if folder.is_dir() and (frames := pictures_in(folder)):
            return frames
    raise InputError(f"{sequence} has boxes but no frames, in itself or in img, color or img1")


def _box(row: list[float], origin: int) -> Box:
    if not all(map(math.isfinite, row)):
        return OUT_OF_VIEW
    if len(row) == 4:
        box = Box(*row)
    else:
        box = Box.between(min(row[::2]), min(row[1::2]), max(row[::2]), max(row[1::2]))
    return box.moved(-origin, -origin) if box.area else OUT_OF_VIEW


def read_sequence(labels: Path) -> Iterator[Track]:
    """OTB's `groundtruth_rect*.txt`, with pixels counted from 1, or VOT's `groundtruth.txt`."""
    rows = numbers_by_line(labels)
    if not rows:  # OTB's Human4 ships an empty file for its first target
        return
    for number, row in enumerate(rows, 1):
        if len(row) not in (4, 8) or (len(row) != len(rows[0]) and _box(row, 0).area):
            raise InputError(
                f"{labels} box {number} has {len(row)} numbers; "
                "every line needs x,y,w,h, or every line a polygon's four corners"
            )
    sequence = labels.resolve().parent
    frames = frames_of(sequence)
    if len(rows) > len(frames):
        raise InputError(f"{labels} has {len(rows)} boxes for only {len(frames)} frames")
    first = LATE_STARTS.get((sequence.name.lower(), len(frames), len(rows)), 0)
    origin = int(labels.name.startswith("groundtruth_rect"))
    sightings = [
        Sighting(frame, _box(row, origin), corners=tuple(v - origin for v in row if len(row) == 8))
        for frame, row in zip(frames[first:], rows, strict=False)
    ]
    yield Track(sequence.name + "".join(labels.suffixes[:-1]), sightings, origin)


def read_mot(labels: Path) -> Iterator[Track]:
    """MOT's `gt/gt.txt`: frame, identity, x, y, w, h, whether it counts; all from 1."""
    sequence = labels.resolve().parent.parent
    frames = frames_of(sequence)
    people = defaultdict(list)
    for row in sorted(numbers_by_line(labels)):
        if len(row) < 7 or not 1 <= row[0] <= len(frames):
            raise InputError(f"{labels}: {row} is not frame,id,x,y,w,h,flag for one of its frames")
        if row[6]:
            people[int(row[1])].append(Sighting(frames[int(row[0]) - 1], _box(row[2:6], 1)))
    for identity, sightings in people.items():
        yield Track(f"{sequence.name}.{identity}", sightings, origin=1)
