import shutil
import subprocess
import sys
from pathlib import Path

import pytest

APART = ("unshare", "--map-root-user", "--net")


def test_cutting_the_link_to_the_tracker_stops_the_robot(tmp_path):
    probe = [*APART, "ip", "link", "add", "one", "type", "veth", "peer", "name", "two"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("this machine cannot make network namespaces joined by a veth pair")
    (tmp_path / "split.yaml").write_text("parameters: {camera.compressed: true}")
    script = Path(__file__).with_name("two_machines.py")
    command = [*APART, sys.executable, script, tmp_path / "split.yaml"]
    assert "moved 0.0 m after the zero" in subprocess.check_output(command, text=True, timeout=240)
