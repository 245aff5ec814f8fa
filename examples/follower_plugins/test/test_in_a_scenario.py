import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

PARAMETERS = Path(__file__).parents[1] / "config" / "params.yaml"
WALK = "room: [[-2, -3], [8, 3]]\ntarget: {speed: 0.5, path: [{at: [1.8, 0], wait: 2}, [4, 1]]}\n"


@pytest.mark.skipif("TRACKING_GAZEBO_PREFIX" not in os.environ, reason="needs ./run's Gazebo")
def test_the_plug_ins_follow_a_person(tmp_path):
    (tmp_path / "walk.yaml").write_text(WALK)
    options = ["--params", PARAMETERS, "--width", "320", "--output", tmp_path]
    command = [sys.executable, "-m", "tracking_simulation.command", tmp_path / "walk.yaml"]
    subprocess.run([*command, *options], check=True, timeout=600)
    assert json.loads((tmp_path / "report.json").read_text())["failures"] == []
