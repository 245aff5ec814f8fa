"""A run, frame by frame, as CSV."""

import csv
from pathlib import Path

from tracking_simulation.scoring.activity import Activity
from tracking_simulation.scoring.moment import Moment
from tracking_util.spreadsheets import as_text


def write_trace(moments: list[Moment], activities: list[Activity], path: Path) -> None:
    names = ["target", *(f"stranger{i}" for i in range(1, len(moments[0].walkers)))]
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        places = [f"{name}_{axis}" for name in names for axis in "xy"]
        rest = ["linear", "angular", "range", "bearing", "status", "state", "reason"]
        rest += ["phase", "activity"]
        rows.writerow(["time", "robot_x", "robot_y", "robot_yaw", *places, *rest])
        for m, activity in zip(moments, activities, strict=True):
            true = [value for at in m.walkers for value in ((None, None) if at is None else at)]
            numbers = [m.time, *m.robot, *true, *m.command, *(m.reported or (None, None))]
            words = map(as_text, [m.status, m.state, m.reason, m.phase, activity])
            rows.writerow([*("" if n is None else f"{n:.3f}" for n in numbers), *words])
