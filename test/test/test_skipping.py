"""The root conftest's rule that CI cannot pass by skipping."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest
def test_runs(): pass
def test_skipped(): pytest.skip("no reason")
def test_without_a_module(): pytest.importorskip("absent_module")
@pytest.mark.skipif(True, reason="no reason")
def test_marked(): pass
@pytest.mark.xfail
def test_given_up(): assert False
def test_without_the_data(evaluation_data): assert False
"""


def test_only_what_is_beyond_ci_excuses_a_skip(tmp_path):
    (clone := tmp_path / "clone").mkdir()
    shutil.copy(Path(__file__).parents[2] / "conftest.py", clone)
    (clone / "test_some.py").write_text(TESTS)
    (clone / "test_whole_file.py").write_text("import pytest\npytest.importorskip('absent_module')")
    command = [sys.executable, "-m", "pytest", "-rA", "--continue-on-collection-errors"]
    environment = os.environ | {"TRACKING_STRICT_SKIPS": "1"}
    run = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert set(re.findall(r"^(?:FAILED|ERROR) (?:\S+::)?test_(\w+)", run.stdout, re.M)) == {
        "skipped",
        "without_a_module",
        "marked",
        "given_up",
        "whole_file",
    }
    assert "1 passed, 1 skipped" in run.stdout


def test_no_module_skips_itself():
    """Where launch_testing is installed, that would skip its whole package."""
    for path in Path(__file__).parents[2].glob("*/test/**/*.py"):
        assert not re.search(r"^(\w+ = )?pytest\.(importor)?skip\(", path.read_text(), re.M), path
