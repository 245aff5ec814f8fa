"""A recording as the recorder wrote it in format 2. The sample never changes."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

from tracking_bringup.recording.bag_writer import FILES, is_our_recording
from turtlebot_tracking import track

SAMPLE = Path(__file__).with_name("format_2") / "recording"


def test_it_is_known_as_ours_and_another_recorders_bag_is_not(tmp_path):
    assert all(is_our_recording(SAMPLE / name) for name in FILES)
    assert not is_our_recording(Path(shutil.copy(SAMPLE / "metadata.yaml", tmp_path)))


def test_it_is_tracked_with_its_depth():
    results = list(track(SAMPLE))
    assert [result.status for result in results] == ["tracking"] * 12
    assert 2 < results[-1].range < 2.6


def test_it_replays_and_replaces_only_an_earlier_replay(tmp_path):
    command = [sys.executable, "-m", "tracking_bringup.recording.command", SAMPLE]
    command += ["--output", tmp_path]
    (tmp_path / "commands.csv").write_text("mine")
    refused = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "commands.csv is not an earlier result" in refused.stderr
    (tmp_path / "replay.json").write_text('{"duration_s": 1, "differences": [], "notes": []}')
    subprocess.run(command, check=True, timeout=300)
    with (tmp_path / "commands.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert json.loads((tmp_path / "replay.json").read_text())["duration_s"] == 1.1
    assert rows[-1]["recorded_status"] == rows[-1]["replayed_status"] == "tracking"
    assert float(rows[-1]["recorded_linear"]) > 0 < float(rows[-1]["replayed_linear"])
