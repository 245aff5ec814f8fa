"""The real nodes against Gazebo, in lockstep."""

import csv
import json
import os
import signal
import subprocess
import sys

import cv2
import pytest

from tracking_system_tests.harness import Program, until

pytestmark = pytest.mark.skipif(
    "TRACKING_GAZEBO_PREFIX" not in os.environ, reason="needs the Gazebo that ./run test installs"
)


def simulate(*words):
    """Lockstep can wait for the processor, and the tests in real time beside it cannot."""
    command = ["nice", "-n", "10", sys.executable, "-m", "tracking_simulation.command"]
    subprocess.run([*command, *map(str, words)], check=True, timeout=1500)


def run(output, *words):
    simulate(*words, "--output", output)
    with (output / "trace.csv").open() as trace:
        return json.loads((output / "report.json").read_text()), list(csv.DictReader(trace))


def test_the_demo(tmp_path):
    report, trace = run(tmp_path, "demo")
    assert (report["failures"], report["collisions"]) == ([], 0)
    assert report["distance_error_m"] <= 0.3
    assert (
        len(trace)
        == cv2.VideoCapture(str(tmp_path / "video.mp4")).get(cv2.CAP_PROP_FRAME_COUNT)
        == 300
    )
    assert cv2.imread(str(tmp_path / "paths.png")).std() > 10


def test_three_scenarios(tmp_path):
    options = ("--seed", 1, "--width", 320, "--jobs", 2, "--output", tmp_path)
    simulate("crossing", "stairs", "clutter", *options)
    with (tmp_path / "runs.csv").open() as runs:
        assert [row["failures"] for row in csv.DictReader(runs)] == [""] * 3


def test_the_command_is_zero_within_300_ms_of_any_silence(tmp_path):
    faults = {"no_colour": 3, "no_depth": 6, "no_odometry": 9}
    scenario = {
        "room": [[-2, -3], [12, 3]],
        "duration": 10,
        "target": {"speed": 0.4, "path": [{"at": [2, 0], "wait": 1}, [10, 0]]},
        "faults": [{"kind": k, "time": time + 0.05, "duration": 1} for k, time in faults.items()],
    }
    (tmp_path / "silences.yaml").write_text(json.dumps(scenario))
    trace = {
        float(row["time"]): row
        for row in run(tmp_path, tmp_path / "silences.yaml", "--width", 320)[1]
    }
    for time in faults.values():
        assert float(trace[time]["linear"]) > 0.1
        for later in (0.3, 0.6, 1.0):
            row = trace[round(time + later, 1)]
            assert (float(row["linear"]), float(row["angular"])) == (0, 0)


def test_ctrl_c_ends_the_live_demo():
    command = (sys.executable, "-m", "tracking_simulation.command", "demo", "--live")
    with Program(*command, "--width", 320) as demo:
        until(lambda: "?token=" in demo.output, "the page's link")
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(60) == 0


def test_the_centroid_follower_is_not_judged_idle_while_it_drives(tmp_path):
    scenario = {"room": [[-2, -3], [6, 3]], "duration": 4, "target": {"path": [[2, 0], [4, 0]]}}
    (tmp_path / "brief.yaml").write_text(json.dumps(scenario))
    options = ("--system", "centroid", "--width", 320, "--no-video")
    _, trace = run(tmp_path / "run", tmp_path / "brief.yaml", *options)
    driving = [row["activity"] for row in trace if float(row["linear"]) > 0.1]
    assert driving.count("idle") < 3 < len(driving)
