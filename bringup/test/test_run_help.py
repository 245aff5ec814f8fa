"""`./run COMMAND --help` in a fresh clone."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAVED = ROOT / "bringup" / "provision" / "help"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    shutil.copy(ROOT / "run", folder)
    shutil.copytree(ROOT / "bringup" / "provision", folder / "bringup" / "provision")
    return folder


def run(clone, *words):
    command = [sys.executable, "-IS", clone / "run", *words]  # with no package in reach
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


def test_no_commands_help_installs_anything(clone):
    names = [line.split()[0] for line in run(clone, "--help").splitlines()[2:]]
    assert sorted(names) == sorted(path.stem for path in SAVED.iterdir())
    for name in names:
        assert run(clone, name, "--help").startswith("usage: ./run ")
    assert "--short-term" in run(clone, "track", "walk.mp4", "-h")
    assert not (clone / ".workspace").exists()


def test_the_saved_help_is_each_commands_own(tmp_path):
    command = [sys.executable, "-m", "provision.save_help", tmp_path]
    subprocess.run(command, cwd=ROOT / "bringup", check=True)
    assert (tmp_path / "track.txt").exists()
    for path in tmp_path.iterdir():
        advice = "run: cd bringup && ../run exec python -m provision.save_help"
        assert (SAVED / path.name).read_text().split() == path.read_text().split(), advice
