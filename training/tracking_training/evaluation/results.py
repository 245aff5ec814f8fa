"""Another program's boxes."""

import sys
from pathlib import Path

from tracking_training.datasets.sequences import numbers_by_line
from tracking_training.evaluation.sequences import Sequence
from tracking_training.evaluation.tables import columns_of, read_rows
from tracking_util.boxes import Box
from tracking_util.errors import InputError


def result_files(results: Path, sequences: list[Sequence]) -> list[Path]:
    """One for each sequence: `results` itself, or the file in it with that sequence's name."""
    if not results.exists():
        raise InputError(f"{results} does not exist")
    if not results.is_dir():
        if len(sequences) > 1:
            raise InputError(
                f"{results} is one file, but there are {len(sequences)} sequences; "
                f"give a folder with a file for each, such as {sequences[0].name}.csv"
            )
        return [results]
    files = []
    for sequence in sequences:
        paths = [results / f"{sequence.name}{suffix}" for suffix in (".csv", ".txt")]
        if not (found := [path for path in paths if path.is_file()]):
            raise InputError(f"there is no {paths[0]}, with the boxes for {sequence.name}")
        files.append(found[0])
    return files


def read_results(path: Path, sequence: Sequence) -> list[Box | None]:
    """A box, or None, for each label."""
    if "frame" in (columns := columns_of(path)):
        return _by_frame(path, sequence)
    boxes = [row.box for row in read_rows(path)] if columns else _without_header(path, sequence)
    if len(boxes) != len(sequence.labels):
        raise InputError(
            f"{path} has {len(boxes)} boxes for {len(sequence.labels)} labelled frames; "
            "give one for each, or add a column called frame"
        )
    return boxes


def _without_header(path: Path, sequence: Sequence) -> list[Box | None]:
    """As OTB's toolkits write them, so pixels count as they do in the labels' own file."""
    rows = numbers_by_line(path)
    if any(len(row) != 4 for row in rows):
        raise InputError(f"{path} needs the header frame,x,y,w,h, or only x,y,w,h on every line")
    boxes = (Box(*row).moved(-sequence.origin, -sequence.origin) for row in rows)
    return [box if box.area > 0 else None for box in boxes]


def _by_frame(path: Path, sequence: Sequence) -> list[Box | None]:
    boxes = {row.frame: row.box for row in read_rows(path)}
    numbers = [label.frame for label in sequence.labels]
    if numbers[0] not in boxes and numbers[-1] + 1 == max(filter(None, boxes), default=0):
        raise InputError(f"{path} seems to count frames from 1; they must count from 0")
    if missing := sum(number not in boxes for number in numbers[1:]):
        note = f"{path} has no row for {missing} of {len(numbers)} frames, which count as no box"
        print(f"warning: {note}", file=sys.stderr)
    return [boxes.get(number) for number in numbers]
