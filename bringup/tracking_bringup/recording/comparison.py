"""Where a replay's commands differ from the recorded ones."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tracking_bringup.recording.timeline import Timeline
from tracking_util.arrays import Array
from tracking_util.spreadsheets import as_text
from turtlebot_tracking.tracking.states import Status

STEP = 0.05  # s between two rows
SLACK = 2  # rows; a robot answers an image some milliseconds later than a replay does
TOLERANCE = (0.02, 0.05)  # m/s and rad/s
SIDES = ("recorded", "replayed")


def _has_match(ones: Array, others: Array) -> Array:
    """For each row, whether it is near the values that the others take within SLACK rows."""
    padded = np.pad(others, [(SLACK, SLACK), (0, 0)], "edge")
    window = np.lib.stride_tricks.sliding_window_view(padded, 2 * SLACK + 1, 0)
    return ((window.min(2) - TOLERANCE <= ones) & (ones <= window.max(2) + TOLERANCE)).all(1)


class Comparison:
    def __init__(self, recorded: Timeline, replayed: Timeline, duration: float) -> None:
        self._times = STEP * np.arange(int(duration / STEP + 1e-6) + 1)
        just_after = self._times + 1e-6
        self._commands = [side.commands_at(just_after) for side in (recorded, replayed)]
        self._states = [side.states_at(just_after) for side in (recorded, replayed)]
        self._differs = ~(_has_match(*self._commands) & _has_match(*self._commands[::-1]))

    def largest(self, rows: slice = slice(None)) -> dict[str, float]:
        linear, angular = np.abs(np.subtract(*self._commands))[rows].max(0).round(4).tolist()
        return {"largest_linear_m_s": linear, "largest_angular_rad_s": angular}

    def differences(self) -> list[dict[str, Any]]:
        """Each stretch of time in which they differ, with the guard's reasons at its start."""
        edges = np.flatnonzero(np.diff(self._differs, prepend=False, append=False)).tolist()
        return [
            {
                "from_s": round(first * STEP, 2),
                "to_s": round(after * STEP, 2),
                **self.largest(slice(first, after)),
                **{
                    f"{side}_reason": own[first][1]
                    for side, own in zip(SIDES, self._states, strict=True)
                },
            }
            for first, after in zip(edges[::2], edges[1::2], strict=True)
        ]

    def write_table(self, path: Path) -> None:
        with path.open("w", newline="") as file:
            rows, parts = csv.writer(file), ("linear", "angular", "status", "reason")
            rows.writerow(["time", "differs", *(f"{s}_{part}" for s in SIDES for part in parts)])
            for index, time in enumerate(self._times):
                row = [f"{time:.2f}", str(int(self._differs[index]))]
                for commands, states in zip(self._commands, self._states, strict=True):
                    status, reason = states[index]
                    row += [f"{value:.3f}" for value in commands[index]]
                    row += [Status(status).word, as_text(reason)]
                rows.writerow(row)

    def plot(self, path: Path) -> None:
        figure = Figure((10, 5), layout="constrained")
        charts = figure.subplots(2, sharex=True)
        for column, label in enumerate(("forward [m/s]", "turn [rad/s]")):
            for side, commands, width in zip(SIDES, self._commands, (3, 1), strict=True):
                charts[column].step(
                    self._times, commands[:, column], where="post", label=side, lw=width
                )
            for span in self.differences():
                charts[column].axvspan(span["from_s"], span["to_s"], color="C3", alpha=0.15, lw=0)
            charts[column].set(ylabel=label)
        charts[0].legend()
        charts[1].set(xlabel="time [s]; the commands differ where it is shaded")
        figure.savefig(path, dpi=100)
