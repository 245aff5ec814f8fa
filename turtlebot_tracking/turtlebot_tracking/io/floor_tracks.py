"""Everyone's places in a laser's frame, as a table."""

import csv
from typing import TextIO

from turtlebot_tracking.io.tables import FLOOR_COLUMNS
from turtlebot_tracking.sensing.legs import PlacedScan
from turtlebot_tracking.tracking.people.leg_tracks import LegTrack

Row = tuple[float, float, float]  # a stamp, x and y


class FloorTracks:
    """A recording allows hindsight: a person's rows run from the first scan that showed their legs
    to the last, although it takes some scans to tell them from furniture.
    """

    def __init__(self) -> None:
        self._pending: dict[LegTrack, list[Row]] = {}
        self._rows: list[tuple[float, int, float, float]] = []

    def add(self, placed: PlacedScan, tracks: list[LegTrack]) -> None:
        time, scan, pose, stamp = placed
        self._pending = {track: self._pending.get(track, []) for track in tracks}
        for track, rows in self._pending.items():
            x, y = scan.origin.to_local(pose.to_local(track.expected(time))).tolist()
            rows.append((stamp, x, y))
            if track.id and track.time == time:
                self._rows += [(then, track.id, x, y) for then, x, y in rows]
                rows.clear()

    def write(self, file: TextIO) -> int:
        """Returns the number of tracks."""
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(FLOOR_COLUMNS)
        for stamp, number, x, y in sorted(self._rows):
            writer.writerow((f"{stamp:.6f}", number, f"{x:.3f}", f"{y:.3f}"))
        return len({row[1] for row in self._rows})
