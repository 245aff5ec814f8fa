import shutil
import subprocess
import sys
from pathlib import Path

import pytest

APART = ("unshare", "--map-root-user", "--net")


@pytest.mark.needs("network namespaces")
def test_a_phone_on_the_lan_and_a_cut_link_to_the_tracker_each_stop_the_robot(tmp_path):
    if not shutil.which("ip"):
        pytest.skip("iproute2 is not installed")
    (tmp_path / "split.yaml").write_text("parameters: {camera.compressed: true}")
    script = Path(__file__).with_name("two_machines.py")
    command = [*APART, sys.executable, script, tmp_path / "split.yaml"]
    output = subprocess.check_output(command, text=True, timeout=240)
    assert "the phone's goal at 192.0.2.1 ended: Stop was pressed" in output
    assert "moved 0.0 m after the zero" in output
