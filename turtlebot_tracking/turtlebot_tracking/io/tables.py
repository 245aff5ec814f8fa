"""The CSV files that `track` writes."""

import csv
from typing import TextIO

from tracking_util.results import begins_with
from turtlebot_tracking.tracking.frames import Frame
from turtlebot_tracking.tracking.states import Estimate, TrackedPerson

COLUMNS = ("frame", "x", "y", "w", "h", "score", "status", "ms")
_MOT_ROW = r"\d+,\d+,(-?\d+\.\d\d,){4}\d\.\d{3},-1,-1,-1\n"
FLOOR_COLUMNS = ("time", "id", "x", "y")
_FLOOR_START = rf"{','.join(FLOOR_COLUMNS)}\n(\d+\.\d{{6}},\d+(,-?\d+\.\d{{3}}){{2}}\n|$)"
is_our_table = begins_with(rf"{','.join(COLUMNS)}(,range)?\n|{_MOT_ROW}|{_FLOOR_START}")


def range_of(frame: Frame, estimate: Estimate) -> float | None:
    if frame.surroundings and estimate.place is not None:
        return frame.surroundings.pose.polar(estimate.place)[0]
    return None


class TargetTable:
    """One row for each frame."""

    def __init__(self, file: TextIO, *, ranged: bool) -> None:
        columns = COLUMNS + ("range",) * ranged
        self._rows = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        self._rows.writeheader()

    def add(self, number: int, frame: Frame, estimate: Estimate, ms: float) -> None:
        numbers = {"ms": ms, "range": range_of(frame, estimate)}
        numbers |= estimate.box._asdict() if estimate.box else {}
        row = {name: f"{value:.2f}" for name, value in numbers.items() if value is not None}
        score, status = f"{estimate.score:.3f}", estimate.status.word
        self._rows.writerow({"frame": number, "score": score, "status": status, **row})

    def add_unreadable(self, number: int) -> None:
        self._rows.writerow(
            {"frame": number, "score": "0.000", "status": "unreadable", "ms": "0.00"}
        )


class MotTable:
    """Everyone's tracks as MOTChallenge's tools read them: no header, frames and pixels from 1."""

    def __init__(self, file: TextIO) -> None:
        self._rows = csv.writer(file, lineterminator="\n")

    def add(self, number: int, people: list[TrackedPerson]) -> None:
        for person in people:
            box = (f"{value:.2f}" for value in person.box.moved(1, 1))
            self._rows.writerow([number + 1, person.id, *box, f"{person.score:.3f}", -1, -1, -1])


def write_people(file: TextIO, number: int, people: list[TrackedPerson]) -> None:
    """Those who can be chosen in one frame."""
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(("person", *COLUMNS[:6]))
    for person in people:
        box = (f"{value:.2f}" for value in person.box)
        rows.writerow([person.id, number, *box, f"{person.score:.3f}"])
